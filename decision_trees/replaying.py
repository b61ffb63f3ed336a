"""A walk is never stored as a position: answers and evidence are replayed from the roots."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from decision_trees.answers import Answer
from decision_trees.conditions import Ask, Suggestion, suggest
from decision_trees.graph import SIDES, Graph, Outcome, Question
from decision_trees.walking import Branch, Finding, Place, Route, Step, Walk, landing


def replay(
    graphs: Mapping[str, Graph],
    answers: Mapping[Place, Answer],
    *,
    ask: Ask | None = None,
    ask_files: Ask | None = None,
    kernels: Sequence[str] = (),
    roots: Iterable[str] | None = None,
) -> tuple[Walk, ...]:
    """A walk for each graph and subject. A person's answer stands; where there is none, evidence answers.

    `roots` names the graphs that are entered at their first question: by default, all.
    """
    replaying = _Replay(graphs, answers, ask, ask_files, kernels)
    starts = list(graphs if roots is None else roots)
    followed, explored = replaying.routes(starts, explore=False), replaying.routes(starts, explore=True)
    return tuple(
        replaying.walk(graph, subject, followed, explored)
        for graph in graphs.values()
        for subject in replaying.subjects(graph)
    )


class _Replay:
    def __init__(
        self,
        graphs: Mapping[str, Graph],
        answers: Mapping[Place, Answer],
        ask: Ask | None,
        ask_files: Ask | None,
        kernels: Sequence[str],
    ) -> None:
        self.graphs, self.answers, self.kernels = graphs, answers, kernels
        self.nodes = {name: graph.nodes for name, graph in graphs.items()}
        self.suggestions = {
            place: suggest(question, ask, place.subject, ask_files) if ask else Suggestion()
            for graph in graphs.values()
            for question in graph.questions
            for place in self.places(graph.id, question.id)
        }

    def subjects(self, graph: Graph) -> list[str]:
        """A kernel that has answers stays, even if new evidence no longer puts it among the leading ones."""
        each = {question.id for question in graph.questions if question.subject}
        answered = sorted(
            place.subject for place in self.answers if place.graph == graph.id and place.node in each
        )
        return list(dict.fromkeys([*self.kernels, *answered])) or [""] if each else [""]

    def places(self, graph: str, node: str, subject: str | None = None) -> list[Place]:
        """Coming from the whole run (None), a question about kernels is asked of each."""
        found = self.nodes[graph][node]
        if isinstance(found, Question) and not found.subject:
            return [Place(graph, node)]
        if isinstance(found, Question) and subject is None:
            return [Place(graph, node, each) for each in self.subjects(self.graphs[graph])]
        return [Place(graph, node, subject or "")]

    def answer(self, place: Place) -> Answer | None:
        return self.answers.get(place) or suggested_answer(self.suggestions[place])

    def routes(self, roots: Sequence[str], *, explore: bool) -> dict[Place, Route]:
        routes: dict[Place, Route] = {}
        starts = [place for name in roots for place in self.places(name, self.graphs[name].root.id)]
        waiting = [(place, Route()) for place in reversed(starts)]
        while waiting:
            place, route = waiting.pop()
            # A graph's own root is better founded than a jump to it.
            if (
                place in routes
                and routes[place].doubt <= route.doubt
                and (route.places or not routes[place].places)
            ):
                continue
            routes[place] = route
            waiting += reversed(list(self._onward(place, route, explore)))
        return routes

    def _onward(self, place: Place, route: Route, explore: bool) -> Iterator[tuple[Place, Route]]:
        node = self.nodes[place.graph][place.node]
        if isinstance(node, Outcome):
            if lands := landing(self.graphs, node.id):
                yield from ((target, route) for target in self.places(lands.graph, lands.node))
            return
        answer = self.answer(place)
        undecided = answer is None or answer.reply == "unknown"
        for branch in _branches(node, Answer("unknown", SIDES) if explore and undecided else answer):
            target = self.nodes[place.graph][branch.target]
            # Only an answer, or an assessor's own guess, ends in an outcome; other branches ask further.
            concludes = branch.basis == "answer" or (branch.basis == "provisional" and not explore)
            if concludes or isinstance(target, Question):
                onward = self.places(place.graph, branch.target, place.subject if node.subject else None)
                yield from ((each, route.along(place, branch)) for each in onward)

    def walk(
        self, graph: Graph, subject: str, followed: dict[Place, Route], explored: dict[Place, Route]
    ) -> Walk:
        def own(place: Place) -> bool:
            return place.graph == graph.id and place.subject in ("", subject)

        steps, found = [], []
        for place, route in (followed | {p: r for p, r in explored.items() if p not in followed}).items():
            node = self.nodes[place.graph][place.node]
            if own(place) and isinstance(node, Question) and place in followed:
                answer = self.answer(place)
                steps.append(
                    Step(node, route, answer, _branches(node, answer), self.suggestions[place], place.subject)
                )
            elif (
                own(place)
                and isinstance(node, Outcome)
                and (place in followed or _is_lead(graph.id, node, route))
            ):
                found.append(Finding(node, route, self._remark(node, route), place.subject))
        # "No cause was found" is untrue once another branch has found one.
        if any(finding.outcome.kind != "open" and not finding.route.provisional for finding in found):
            found = [finding for finding in found if finding.outcome.kind != "open"]
        return Walk(
            graph,
            steps=tuple(step for step in steps if step.answer),
            open_questions=tuple(step for step in steps if not step.answer),
            findings=tuple(finding for finding in found if not finding.route.provisional),
            leads=tuple(finding for finding in found if finding.route.provisional),
            set_aside=tuple(
                sorted(place.node for place in self.answers if own(place) and place not in followed)
            ),
            subject=subject,
            suggestions={place.node: found for place, found in self.suggestions.items() if own(place)},
        )

    def _remark(self, outcome: Outcome, route: Route) -> str:
        remarks = []
        if route.provisional:
            verb = "is" if len(route.assumes) == 1 else "are"
            remarks.append(f"Provisional: {', '.join(route.assumes)} {verb} not measured.")
        if route.second_branch:
            remarks.append("Found on a second branch.")
        if outcome.kind == "jump":
            remarks.append(jump_in_words(self.graphs, outcome.id))
        return " ".join(remarks)


def suggested_answer(suggestion: Suggestion) -> Answer | None:
    """A typed figure stands against the files as an answer does: in doubt, until the assessor decides."""
    if suggestion.typed_side:
        return Answer(suggestion.typed_side, origin="evidence", suggested=suggestion.typed_side)
    if suggestion.side is None:
        return None
    explore = SIDES if suggestion.close_call else ()
    return Answer(suggestion.side, explore, origin="evidence", suggested=suggestion.side, saw=suggestion.saw)


def jump_in_words(graphs: Mapping[str, Graph], jump: str) -> str:
    name, question = jump.split("/")
    if not (lands := landing(graphs, jump)):
        return f"The walk continues at {question} of the {name} graph, which is not installed."
    graph = graphs[name]
    if lands.node == question:
        return f"The walk continues at {question} of the {graph.title} graph."
    return (
        f"Version {graph.version} of the {graph.title} graph has no question {question}, "
        f"so the walk continues at its first, {lands.node}."
    )


def _is_lead(graph: str, outcome: Outcome, route: Route) -> bool:
    """That a kernel has no bank conflicts is no sign that memory sets its speed."""
    unfounded = any(place.node in route.assumes for place in route.grounds(graph, outcome))
    return outcome.kind not in ("open", "jump") and not unfounded


def _branches(question: Question, answer: Answer | None) -> tuple[Branch, ...]:
    if answer is None:
        return ()
    if answer.reply == "unknown":
        return tuple(Branch(side, question.target(side), "provisional") for side in answer.sides)
    return tuple(
        Branch(side, question.target(side), "answer" if side == answer.reply else "second")
        for side in answer.sides
    )

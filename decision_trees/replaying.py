"""A walk is never stored as a position: answers and evidence are replayed from the roots."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from decision_trees.answers import Answer
from decision_trees.conditions import Ask, Suggestion, holds_for, suggest
from decision_trees.graph import SIDES, Graph, Outcome, Question, Side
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
    reached = replaying.standing(followed, explored)
    finer = replaying.finer(reached)
    return tuple(
        replaying.walk(graph, subject, reached, followed, finer)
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
        self.graphs, self.answers, self.kernels, self.ask = graphs, answers, kernels, ask
        self.nodes = {name: graph.nodes for name, graph in graphs.items()}
        self._branches: dict[Place, tuple[Branch, ...]] = {}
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
            yield from self._after(node, place, route)
            return
        if interim := self._so_far(node, place, route):
            yield interim, route
            route = route.beyond(interim)
        is_guessed = explore and not _decides(self.answer(place))
        for branch in self._undecided(node, place, SIDES) if is_guessed else self.branches(place):
            target = self.nodes[place.graph][branch.target]
            # Only an answer, or an assessor's own guess, ends in an outcome; other branches ask further.
            concludes = branch.basis == "answer" or (branch.basis == "provisional" and not explore)
            if concludes or isinstance(target, Question):
                onward = self.places(place.graph, branch.target, place.subject if node.subject else None)
                yield from ((each, route.along(place, branch)) for each in onward)

    def _after(self, outcome: Outcome, place: Place, route: Route) -> Iterator[tuple[Place, Route]]:
        if lands := landing(self.graphs, outcome.id):
            yield from ((target, route) for target in self.places(lands.graph, lands.node))
        elif further := self._further(outcome, place):
            subject = place.subject if further.graph == place.graph and place.subject else None
            yield from (
                (each, route.beyond(place)) for each in self.places(further.graph, further.node, subject)
            )

    def _further(self, outcome: Outcome, place: Place) -> Place | None:
        """A version of the other graph that lacks the question has nothing finer to say."""
        graph, _, question = outcome.further.rpartition("/")
        if not isinstance(self.nodes.get(graph or place.graph, {}).get(question), Question):
            return None
        is_open = holds_for(outcome.further_when, self.ask, place.subject)
        return Place(graph or place.graph, question) if is_open else None

    def _so_far(self, question: Question, place: Place, route: Route) -> Place | None:
        """It needs the answer before to lead here, and so not a guess, a second branch or a jump."""
        outcome = self.nodes[place.graph].get(question.so_far)
        if not (isinstance(outcome, Outcome) and route.places and route.places[-1].graph == place.graph):
            return None
        if not any((b.basis, b.target) == ("answer", place.node) for b in self.branches(route.places[-1])):
            return None
        if outcome.id in (question.yes, question.no) and _decides(self.answer(place)):
            return None  # The answer itself now says whether it is so.
        if not holds_for(outcome.matters_when, self.ask, place.subject):
            return None
        return Place(place.graph, outcome.id, route.places[-1].subject)

    def branches(self, place: Place) -> tuple[Branch, ...]:
        if place not in self._branches:
            node = self.nodes[place.graph][place.node]
            self._branches[place] = self._ways_from(node, place) if isinstance(node, Question) else ()
        return self._branches[place]

    def _ways_from(self, question: Question, place: Place) -> tuple[Branch, ...]:
        answer, suggestion = self.answer(place), self.suggestions[place]
        if answer is None:
            ways = self._undecided(question, place, ())
            return tuple(way for way in ways if self._has_news(place, way.target))
        if answer.reply == "unknown":
            return self._undecided(question, place, answer.sides)
        own = Branch(answer.reply, question.target(answer.reply), "answer")
        side: Side = "no" if answer.reply == "yes" else "yes"
        if (
            suggestion.goes_on
            and suggestion.side == answer.reply
            and self._asks(place, question.target(side))
        ):
            return own, Branch(side, question.target(side), "more")
        return (own, Branch(side, question.target(side), "second")) if side in answer.sides else (own,)

    def _undecided(self, question: Question, place: Place, guessed: Sequence[Side]) -> tuple[Branch, ...]:
        """A tie is passed on both sides, unless the graph says which side does not hang on the answer."""
        is_a_tie = self.suggestions[place].is_a_tie and not question.optional
        ways = []
        for side in SIDES:
            target = question.target(side)
            if (side == question.optional or is_a_tie) and self._asks(place, target):
                ways.append(Branch(side, target, "passed"))
            elif side in guessed:
                ways.append(Branch(side, target, "provisional"))
        return tuple(ways)

    def _asks(self, place: Place, target: str) -> bool:
        return isinstance(self.nodes[place.graph][target], Question)

    def _has_news(self, place: Place, target: str) -> bool:
        """A person is asked one question at a time, so the walk passes one only to reach what is known."""
        return any(
            self.answer(each) or self.suggestions[each].saw or self.branches(each)
            for each in self.places(place.graph, target, place.subject or None)
        )

    def standing(self, followed: dict[Place, Route], explored: dict[Place, Route]) -> dict[Place, Route]:
        """The questions reached, and the outcomes that are findings or leads."""
        outcomes = {
            place: route
            for place, route in (followed | {p: r for p, r in explored.items() if p not in followed}).items()
            if isinstance(node := self.nodes[place.graph][place.node], Outcome)
            and not any(ground.node in route.passed for ground in route.grounds(place.graph, node))
            and (place in followed or _is_lead(place.graph, node, route))
        }
        reached = {p: r for p, r in followed.items() if isinstance(self.nodes[p.graph][p.node], Question)}
        return reached | outcomes

    def finer(self, reached: dict[Place, Route]) -> dict[Place, Outcome]:
        """For each outcome that is replaced, one that replaces it. A lead never replaces a finding."""
        return {
            coarser: node
            for place, route in reached.items()
            if isinstance(node := self.nodes[place.graph][place.node], Outcome)
            and node.kind not in ("open", "jump")
            for coarser in route.refines
            if coarser != place and coarser in reached
            if reached[coarser].provisional or not route.provisional
        }

    def walk(
        self,
        graph: Graph,
        subject: str,
        reached: dict[Place, Route],
        followed: dict[Place, Route],
        finer: dict[Place, Outcome],
    ) -> Walk:
        def own(place: Place) -> bool:
            return place.graph == graph.id and place.subject in ("", subject)

        steps, found, refined = [], [], []
        for place, route in ((place, route) for place, route in reached.items() if own(place)):
            node = self.nodes[place.graph][place.node]
            if isinstance(node, Question):
                answer, suggestion = self.answer(place), self.suggestions[place]
                steps.append(Step(node, route, answer, self.branches(place), suggestion, place.subject))
                continue
            further = self._further(node, place) if place in followed else None
            if place not in finer:
                remark, is_note = self._remark(node, route), self._is_note(node, route)
                found.append(Finding(node, route, remark, place.subject, further, is_note=is_note))
            elif not route.provisional:
                remark = f"A finer cause has been found: “{finer[place].title}”."
                refined.append(Finding(node, route, remark, place.subject, further, is_refined=True))
        # "No cause was found" is untrue once another branch has found one.
        if any(
            each.outcome.kind != "open" and not (each.route.provisional or each.is_note) for each in found
        ):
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
            refined=tuple(refined),
            slight=tuple(
                o.id for o in graph.outcomes if holds_for(o.matters_when, self.ask, subject) is False
            ),
        )

    def _is_note(self, outcome: Outcome, route: Route) -> bool:
        """What a person finds against the evidence, or without any, is not played down by it."""
        last = route.places[-1]
        answer = self.answer(last)
        is_borne_out = answer is not None and answer.reply == self.suggestions[last].side
        return is_borne_out and holds_for(outcome.matters_when, self.ask, last.subject) is False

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


def _decides(answer: Answer | None) -> bool:
    return answer is not None and answer.reply != "unknown"

"""Optional questions, ties, and findings that stop where the evidence does, on graphs of a few questions."""

from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from decision_trees.answers import Answer
from decision_trees.conditions import Figure, holds_for
from decision_trees.drawing import draw_graph, draw_paths
from decision_trees.exporting import as_dot, as_graphml
from decision_trees.graph import Condition, Graph, GraphError, Outcome, Question
from decision_trees.replaying import replay
from decision_trees.validation import validate
from decision_trees.walking import Place


def over(fact, threshold=0.5):
    return Condition(fact, ">", threshold)


def question(name, yes, no, **more):
    """Yes where the figure of its own name is over a half."""
    return Question(name, name, "?", "Why", "When", "Source", yes, no, when=over(name), **more)


def outcome(name, kind="flaw", **more):
    return Outcome(name, kind, name, "Found", "Remedy", **more)


def graph(name, *nodes):
    """Any target that is not given becomes a flaw."""
    questions = tuple(node for node in nodes if isinstance(node, Question))
    named = {end for each in questions for end in (each.yes, each.no, each.so_far) if end}
    plain = [outcome(end) for end in sorted(named - {node.id for node in nodes})]
    made = Graph(1, name, 1, name, "Slow", questions, (*(n for n in nodes if n not in questions), *plain))
    validate(made)
    return made


def asking(**figures):
    """A figure is a number, or a number and its error."""

    def ask(condition, subject):
        given = figures.get(condition.fact)
        number, error = given if isinstance(given, tuple) else (given, 0)
        return Figure("Figure", "over a half", number, error=error)

    return ask


def walks(*graphs, answers=None, **figures):
    given = {Place(graphs[0].id, node): answer for node, answer in (answers or {}).items()}
    return replay({each.id: each for each in graphs}, given, ask=asking(**figures), roots=[graphs[0].id])


def ids(found):
    return [each.outcome.id for each in found]


def asked(walk):
    return [step.question.id for step in walk.open_questions]


def rows(walk):
    boxes = (g for g in ElementTree.fromstring(draw_paths(walk)).findall("{*}g") if "node" in g.get("class"))
    return [" ".join(text.text or "" for text in box.findall("{*}text")) for box in boxes]


OPTIONAL = graph(
    "g",
    question("A", "a", "B", optional="no", go_on_when=Condition("A", "<", 0.75)),
    question("B", "b", "C", optional="no"),
    question("C", "c", "none"),
    outcome("none", "open"),
)


def test_without_evidence_a_person_gets_one_question_at_a_time():
    assert asked(walks(OPTIONAL)[0]) == ["A"]
    assert asked(walks(OPTIONAL, answers={"A": Answer("no")})[0]) == ["B"]
    assert asked(walks(OPTIONAL, answers={"A": Answer("unknown")})[0]) == ["B"]


def test_optional_questions_are_passed_to_reach_a_firm_finding():
    (walk,) = walks(OPTIONAL, C=1)
    (found,) = walk.findings
    assert (found.outcome.id, found.route.passed, found.remark) == ("c", ("A", "B"), "")
    assert (asked(walk), walk.waiting, walk.state) == (["A", "B"], [], "Finished")
    assert rows(walk) == ["A A Passed, not known", "B B Passed, not known", "C C Yes (evidence)", "c Flaw"]
    assert draw_graph(walk).count('class="edge passed"') == 2


def test_exploring_the_optional_side_assumes_nothing():
    (walk,) = walks(OPTIONAL, answers={"A": Answer("unknown", ("yes", "no"))}, B=1)
    assert (ids(walk.findings), ids(walk.leads)) == (["b"], ["a"])


def test_a_lead_assumes_only_the_questions_that_cannot_be_passed():
    deep = graph(
        "g", question("A", "a", "B", optional="no"), question("B", "b", "C"), question("C", "c", "d")
    )
    (lead,) = walks(deep, C=1)[0].leads
    assert lead.remark == "Provisional: B is not measured."


@pytest.mark.parametrize(("share", "expected"), [(0.6, ["a", "b"]), (0.8, ["a"]), (0.1, ["b"])])
def test_the_walk_goes_on_while_more_time_is_lost(share, expected):
    (walk,) = walks(OPTIONAL, A=share, B=1)
    assert (ids(walk.findings), {found.remark for found in walk.findings}) == (expected, {""})
    assert not walk.steps[0].suggestion.close_call
    assert len(walk.steps[0].branches) == len(expected)


def test_going_on_follows_the_evidence_and_is_not_stored_with_an_answer():
    accepted = {"A": walks(OPTIONAL, A=0.6)[0].steps[0].answer}
    assert ids(walks(OPTIONAL, answers=accepted, A=0.6, B=1)[0].findings) == ["a", "b"]
    assert ids(walks(OPTIONAL, answers=accepted, A=0.9, B=1)[0].findings) == ["a"]


def test_a_note_does_not_hide_that_no_cause_was_found():
    noted = graph("g", *OPTIONAL.questions, outcome("none", "open"), outcome("a", matters_when=over("cost")))
    (walk,) = walks(noted, A=0.6, B=0, C=0, cost=0)
    assert (ids(walk.findings), rows(walk)[1]) == (["a", "none"], "a Note")
    assert not walks(noted, answers={"A": Answer("yes")}, A=0, cost=0)[0].findings[0].is_note


FORK = graph(
    "g",
    question("A", "B", "C"),
    question("B", "b", "b-rests"),
    question("C", "c", "none"),
    outcome("b-rests", rests_on=("A",)),
    outcome("none", "open"),
)


def test_a_tie_is_passed_on_both_sides_but_founds_nothing():
    assert ids(walks(FORK, A=(0.51, 0.02), B=1, C=1)[0].findings) == ["b", "c"]
    (walk,) = walks(FORK, A=(0.51, 0.02), B=0, C=1)
    assert (ids(walk.findings), walk.leads, rows(walk)[0]) == (["c"], (), "A A Too close to call")


def test_too_few_samples_are_no_tie():
    (walk,) = walks(FORK, A=(0.51, 0.3), C=1)
    assert (walk.findings, ids(walk.leads)) == ((), ["c"])


COARSE = graph(
    "g",
    question("A", "B", "a"),
    question("B", "b", "C", so_far="coarse"),
    question("C", "c", "none"),
    outcome("coarse", matters_when=over("cost")),
    outcome("none", "open"),
)


@pytest.mark.parametrize(
    ("figures", "findings", "leads"),
    [
        ({"A": 1}, ["coarse"], []),
        ({"A": 1, "B": 1}, ["b"], []),
        ({"A": 1, "C": 1}, ["coarse"], ["c"]),
        ({"A": 1, "B": 0, "C": 0}, ["coarse"], []),
        ({"A": 1, "cost": 0}, [], []),
        ({"A": 1, "cost": None}, [], []),
        ({}, [], []),
    ],
)
def test_what_stands_so_far_gives_way_only_to_a_finer_finding(figures, findings, leads):
    (walk,) = walks(COARSE, **{"cost": 1} | figures)
    assert (ids(walk.findings), ids(walk.leads)) == (findings, leads)


def test_a_second_branch_does_not_bring_what_stands_so_far():
    assert ids(walks(COARSE, answers={"A": Answer("no", ("yes",))}, cost=1)[0].findings) == ["a"]


def test_an_answer_rules_out_what_stood_so_far_at_its_own_question():
    either = graph(
        "g", question("A", "B", "a"), question("B", "none", "b", so_far="b"), outcome("none", "open")
    )
    assert [ids(walks(either, A=1, B=figure)[0].findings) for figure in (None, 0, 1)] == [
        ["b"],
        ["b"],
        ["none"],
    ]


def test_pictures_and_exports_show_what_stands_so_far():
    (walk,) = walks(COARSE, A=1, cost=1)
    assert rows(walk) == ["A A Yes (evidence)", "B B Not answered yet", "coarse Flaw"]
    assert draw_graph(walk).count('class="edge more"') == 1
    assert '"B" -> "coarse" [label="So far", style=dashed]' in as_dot(COARSE)
    assert '<edge source="B" target="coarse">' in as_graphml(COARSE)


FIRST = graph("g", question("A", "wait", "a"), outcome("wait", further="h/D", further_when=over("ranks")))
SECOND = graph("h", question("C", "c", "D"), question("D", "d", "none"), outcome("none", "open"))


def test_a_finer_cause_in_another_graph_finishes_the_first():
    first, second = walks(FIRST, SECOND, A=1, ranks=1, D=1)
    assert (first.findings, ids(first.refined), ids(second.findings)) == ((), ["wait"], ["d"])
    assert (first.state, rows(first)[-1]) == ("Finished", "wait Refined")


@pytest.mark.parametrize(
    ("figures", "still"), [({"ranks": 1}, ["D"]), ({"ranks": 0, "D": 1}, []), ({"D": 1}, [])]
)
def test_a_finding_stands_until_a_finer_one_is_reached(figures, still):
    first, second = walks(FIRST, SECOND, A=1, **figures)
    assert (ids(first.findings), second.findings, asked(second)) == (["wait"], (), still)


def test_a_graph_that_lacks_the_further_question_is_not_entered():
    first, second = walks(FIRST, graph("h", question("C", "c", "d")), A=1, ranks=1, C=1)
    assert (ids(first.findings), first.findings[0].further, second.steps) == (["wait"], None, ())


def test_a_comparison_may_say_what_it_counts_as_without_its_figure():
    both = Condition(all=(over("A"), replace(over("B"), if_unmeasured=True)))
    figures = ({"A": 1}, {"A": 1, "B": 0}, {"B": 0}, {"B": 1})
    assert [holds_for(both, asking(**each)) for each in figures] == [True, False, False, None]


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([question("A", "a", "b", optional="no")], "a side that leads to a question"),
        ([question("A", "a", "b", so_far="a")], "before the first question"),
        ([question("A", "a", "B"), question("B", "b", "c", so_far="A")], "is no outcome"),
        ([question("A", "a", "b"), outcome("a", further="b")], "is no question"),
        ([question("A", "a", "b"), outcome("a", further="A")], "is a cycle"),
        ([question("A", "a", "b"), outcome("a", further="g/A")], "names its own graph"),
        ([question("A", "a", "b"), outcome("a", further_when=over("A"))], "add further"),
        ([question("A", "h/C", "b"), outcome("h/C", "jump", further="h/D")], "remove further"),
        (
            [question("A", "a", "b", go_on_when=Condition(all=(over("A"),), if_unmeasured=True))],
            "beside a fact",
        ),
    ],
)
def test_a_way_on_that_cannot_work_is_refused(nodes, message):
    with pytest.raises(GraphError, match=message):
        graph("g", *nodes)

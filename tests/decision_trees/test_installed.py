"""The five graphs against their specification: every edge, and both sides of every threshold."""

import re
from itertools import product

import pytest

from decision_trees.answers import Answer
from decision_trees.conditions import Figure, suggest
from decision_trees.loading import installed_graph, installed_texts, load_graph
from decision_trees.replaying import replay
from decision_trees.validation import validate_together
from decision_trees.walking import Place
from perfclinic.model.metrics import QUESTION_METRICS

# question:yes|no, from the specification and not from the data files.
SPECIFIED = """
C2:C3|c-build  C3:C15|C4  C4:io/D1|c-system  C15:c-interpreter|C16  C16:c-mathlib|C17  C17:c-stride|C18
C18:c-latency|C19  C19:c-slowops|C20  C20:c-branch|C21  C21:c-scalar|C5  C5:C1|c-admin
C1:C6|c-counters  C6:C7|C8
C7:c-traffic|c-roof  C8:C9|C10  C9:c-tlb|c-latency  C10:c-branch|C11  C11:c-front|C12  C12:c-slowops|C13
C13:C14|c-scalar  C14:c-chain|c-open
T1:T2|t-serial  T2:T3|T4  T3:t-sync|T5  T4:T6|T7  T5:t-tiny|T10  T6:t-deps|T8  T7:T9|T8
T8:t-big|T17  T17:t-imbalance|t-assign  T9:t-nested|t-few  T10:t-redundant|T15
T15:t-gil|T16  T16:t-inflation|T11  T11:t-numa|T12  T12:core/C7|T13
T13:t-contend|T14  T14:t-shared|t-open
N1:N2|n-runs  N2:io/D1|N3  N3:N4|N7  N4:n-growth|N5  N5:gpu/G1|N6  N6:intra_node/T1|n-open  N7:N9|N8
N8:n-node|n-partition  N9:N10|N12  N10:n-collwait|N11  N11:n-sender|n-receiver  N12:n-collcost|N13
N13:n-small|N15  N15:n-copy|N14  N14:n-volume|n-route
G1:G6|G2  G2:G3|G4  G3:g-migrate|g-copy  G4:g-launch|G5  G5:io/D1|g-host  G6:G7|g-grid  G7:G8|G12
G8:G9|G11  G9:g-coalesce|G10  G10:g-banks|g-memory  G11:g-diverge|g-pipe  G12:g-occupancy|G13
G13:g-spill|G14  G14:g-latency|g-open
D1:D2|d-log  D2:D3|D15  D15:d-stdio|D4
D3:d-files|d-reopen  D4:D5|D6  D5:d-repeat|d-volume  D6:d-stdio|D7  D7:D8|D9
D8:inter_node/N8|d-funnel  D9:D10|D11  D10:d-collective|d-small  D11:d-random|D12  D12:d-align|D13
D13:d-stripe|D14  D14:d-busy|d-open
"""
EDGES = {name: sides for name, *sides in re.findall(r"(\w+):(\S+)\|(\S+)", SPECIFIED)}
KINDS = {
    "limit": "t-shared c-roof n-volume g-memory g-pipe d-volume d-busy",
    "redo": "c-counters n-runs n-node d-log",
    "open": "t-open c-open n-open g-open d-open",
}
GRAPH_OF = {"C": "core", "T": "intra_node", "N": "inter_node", "G": "gpu", "D": "io"}
GRAPHS = {name: installed_graph(name) for name in installed_texts()}
QUESTIONS = {question.id: question for graph in GRAPHS.values() for question in graph.questions}


def paths(node, replies=()):
    node = node.rpartition("/")[2]
    if node not in EDGES:
        yield dict(replies), node
        return
    for reply, target in zip(("yes", "no"), EDGES[node], strict=True):
        yield from paths(target, (*replies, (node, reply)))


def test_they_pass_the_checks_that_any_graph_must():
    assert {
        name: load_graph(text, name, QUESTION_METRICS) for name, text in installed_texts().items()
    } == GRAPHS
    validate_together(GRAPHS)


def test_they_have_the_specified_questions_and_outcomes():
    assert {name: [question.yes, question.no] for name, question in QUESTIONS.items()} == EDGES
    outcomes = [outcome for graph in GRAPHS.values() for outcome in graph.outcomes if outcome.kind != "jump"]
    assert (len(QUESTIONS), len(outcomes)) == (82, 76)
    for kind, names in KINDS.items():
        assert {outcome.id for outcome in outcomes if outcome.kind == kind} == set(names.split())


@pytest.mark.parametrize("letter", GRAPH_OF)
def test_every_path_ends_where_it_should_through_any_jumps(letter):
    for replies, outcome in paths("C2" if letter == "C" else f"{letter}1"):
        answers = {Place(GRAPH_OF[name[0]], name): Answer(reply) for name, reply in replies.items()}
        walks = replay(GRAPHS, answers, roots=[GRAPH_OF[letter]])
        (found,) = (found for walk in walks for found in walk.findings if found.outcome.kind != "jump")
        way = ["T1", "T2"] if outcome == "t-imbalance" else list(replies)  # T2 has shown it already.
        assert (found.outcome.id, [place.node for place in found.route.places][-len(way) :]) == (outcome, way)
        still_open = [step.question.id for walk in walks for step in walk.open_questions]
        assert still_open == (["T11"] if outcome == "t-inflation" else [])
        assert not any(walk.leads for walk in walks)


@pytest.mark.parametrize("name", EDGES)
def test_every_threshold_can_turn_its_question(name):
    """With each figure just under and just over its threshold, each one changes the answer somewhere."""
    question = QUESTIONS[name]
    comparisons = list(dict.fromkeys(question.when.comparisons))

    def answer(sides):
        def ask(comparison, subject):
            if comparison not in comparisons:
                return Figure("", "")
            step = sides[comparisons.index(comparison)] * 1e-6 * (abs(comparison.threshold) or 1)
            return Figure("", "", comparison.threshold + step)

        return suggest(question, ask).side

    answers = {sides: answer(sides) for sides in product((-1, 1), repeat=len(comparisons))}
    assert set(answers.values()) == {"yes", "no"}
    for at, comparison in enumerate(comparisons):
        flipped = (
            answers[*sides[:at], -sides[at], *sides[at + 1 :]] != reply for sides, reply in answers.items()
        )
        assert any(flipped), comparison.fact


def test_only_the_published_parts_are_marked_as_such():
    assert {name: question.title for name, question in QUESTIONS.items() if question.published} == {
        "T1": "Significant parallelism?",
        "T2": "Balanced?",
        "T3": "Synchronisation?",
        "T4": "Enough tasks?",
        "T5": "Tasks too short?",
        "T6": "Data dependencies?",
        "T7": "Homogeneous duration?",
    }
    assert [name for name, question in QUESTIONS.items() if question.published_edges] == [
        "T1",
        "T2",
        "T3",
        "T4",
    ]


def test_every_question_has_a_command_to_copy():
    assert [name for name, q in QUESTIONS.items() if not any(t.commands or t.recipe for t in q.tools)] == []

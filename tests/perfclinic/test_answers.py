import re

import pytest

from decision_trees.loading import installed_texts
from perfclinic.assessing import assess_inputs
from perfclinic.model.decisions import Decision
from perfclinic.model.errors import InputError
from perfclinic.model.inputs import Inputs

TEXT = installed_texts()["intra_node"]


def walks_from(decisions):
    return tuple(
        walk for walk in assess_inputs(Inputs({}, (), tuple(decisions))).diagnosis.walks if walk.steps
    )


def answer(question, value, **more):
    return Decision("answer", f"intra_node/{question}", value, **more)


def test_the_latest_answer_stands_with_its_note_and_author():
    (walk,) = walks_from(
        [answer("T1", "yes"), answer("T1", {"answer": "no"}, reason="35%", author="Assessor")]
    )
    assert [(step.answer.reply, step.answer.note, step.answer.author) for step in walk.steps] == [
        ("no", "35%", "Assessor")
    ]
    assert walk.findings[0].outcome.id == "t-serial"


def test_a_withdrawn_answer_leaves_no_walk():
    assert walks_from([Decision("graph", "intra_node", TEXT), answer("T1", "yes"), answer("T1", None)]) == ()


def test_a_walk_keeps_the_graph_that_it_began_with():
    kept = TEXT.replace("version = 2", "version = 7").replace("Balanced?", "Even?")
    (walk,) = walks_from([Decision("graph", "intra_node", kept), answer("T1", "yes")])
    assert (walk.version, walk.open_questions[0].question.title) == (7, "Even?")


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ([answer("T1", "maybe")], 'answer "intra_node/T1": \'maybe\' is not an answer; write "yes"'),
        ([answer("T1", True)], "True is not an answer"),
        ([answer("T1", ["yes"])], "is not an answer"),
        ([answer("T1", {})], "the answer is missing"),
        ([answer("T1", {"answer": "yes", "branch": 1})], 'unknown key "branch"'),
        ([answer("T1", {"answer": "yes", "explore": "no"})], "cannot explore 'no'"),
        ([answer("t12", "yes")], 'no such question; the nearest is "intra_node/T12"'),
        ([Decision("answer", "T1", "yes")], '"graph/question" with one of: '),
        ([Decision("graph", "intra_node", 1), answer("T1", "yes")], "must be the text"),
        ([Decision("graph", "intra_node", "format = 9"), answer("T1", "yes")], "format 9 is newer"),
        ([answer("T1@triad", "yes")], "asked of the whole run"),
        ([answer("T1", {"answer": "yes", "saw": {"a": "b"}})], "a table of numbers"),
        ([Decision("figure", "gpu_wavs", "1")], "Did you mean gpu_waves"),
        ([Decision("figure", "gpu_waves", "-1")], "is negative"),
        ([Decision("graph", "x", TEXT), Decision("answer", "x/T1", "yes")], "make the two names agree"),
    ],
)
def test_a_faulty_decision_is_named(decisions, message):
    with pytest.raises(InputError, match=f"^decisions.toml.*{re.escape(message)}"):
        walks_from(decisions)

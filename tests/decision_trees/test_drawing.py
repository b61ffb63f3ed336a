import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest

from decision_trees.answers import Answer
from decision_trees.conditions import Figure
from decision_trees.drawing import LayoutError, draw_graph, draw_paths
from decision_trees.drawing.layout import lay_out
from decision_trees.graph import Condition, Graph, Outcome, Question
from decision_trees.loading import installed_graph, installed_texts, load_graph
from decision_trees.replaying import replay
from decision_trees.walking import Place

GRAPH = installed_graph("intra_node")


def walked(graph, answers):
    return replay({graph.id: graph}, {Place(graph.id, node): given for node, given in answers.items()})[0]


WALK = walked(GRAPH, {"T1": Answer("yes"), "T2": Answer("yes"), "T3": Answer("yes", ("no",))})


def nodes(picture):
    return [
        g for g in ElementTree.fromstring(picture).findall(".//{*}g") if g.get("class").startswith("node")
    ]


def words(element):
    return " ".join(text.text or "" for text in element.findall(".//{*}text")).strip()


def test_the_graph_marks_the_path_the_open_branch_and_the_current_question():
    states = {node.get("data-node"): node.get("class") for node in nodes(draw_graph(WALK, current="T2"))}
    assert len(states) == 34
    assert {name: state for name, state in states.items() if state != "node unvisited"} == {
        "T1": "node answered",
        "T2": "node answered current",
        "T3": "node answered",
        "T5": "node waiting",
        "t-sync": "node found",
    }


def test_boxes_do_not_overlap_and_answers_lead_downwards():
    boxes = {
        node.get("data-node"): [float(node.find("{*}rect").get(key)) for key in ("x", "y", "width", "height")]
        for node in nodes(draw_graph(WALK))
    }
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(boxes.values(), 2):
        assert x + w < x2 or x2 + w2 < x or y + h < y2 or y2 + h2 < y
    assert all(boxes[question.id][1] < boxes[target][1] for question, _, target in GRAPH.edges)


def test_the_graph_is_narrow_enough_to_read_beside_the_question():
    assert int(ElementTree.fromstring(draw_graph(WALK)).get("width")) < 800


def test_one_layout_serves_every_walk(monkeypatch):
    draw_graph(WALK)
    monkeypatch.delattr(subprocess, "run")
    assert len(nodes(draw_graph(walked(GRAPH, {})))) == 34


def test_a_missing_interpreter_is_a_layout_error(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "missing"))
    with pytest.raises(LayoutError, match="did not run"):
        lay_out(((10, 10), (11, 11)), ((0, 1),))


def test_the_printed_picture_has_only_the_paths_walked(monkeypatch):
    monkeypatch.delattr(subprocess, "run")
    assert [words(node) for node in nodes(draw_paths(WALK))] == [
        "T1 Significant parallelism? Yes",
        "T2 Balanced? Yes",
        "T3 Synchronisation? Yes",
        "Workers wait for each other Flaw",
        "T5 Tasks too short? Not answered yet",
    ]


def test_a_ruled_out_outcome_is_not_drawn_as_found():
    picture = draw_paths(walked(GRAPH, {"T1": Answer("yes", ("no",))}))
    assert words(nodes(picture)[-1]) == "Too much serial work Ruled out"


def test_the_largest_walk_fits_a_page_of_a4():
    answers = {question.id: Answer("unknown", ("yes", "no")) for question in GRAPH.questions}
    picture = ElementTree.fromstring(draw_paths(walked(GRAPH, answers)))
    millimetres = [int(picture.get(side)) * 25.4 / 96 for side in ("width", "height")]
    assert millimetres[0] <= 170
    assert millimetres[1] <= 240


@pytest.mark.parametrize("draw", [draw_paths, lambda walk: draw_graph(walk, links={"T1": '/"><b>'})])
def test_text_stays_text(draw):
    text = installed_texts()["intra_node"].replace("Significant parallelism?", "<b>a</b> & b")
    picture = ElementTree.fromstring(draw(walked(load_graph(text), {})))
    assert "<b>a</b> & b" in words(picture)
    assert picture.find(".//{*}b") is None


def small_graph(name, **questions):
    """Each question is Yes where the figure of its own name is over 1."""
    asked = tuple(
        Question(node, node, "?", "Why", "When", "Source", *ends, when=Condition(node, ">", 1))
        for node, ends in questions.items()
    )
    ends = sorted({end for pair in questions.values() for end in pair} - set(questions))
    outcomes = tuple(Outcome(end, "jump" if "/" in end else "flaw", end, "Found", "Remedy") for end in ends)
    return Graph(1, name, 1, name, "Slow", asked, outcomes)


def second_walk(figures, answers=(), roots=None):
    graphs = {
        "a": small_graph("a", A1=("b/B2", "a-end")),
        "b": small_graph("b", B1=("b-first", "B2"), B2=("b-yes", "b-no")),
    }

    def ask(condition, subject):
        return Figure("Figure", "over 1", figures.get(condition.fact))

    return replay(graphs, dict(answers), ask=ask, roots=roots)[1]


@pytest.mark.parametrize(("roots", "first"), [(None, ["B1 B1 Not answered yet"]), (["a"], [])])
def test_a_walk_goes_on_where_a_jump_lands(roots, first):
    picture = draw_paths(second_walk({"A1": 2, "B2": 2}, roots=roots))
    assert [words(node) for node in nodes(picture)] == [*first, "B2 B2 Yes (evidence)", "b-yes Flaw"]
    assert "Continued from A1" in picture


def test_a_lead_stands_apart_from_the_path():
    walk = second_walk({"A1": 0, "B2": 2})
    assert [words(node) for node in nodes(draw_paths(walk))] == ["B1 B1 Not answered yet", "b-yes Lead"]
    assert draw_graph(walk).count('class="edge provisional"') == 2


@pytest.mark.parametrize(
    ("answer", "question", "outcome"),
    [
        (None, "suggested", "indicated"),
        (Answer("yes", suggested="yes"), "answered", "found"),
        (Answer("no"), "doubted", "unvisited"),
    ],
)
def test_evidence_looks_different_until_it_is_confirmed(answer, question, outcome):
    walk = second_walk({"B1": 2}, {Place("b", "B1"): answer} if answer else {})
    states = {node.get("data-node"): node.get("class") for node in nodes(draw_graph(walk))}
    assert (states["B1"], states["b-first"]) == (f"node {question}", f"node {outcome}")

import subprocess
import sys
from xml.etree import ElementTree

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_trees.exporting import as_dot, as_graphml, formula
from decision_trees.graph import Condition, Graph, Outcome, Question
from decision_trees.loading import installed_graph, installed_texts

SVG = "{http://www.w3.org/2000/svg}"
WHEN = Condition(
    any=(Condition("a", ">", 0.1), Condition(all=(Condition("b", "<", 2.0), Condition("c", ">=", 1048576.0))))
)


def graph_saying(text):
    """Its ids are keywords of DOT."""
    question = Question("node", text, text, text, text, text, yes="edge", no="other/Q1", when=WHEN)
    outcomes = (Outcome("edge", "flaw", text, text, text), Outcome("other/Q1", "jump", "On", "On", "On"))
    return Graph(1, "graph", 3, text, text, (question,), outcomes)


def drawn(dot):
    """The lines of text in each node and edge, as Graphviz draws them."""
    draw = "import sys, pygraphviz as g; sys.stdout.buffer.write(g.AGraph(string=sys.stdin.read()).draw(format='svg', prog='dot'))"  # noqa: E501
    svg = subprocess.run([sys.executable, "-c", draw], input=dot.encode(), capture_output=True, check=True)
    groups = ElementTree.fromstring(svg.stdout).iterfind(f"{SVG}g/{SVG}g[{SVG}title]")
    return {
        group.findtext(f"{SVG}title"): [text.text for text in group.iter(f"{SVG}text")] for group in groups
    }


@pytest.mark.parametrize("text", ['"]; x -> y [a="', "\\N <b>&lt;</b> 2×é \\"])
def test_graphviz_draws_text_as_it_was_written(text):
    assert drawn(as_dot(graph_saying(text))) == {
        "node": ["node", text],
        "edge": ["Flaw", text],
        "other/Q1": ["Continues elsewhere", "On"],
        "node->edge": ["Yes"],
        "node->other/Q1": ["No"],
    }


@given(
    st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]) | st.sampled_from("<>&\"'\n"), min_size=1)
)
def test_networkx_reads_text_as_it_was_written(text):
    network = nx.parse_graphml(as_graphml(graph_saying(text)))
    assert (network.graph["title"], network.graph["version"], network.graph["root"]) == (text, 3, "node")
    assert network.nodes["edge"] == {"label": text, "kind": "flaw", "finding": text, "remedy": text}
    assert list(network.edges(data="label")) == [("node", "edge", "yes"), ("node", "other/Q1", "no")]


def test_a_character_that_xml_lacks_is_replaced():
    assert nx.parse_graphml(as_graphml(graph_saying("a\x00b"))).nodes["node"]["asks"] == "a\ufffdb"


def test_a_condition_keeps_its_brackets_and_every_digit():
    assert formula(WHEN) == "a > 0.1 or (b < 2 and c >= 1048576)"


@pytest.mark.parametrize("name", installed_texts())
def test_a_shipped_graph_is_read_back_whole(name):
    graph = installed_graph(name)
    edges = {(q.id, target) for q in graph.questions for target in (q.yes, q.no, q.so_far) if target}
    edges |= {(outcome.id, outcome.further) for outcome in graph.outcomes if outcome.further}
    assert set(nx.parse_graphml(as_graphml(graph)).edges) == {
        edge for edge in edges if edge[1] in graph.nodes
    }
    ends = {head for _, head in edges}
    assert set(drawn(as_dot(graph))) == {*graph.nodes, *ends, *(f"{tail}->{head}" for tail, head in edges)}

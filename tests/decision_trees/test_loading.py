import re
from pathlib import Path

import pytest

from decision_trees.graph import GraphError
from decision_trees.loading import installed_graph, installed_texts, load_graph
from decision_trees.validation import validate_together
from tests.small_graphs import small_graph, small_text

TEXT = installed_texts()["intra_node"]
STRAY = '\n[[outcomes]]\nid = "stray"\nkind = "flaw"\ntitle = "A"\nfinding = "B"\nremedy = "C"\n'


@pytest.mark.parametrize("name", installed_texts())
def test_an_installed_graph_is_named_after_its_file(name):
    assert installed_graph(name).id == name


def test_the_example_in_the_manual_loads():
    manual = (Path(__file__).parents[2] / "docs/look-up/graph-files.md").read_text(encoding="utf-8")
    example = re.search(r"```toml\n(format = 1\nid = .*?)```", manual, re.DOTALL)[1]
    assert list(load_graph(example).nodes) == ["B1", "b-flags", "b-open"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2\nnovelty = 1", "format 2 is newer than format 1"),
        ("format = 1", "", "must begin with format = 1"),
        ("format = 1", "format = ", "not valid TOML"),
        ('yes = "t-tiny"', 'yes = "T2"', "T2 → T3 → T5 → T2 is a cycle"),
        ("\n[[sources]]", STRAY + "[[sources]]", "stray cannot be reached from T1"),
        ('no = "T5"', 'no = "T55"', 'question T3: no = "T55" is a dead end'),
        ('no = "T5"', "", 'question T3: "no" is missing'),
        ('no = "T5"', 'no = "t-sync"', "both answers lead to t-sync"),
        ("entry =", "entri =", 'unknown key "entri"; the nearest is "entry"'),
        ("yes_when =", "yeswhen =", 'question T1: unknown key "yeswhen"; the nearest is "yes_when"'),
        ("reading =", "read =", 'question T1, tool 1: unknown key "read"; the nearest is "reading"'),
        ('kind = "limit"', 'kind = "bound"', "outcome t-shared, kind: Invalid enum value 'bound'"),
        ('kind = "limit"', 'kind = "jump"', "outcome t-shared: a jump, and only a jump"),
        ('id = "core/C7"', 'id = "intra_node/T1"', "a jump leads to another graph"),
        ('id = "T14"', 'id = "T13"', "the id T13 is used twice"),
        ('recipe = "talp"', 'recipe = "tulp"', 'question T1: there is no recipe "tulp"'),
        ('publisher = "SHAREing"', "", "name the graph's publisher"),
        ('url = "https:', 'url = "javascript:', "source 1, url: Expected"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(old, new, message):
    with pytest.raises(GraphError, match=f"^mine.toml: .*{re.escape(message)}"):
        load_graph(TEXT.replace(old, new, 1), "mine.toml")


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ('{ fact = "sped", op = ">", threshold = 1 }', 'the fact "sped" is unknown; the nearest is "speed"'),
        ('{ fact = "speed", op = ">" }', "a condition has fact, op and threshold"),
        ("{ all = [] }", "a condition has fact, op and threshold"),
        ('{ any = [{ fact = "speed", op = ">", threshold = nan }] }', "is not a number"),
        ('{ any = [{ fact = "speed", op = ">", treshold = 1 }] }', 'the nearest is "threshold"'),
    ],
)
def test_a_faulty_condition_is_named(when, message):
    with pytest.raises(GraphError, match=f"question A1.*{message}"):
        load_graph(small_text("a", A1=("a-yes", "a-no", f"when = {when}")), "mine.toml", frozenset({"speed"}))


def test_a_cycle_through_two_graphs_is_refused():
    graphs = {"a": small_graph("a", A1=("b/B1", "a-no")), "b": small_graph("b", B1=("a/A1", "b-no"))}
    with pytest.raises(GraphError, match="a/A1 → b/B1 → a/A1 is a cycle"):
        validate_together(graphs)
    with pytest.raises(GraphError, match="a jumps to b/B1, which does not exist"):
        validate_together({"a": graphs["a"]})

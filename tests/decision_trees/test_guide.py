import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_trees.guide import GuideError, concepts, learning_path, levels, tools
from decision_trees.guide.loading import load_concepts, load_tools
from decision_trees.loading import installed_graph, installed_texts
from perfclinic.model.verdicts import RUBRICS
from perfclinic.readers.registry import READERS

PROSE = "".join(
    f'{key} = "Text"\n' for key in ("title", "summary", "explanation", "example", "in_assessment")
)
TOOL = """[clock]
title = "Clock"
answers = "How long?"
rubrics = ["core"]
free = true
licence = "Open source"
commands = ["clock ./app"]
note = "None."
url = "https://example.org/"
"""


def concept_file(**needs):
    return "".join(f"[{name}]\n{PROSE}prerequisites = {list(earlier)}\n" for name, earlier in needs.items())


DIAMOND = load_concepts(concept_file(d="bc", c="a", b="a", a="", e=""))


@pytest.mark.parametrize(
    ("known", "path"), [("", "abcd"), ("a", "bcd"), ("b", "acd"), ("bc", "d"), ("d", "abcd"), ("e", "abcd")]
)
def test_a_path_leaves_out_the_known_and_what_only_they_need(known, path):
    assert [step.id for step in learning_path(DIAMOND, "d", set(known))] == list(path)


@given(st.sampled_from(list(concepts())), st.sets(st.sampled_from(list(concepts()))))
def test_every_step_follows_its_prerequisites(goal, known):
    path = [step.id for step in learning_path(concepts(), goal, known)]
    assert path[-1] == goal
    assert len(path) == len(set(path))
    assert known.isdisjoint(path[:-1])
    for place, name in enumerate(path):
        assert set(concepts()[name].prerequisites) <= known | set(path[:place])


def test_levels_hold_each_concept_after_its_prerequisites():
    assert [{concept.id for concept in level} for level in levels(DIAMOND)] == [{"a", "e"}, {"b", "c"}, {"d"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (concept_file(a="z"), 'a: the prerequisite "z" is unknown'),
        (concept_file(a="b", b="a"), "a → b → a is a cycle"),
        (concept_file(a="a"), "a → a is a cycle"),
        (concept_file(a="") * 2, "twice"),
        (concept_file(a="") + "colour = 1", "a: .*colour"),
        ("[a]", "a: .*title"),
        ("a = 1", "Expected `object`"),
    ],
)
def test_faulty_concepts_are_refused(text, message):
    with pytest.raises(GuideError, match=f"concepts.toml: .*{message}"):
        load_concepts(text)


@pytest.mark.parametrize("key", ["concepts", "hardware"])
def test_a_tool_names_only_what_exists(key):
    with pytest.raises(GuideError, match=r'tools\.toml: clock: .*"abacus" is unknown'):
        load_tools(f'{TOOL}{key} = ["abacus"]', DIAMOND)


def test_every_reader_belongs_to_a_tool_and_only_traces_await_one():
    of_others = {name for name in READERS if not name.startswith("perfclinic-")}
    assert {name for tool in tools().values() for name in tool.formats} == {*of_others, "otf2"}


def test_tools_serve_the_five_rubrics():
    assert {name for tool in tools().values() for name in tool.rubrics} == set(RUBRICS)


@pytest.mark.parametrize("name", installed_texts())
def test_graphs_name_only_entries_of_the_guide(name):
    for question in installed_graph(name).questions:
        assert set(question.concepts) <= concepts().keys(), question.id
        assert {tool.guide for tool in question.tools if tool.guide} <= tools().keys(), question.id

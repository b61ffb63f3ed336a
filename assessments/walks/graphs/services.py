"""Checking a site's own graph, and adding it."""

import re
from collections.abc import Mapping

from django.db import transaction

from assessments.common.editing.turns import one_at_a_time
from assessments.common.refusal import RefusedError
from assessments.models import GraphVersion, User
from assessments.scoring import site_graphs as library
from assessments.walks.graphs.differences import parts_of
from decision_trees.graph import Condition, Graph
from decision_trees.loading import load_graph
from perfclinic.model.metrics import QUESTION_METRICS

MOST_BYTES, MOST_QUESTIONS, MOST_GRAPHS = 300_000, 100, 25
LONGEST_ID, LONGEST_TITLE, HIGHEST_VERSION, DEEPEST_CONDITION = 40, 120, 999_999_999, 6
LIMITS = (
    f"A graph has at most {MOST_BYTES // 1000} kB of text and {MOST_QUESTIONS} questions, with ids of up to "
    f"{LONGEST_ID} characters, titles of up to {LONGEST_TITLE} and conditions up to {DEEPEST_CONDITION} "
    f"levels deep. A site has at most {MOST_GRAPHS} graphs."
)
RESERVED = "add"  # The address of the editor.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def checked(text: str) -> Graph:
    """The graph of this data file, if it can come into force now."""
    from decision_trees.validation import validate_together  # Imports networkx, which takes 0.3 s.

    if len(text.encode()) > MOST_BYTES:
        raise RefusedError(f"The text is over {MOST_BYTES // 1000} kB. Split it into graphs joined by jumps.")
    graphs = library.graphs_in_force()
    try:
        graph = load_graph(text, "", facts=QUESTION_METRICS)
        check_sizes(graph)
        _check_place(graph, graphs)
        validate_together(graphs | {graph.id: graph})
    except ValueError as error:  # A GraphError, or a number of thousands of digits.
        raise RefusedError(_sentence(str(error).removeprefix(": "))) from None
    return graph


@transaction.atomic
def add_version(text: str, by: User) -> GraphVersion:
    one_at_a_time("graphs")  # They jump to one another, so each is checked with all the rest.
    graph = checked(text)
    return GraphVersion.objects.create(name=graph.id, version=graph.version, text=text, author_name=str(by))


def _sentence(fault: str) -> str:
    # A fault that begins with an id keeps its spelling.
    return (
        re.sub(r"^(question|outcome|not|the|unknown|format) ", lambda word: word[0].capitalize(), fault) + "."
    )


def _check_place(graph: Graph, graphs: Mapping[str, Graph]) -> None:
    if (current := graphs.get(graph.id)) and graph.version <= current.version:
        author = library.in_force()[graph.id].author_name
        raise RefusedError(
            f"Version {current.version} of {graph.id}{f', by {author},' if author else ''} is in force, "
            "and a version never changes. "
            f"Write version = {current.version + 1}, or choose another id."
        )
    if not current and graph.id.lower() in {RESERVED, *map(str.lower, graphs)}:
        raise RefusedError(f'The id "{graph.id}" is taken, whatever its capitals. Choose another.')
    if not current and len(graphs) >= MOST_GRAPHS:
        raise RefusedError(f"A site has at most {MOST_GRAPHS} graphs. Add these questions to one of them.")


def check_sizes(graph: Graph) -> None:
    if len(graph.questions) > MOST_QUESTIONS:
        raise RefusedError(
            f"There are over {MOST_QUESTIONS} questions. Split them into graphs joined by jumps."
        )
    if graph.version > HIGHEST_VERSION:
        raise RefusedError(f"The version is over {HIGHEST_VERSION:,}. Count up from 1.")
    for name, title in ((graph.id, graph.title), *((node.id, node.title) for node in graph.nodes.values())):
        if max(map(len, name.split("/"))) > LONGEST_ID:
            raise RefusedError(f'The id "{name[:LONGEST_ID]}…" is over {LONGEST_ID} characters. Shorten it.')
        if len(title) > LONGEST_TITLE:
            raise RefusedError(f"The title of {name} is over {LONGEST_TITLE} characters. Shorten it.")
    for node in graph.nodes.values():
        if max(map(_depth, node.conditions), default=0) > DEEPEST_CONDITION:
            raise RefusedError(
                f"The condition of {node.id} is over {DEEPEST_CONDITION} levels deep. Ask two questions."
            )
    for place, values in parts_of(graph).items():
        if key := next((key for key, value in values.items() if CONTROL.search(value)), None):
            raise RefusedError(f"{place}: {key} holds a control character. Write a backslash as \\\\.")


def _depth(condition: Condition) -> int:
    return 1 + max(map(_depth, condition.all + condition.any), default=0)

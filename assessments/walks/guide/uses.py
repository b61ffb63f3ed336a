"""The questions that refer to a concept or a tool."""

from collections.abc import Callable

from assessments.scoring.site_graphs import graphs_in_force
from decision_trees.graph import Graph, Question

Uses = list[tuple[Graph, list[Question]]]


def questions_on(concept_id: str) -> Uses:
    return _where(lambda question: concept_id in question.concepts)


def questions_for(tool_id: str) -> Uses:
    return _where(lambda question: any(tool.guide == tool_id for tool in question.tools))


def _where(refers: Callable[[Question], bool]) -> Uses:
    graphs = graphs_in_force().values()
    return [(graph, found) for graph in graphs if (found := list(filter(refers, graph.questions)))]

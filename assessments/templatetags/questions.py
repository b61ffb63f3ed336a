"""From a graph's questions into the guide."""

from collections.abc import Collection

from django import template

from decision_trees import guide
from decision_trees.graph import Graph, Need, Question, Tool

register = template.Library()


@register.filter
def concepts(question: Question) -> list[guide.Concept]:
    return [guide.concepts()[name] for name in question.concepts if name in guide.concepts()]


@register.filter
def in_guide(tool: Tool) -> guide.Tool | None:
    return guide.tools().get(tool.guide)


@register.simple_tag
def tools_by_fit(graph: Graph, question: Question, ruled_out: Collection[Need]) -> list[tuple[Tool, bool]]:
    """Each with whether it may fit the assessment; those that cannot come last."""
    tools = [(tool, graph.needs_of(tool).isdisjoint(ruled_out)) for tool in question.tools]
    return sorted(tools, key=lambda each: not each[1])

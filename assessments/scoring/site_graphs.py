"""Every version of every graph that this site has: those that Perfclinic ships, and the site's own."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef

from assessments.models import GraphVersion
from decision_trees.graph import Graph
from decision_trees.loading import installed_graph, installed_texts, load_graph
from perfclinic.model.decisions import Decision, standing


def in_force() -> dict[str, GraphVersion]:
    """The highest version of each graph, in one query. In a tie with an upgrade, the site's own stays."""
    versions = {name: _shipped(name) for name in installed_texts()}
    own = GraphVersion.objects.filter(is_shipped=False)
    newer = own.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    for row in own.exclude(Exists(newer)).order_by("name"):
        if row.name not in versions or row.version >= versions[row.name].version:
            versions[row.name] = row
    return versions


def versions_of(name: str) -> list[GraphVersion]:
    """Newest first."""
    rows = {row.version: row for row in GraphVersion.objects.filter(name=name)}
    if name in installed_texts():
        shipped = _shipped(name)
        if rows.get(shipped.version, shipped).is_shipped:
            rows[shipped.version] = shipped
    return [rows[number] for number in sorted(rows, reverse=True)]


def find(name: str, version: int) -> GraphVersion | None:
    return next((row for row in versions_of(name) if row.version == version), None)


def graphs_in_force() -> dict[str, Graph]:
    return {name: graph_of(row) for name, row in in_force().items()}


def graph_of(row: GraphVersion) -> Graph:
    is_installed = row.text == installed_texts().get(row.name)
    return installed_graph(row.name) if is_installed else load_graph(row.text, row.name)


def with_site_graphs(decisions: Sequence[Decision]) -> tuple[Decision, ...]:
    """Put the site's versions in front, as decisions, so that an exported folder has them too."""
    # A folder may bring answers without a graph. They were given to the shipped one.
    answered = {subject.partition("/")[0] for subject in standing(decisions, "answer")}
    begun = standing(decisions, "graph").keys() | (answered & installed_texts().keys())
    free = (_as_typed(row, decisions) for name, row in in_force().items() if name not in begun)
    offered = {row.name: row for row in free if not row.is_shipped}
    return (
        *(_as_decision(row) for row in offered.values()),
        *(made for made in decisions if not (made.kind == "graph" and made.subject in offered)),
    )


def typed_for(graph: Graph, decisions: Sequence[Decision]) -> list[Decision]:
    """The typed figures that its questions compare."""
    metrics = {metric for question in graph.questions for metric in question.metrics}
    return [
        made for made in standing(decisions, "figure").values() if made.subject.partition("@")[0] in metrics
    ]


def _as_typed(row: GraphVersion, decisions: Sequence[Decision]) -> GraphVersion:
    """Figures from a folder or from 0.1.0 come without a graph. They keep the version of their time."""
    if row.is_shipped or not (figures := standing(decisions, "figure")):
        return row
    if not any(_is_later(row, made) for made in figures.values()):
        return row
    for earlier in versions_of(row.name):
        typed = typed_for(graph_of(earlier), decisions)
        if typed and (earlier.is_shipped or not any(_is_later(earlier, made) for made in typed)):
            return earlier
    return row


def _is_later(row: GraphVersion, made: Decision) -> bool:
    return row.added_at.replace(microsecond=0) > datetime.fromisoformat(made.time)


def _as_decision(row: GraphVersion) -> Decision:
    reason, time = "The site's version; no walk has begun.", row.added_at.isoformat(timespec="seconds")
    return Decision("graph", row.name, row.text, reason, row.author_name, time)


def _shipped(name: str) -> GraphVersion:
    version = installed_graph(name).version
    return GraphVersion(name=name, version=version, text=installed_texts()[name], is_shipped=True)

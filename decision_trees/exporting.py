"""A graph for other programs: Graphviz's DOT, and GraphML."""

import io
import re
import textwrap

from decision_trees.graph import Condition, Graph, Outcome, Question, Side

# XML cannot hold these, and Graphviz passes them on into the SVG that it draws.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def formula(condition: Condition) -> str:
    """With the names and base units of the data file, such as "a > 0.1 or (b < 2 and c >= 1)"."""
    if condition.fact:
        text = f"{condition.fact} {condition.op} {str(condition.threshold).removesuffix('.0')}"
        if condition.if_unmeasured is None:
            return text
        return f"{text} [{str(condition.if_unmeasured).lower()} if unmeasured]"
    parts = (formula(part) if part.fact else f"({formula(part)})" for part in condition.all + condition.any)
    return (" and " if condition.all else " or ").join(parts)


def as_dot(graph: Graph) -> str:
    # Written here because networkx would load pygraphviz, which crashes in a process with WeasyPrint.
    lines = [
        f"label={_quoted(f'{graph.title}, version {graph.version}')}; labelloc=t; fontname=Helvetica",
        "node [shape=box, fontname=Helvetica]; edge [fontname=Helvetica]",
        *(_dot_node(node) for node in graph.nodes.values()),
        *(
            f'"{question.id}" -> "{target}" [label={_dot_side(question, side)}]'
            for question, side, target in graph.edges
        ),
        *(f'"{start}" -> "{end}" [label="{label}", style=dashed]' for start, label, end in graph.asides),
    ]
    return f'digraph "{graph.id}" {{\n' + "".join(f"  {line};\n" for line in lines) + "}\n"


def _dot_side(question: Question, side: Side) -> str:
    return f'"{side.capitalize()}, or not known"' if side == question.optional else side.capitalize()


def _dot_node(node: Question | Outcome) -> str:
    if isinstance(node, Question):
        caption, hint, style = node.id, node.asks, "solid"
    else:
        caption, hint, style = node.kind_label, node.finding, "rounded"
    label = "\n".join([caption, *textwrap.wrap(node.title, 24)])
    return f'"{node.id}" [label={_quoted(label)}, tooltip={_quoted(hint[:2000])}, style={style}]'


def _quoted(text: str) -> str:
    """Graphviz would read \\N as the node's name, and &lt; as a character."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n", "\r": ""}
    return '"' + "".join(escapes.get(letter, letter) for letter in _writable(text)) + '"'


def as_graphml(graph: Graph) -> str:
    import networkx as nx  # Takes 0.3 s.

    network: nx.DiGraph[str] = nx.DiGraph()
    network.graph.update(_texts(graph, "id", "title", "entry", "summary", "credit"), version=graph.version)
    network.graph["root"] = graph.root.id
    for question in graph.questions:
        values = _texts(question, "asks", "why", "yes_when", "source", "assumes", "optional", "so_far")
        values |= _formulas(question, "when", "both_when", "go_on_when")
        network.add_node(question.id, label=_writable(question.title), kind="question", **values)
    for outcome in graph.outcomes:
        values = _texts(outcome, "kind", "finding", "remedy", "gain", "further")
        values |= _formulas(outcome, "matters_when", "further_when")
        if outcome.remedies:
            values["remedies"] = _writable(
                "\n".join(f"{formula(r.when)}: {r.text}" for r in outcome.remedies)
            )
        network.add_node(outcome.id, label=_writable(outcome.title), **values)
    network.add_edges_from((question.id, target, {"label": side}) for question, side, target in graph.edges)
    network.add_edges_from(
        (start, end, {"label": label.lower()})
        for start, label, end in graph.asides
        if end in network and not graph.leads_to(start, end)
    )
    written = io.BytesIO()
    nx.write_graphml_xml(network, written)
    return written.getvalue().decode()


def _texts(part: Graph | Question | Outcome, *keys: str) -> dict[str, str]:
    return {key: _writable(getattr(part, key)) for key in keys if getattr(part, key)}


def _formulas(part: Question | Outcome, *keys: str) -> dict[str, str]:
    return {key: formula(getattr(part, key)) for key in keys if getattr(part, key)}


def _writable(text: str) -> str:
    return UNWRITABLE.sub("\ufffd", text)

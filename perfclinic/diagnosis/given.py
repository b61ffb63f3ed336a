"""What the assessor gave, matched to the kernels that the evidence has now."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from decision_trees.answers import Answer
from decision_trees.graph import Graph
from decision_trees.walking import Place
from perfclinic.diagnosis.answers import answers_given, impossible, typed_figures
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.diagnosis import KERNEL_CHOICE, Refused, Unplaced
from perfclinic.model.facts import Fact
from perfclinic.model.metrics import METRICS
from perfclinic.selection.kernel_names import same_kernels
from perfclinic.selection.kernels import MOST_KERNELS, Kernels


def asked_at(graphs: Mapping[str, Graph], *, of_kernels: bool) -> dict[str, Place]:
    """For each figure, the first question about a kernel, or about the whole run, that compares it."""
    places: dict[str, Place] = {}
    for graph in graphs.values():
        for question in graph.questions:
            if bool(question.subject) == of_kernels:
                for metric in question.metrics:
                    places.setdefault(metric, Place(graph.id, question.id))
    return places


class Given(NamedTuple):
    kernels: list[str]  # To walk: the leading ones, and those that have answers or figures.
    answers: dict[Place, Answer]
    figures: list[Fact]
    spellings: dict[str, str]
    unplaced: Unplaced | None
    refused: tuple[Refused, ...]


def given_in(decisions: Sequence[Decision], graphs: Mapping[str, Graph], kernels: Kernels) -> Given:
    """Decisions keep a kernel's name as it was known then, so they are matched anew to each evidence."""
    answers, figures = answers_given(decisions, graphs), list(typed_figures(decisions))
    of_run, of_kernel = asked_at(graphs, of_kernels=False), asked_at(graphs, of_kernels=True)
    each = {Place(graph.id, q.id) for graph in graphs.values() for q in graph.questions if q.subject}
    nameless: dict[Place | Fact, Place] = {place: place for place in answers if place in each}
    nameless |= {
        f: of_kernel[f.metric] for f in figures if not f.scope and f.metric in of_kernel.keys() - of_run
    }
    chosen = standing(decisions, "choice").get(KERNEL_CHOICE)
    meant = str(chosen.value) if chosen and nameless else ""
    names = _matched([*(place.subject for place in answers), *(f.scope for f in figures), meant], kernels)
    walked = list(dict.fromkeys([*kernels.leading, *sorted(names.values())]))
    offered = walked if kernels.leading else list(dict.fromkeys([*walked, *kernels.profiled]))[:MOST_KERNELS]

    unplaced = None
    if nameless and (meant or len(offered) == 1):
        names[""] = names[meant] if meant else offered[0]
    elif nameless and offered:
        unplaced = Unplaced(
            next(iter(nameless.values())).graph, tuple(map(_in_words, nameless)), tuple(offered)
        )
        answers = {place: answer for place, answer in answers.items() if place not in nameless}
        figures = [fact for fact in figures if fact not in nameless]

    def kernel_of(given: Place | Fact, written: str) -> str:
        return names.get(written, "") if written or given in nameless else ""

    latest = {(fact.metric, kernel_of(fact, fact.scope)): fact for fact in figures}
    figures = [replace(fact, scope=kernel) for (_, kernel), fact in latest.items()]
    profiled = {theirs: name for name in walked for _, theirs in kernels.profiled.get(name, ())}
    return Given(
        walked,
        {replace(place, subject=kernel_of(place, place.subject)): a for place, a in answers.items()},
        [fact for fact in figures if not _fault(fact)],
        {spelling: name for spelling, name in (profiled | names).items() if spelling != name},
        unplaced,
        tuple(_refused(figures, of_kernel | of_run)),
    )


def _in_words(given: Place | Fact) -> str:
    return f"the answer to {given.node}" if isinstance(given, Place) else f"the figure “{given.meaning}”"


def _matched(written: Sequence[str], kernels: Kernels) -> dict[str, str]:
    """A kernel that no profile has keeps the first of its names."""
    names: dict[str, str] = {}
    for name in dict.fromkeys(filter(None, written)):
        unknown = {each for each in names.values() if each not in kernels.profiled}
        names[name] = kernels.named(name) or same_kernels([name], unknown).get(name, name)
    return names


def _fault(fact: Fact) -> str:
    return impossible(fact.metric, fact.value, fact.source.text)


def _refused(figures: Sequence[Fact], questions: Mapping[str, Place]) -> Iterator[Refused]:
    """No error, since release 0.1.0 stored such figures."""
    for fact in figures:
        if (why := _fault(fact)) and fact.metric in questions:
            place = replace(questions[fact.metric], subject=fact.scope)
            yield Refused(place, f"{METRICS[fact.metric].meaning}: {why}")

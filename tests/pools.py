"""Diagnoses of runs that are given as bare figures."""

from perfclinic.diagnosis.diagnosing import diagnose
from perfclinic.files.method_file import load_method
from perfclinic.model.decisions import Decision
from perfclinic.model.facts import Fact, Run, Source
from perfclinic.rubrics.intra_node import score as intra_node
from perfclinic.selection.pool import Pool
from perfclinic.selection.selection import Selection
from perfclinic.selection.workloads import Found


def run(figures, purpose="profile", file=None, **fields):
    """A figure's key is a metric, or metric@scope."""
    return figures, purpose, file, fields


def timings(*points):
    return [run({"elapsed": time}, "scaling", "runs.csv", cores=count) for count, time in points]


def selection(described, request=None, trees=None):
    """`trees` are by run: run1 is the first."""
    runs, facts = [], []
    for line, (figures, purpose, file, fields) in enumerate(described, start=1):
        source = Source("file", file or f"file{line}", file or f"file{line}", line)
        runs.append(Run(f"run{line}", purpose, source, **fields))
        for key, value in figures.items():
            metric, _, scope = key.partition("@")
            facts.append(Fact(metric, value, source, runs[-1].id, scope))
    return Selection(Found(Pool(load_method("standard"), request or {}, facts, runs, {}, trees)), {})


def diagnosis(*described, request=None, trees=None, **typed):
    pool = selection(described, request, trees)
    rubrics = {"intra_node": intra_node.score(pool).rubric}
    return diagnose(
        pool, rubrics, [Decision("figure", metric, str(value)) for metric, value in typed.items()]
    )


def suggestion(found, question):
    return next(walk.suggestions[question] for walk in found.walks if question in walk.suggestions)


def answer(found, question):
    """The side, and the figures behind it."""
    suggested = suggestion(found, question)
    return suggested.side, *(round(number, 6) for number in suggested.saw.values())


def gains(conclusions):
    return {each.outcome.id: each.gain and round(each.gain, 3) for each in conclusions}

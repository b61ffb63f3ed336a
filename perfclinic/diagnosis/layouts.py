"""On how many cores the figures behind questions and gains were measured."""

from collections.abc import Iterable
from functools import cache

from perfclinic.model.diagnosis import Layout
from perfclinic.selection.case import runs_of_the_code
from perfclinic.selection.pool import Pool


def layouts(pool: Pool, cited: Iterable[str]) -> dict[str, Layout]:
    """By fact: the largest of the code's runs that it rests on. Smaller ones are only its baselines."""
    of_runs = {
        run.id: Layout(run.workers, run.nodes or 0, run.ranks_by_threads)
        for run in runs_of_the_code(pool)
        if run.workers or run.nodes
    }

    @cache
    def largest(fact_id: str) -> Layout | None:
        fact = pool.cited[fact_id]
        if fact.run in of_runs:
            return of_runs[fact.run]
        return max(filter(None, map(largest, fact.source.parents)), key=Layout.size, default=None)

    return {fact: layout for fact in cited if fact in pool.cited and (layout := largest(fact))}

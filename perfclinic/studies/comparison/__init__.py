"""Did it really get faster? Two sets of runs, compared per task and in total."""

from collections.abc import Sequence

from perfclinic.model.inputs import EvidenceFile
from perfclinic.studies.comparison.result import GB_HOUR, TOLERANCE, Comparison, verdict_word

__all__ = ["GB_HOUR", "TOLERANCE", "Comparison", "compare", "verdict_word"]


def compare(
    before: Sequence[EvidenceFile],
    after: Sequence[EvidenceFile],
    *,
    changed: Sequence[str] = (),
    results: Sequence[str] = (),
    tolerance: float = TOLERANCE,
) -> Comparison:
    """`changed` names the columns that differ on purpose, and `results` those that the runs gave.

    Raises InputError for input that cannot be used.
    """
    # These import numpy and scipy, which showing a stored comparison does not need.
    from perfclinic.readers.comparisons.gathering import read_runs
    from perfclinic.studies.comparison.comparing import compare_runs

    earlier = read_runs(before)
    return compare_runs(
        earlier, read_runs(after, earlier.clocks), changed=changed, results=results, tolerance=tolerance
    )

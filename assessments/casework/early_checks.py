"""The checks that need no evidence, shown while the request can still change."""

from collections.abc import Collection

from assessments.models import Assessment
from assessments.scoring.case import result_of
from perfclinic.model.result import Check

OF_REQUEST = ("unfrozen-revision", "compiler-flags")
OF_PRE_ASSESSMENT = (*OF_REQUEST, "not-exclusive", "runtime-length", "memory-footprint", "fits-in-cache")


def raised(assessment: Assessment, ids: Collection[str]) -> list[Check]:
    return [check for check in result_of(assessment).checks if check.id in ids and not check.dismissal]

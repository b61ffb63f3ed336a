"""Kits are planned afresh each time. Only the fact of a download is kept."""

from collections.abc import Mapping

from assessments.models import Assessment, User
from assessments.scoring import changes
from assessments.scoring.case import Case
from perfclinic.measuring.kit.kit import Kit, kit_number, plan_kit

DOWNLOADED = "downloaded the measurement kit "


def next_kit(case: Case, choices: Mapping[str, str]) -> Kit:
    """Each download has a number of its own, so that unpacking it overwrites no earlier one."""
    summaries = case.assessment.events.filter(summary__startswith=DOWNLOADED).values_list(
        "summary", flat=True
    )
    last = max((kit_number(f"{summary.removeprefix(DOWNLOADED)}/") for summary in summaries), default=0)
    return plan_kit(case.inputs, case.result, choices, after=last)


def hand_out(assessment: Assessment, by: User, kit: Kit) -> bytes:
    changes.log(assessment, by, DOWNLOADED + kit.name)
    return kit.zipped()

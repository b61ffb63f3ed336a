"""The five rubrics and the verdicts they can get."""

from enum import StrEnum

RUBRICS = {"core": "Core", "intra_node": "Intra-node", "inter_node": "Inter-node", "gpu": "GPU", "io": "I/O"}


class Verdict(StrEnum):
    GOOD = "good"
    POTENTIAL_FLAW = "potential_flaw"
    SERIOUS_FLAW = "serious_flaw"
    NOT_ASSESSED = "not_assessed"
    NOT_APPLICABLE = "not_applicable"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def shape(self) -> str:
        """Shown beside the word, so that no verdict rests on colour."""
        return dict(zip(Verdict, "●▲■○–", strict=True))[self]


JUDGEMENTS = (Verdict.GOOD, Verdict.POTENTIAL_FLAW, Verdict.SERIOUS_FLAW)
FLAWED = (Verdict.SERIOUS_FLAW, Verdict.POTENTIAL_FLAW)


def look_of(verdict: Verdict, is_qualified: bool) -> Verdict:
    """The verdict whose shape and colour it is shown with. A qualified one is good, with a flaw found."""
    return Verdict.POTENTIAL_FLAW if is_qualified else verdict


def label_of(verdict: Verdict, is_qualified: bool, is_overridden: bool) -> str:
    if not is_qualified:
        return verdict.label
    return "Good, flaw found" if is_overridden else "Good score, flaw found"


def reaches(value: float, threshold: float) -> bool:
    """Allows for floating-point error alone: 0.48 / 0.6 reaches 0.8."""
    return value >= threshold - 1e-12 * abs(threshold)


def exceeds(value: float, limit: float) -> bool:
    return not reaches(limit, value)

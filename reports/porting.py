"""Porting advice as the report and the "Would it pay?" page both show it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from perfclinic.model.facts import short_id
from perfclinic.model.porting import ESTIMATE, Outlook, Porting, Target
from reports.charts import roofline_chart, speed_up_chart
from reports.charts.speed_up import LIKE
from reports.charts.svg import Svg

ORDER = (Outlook.WORTH_PORTING, Outlook.MARGINAL, Outlook.NOT_ENOUGH_EVIDENCE, Outlook.NOT_WORTH_IT)
MOST_WORKED = 3  # Targets whose workings a report prints, however large the register.


class Prospect(NamedTuple):
    target: Target

    @property
    def anchor(self) -> str:
        return f"target-{short_id(self.target.name)}"

    @property
    def has_details(self) -> bool:
        return bool(self.target.workings or self.target.to_measure or self.target.compares)

    @property
    def fit(self) -> str:
        sentences = {True: "The data fits.", False: "The data does not fit."}
        return (
            "Whether the data fits is not known." if self.target.fits is None else sentences[self.target.fits]
        )

    @property
    def tone(self) -> str:
        """The class that colours it."""
        return LIKE[self.target.verdict].value


@dataclass(frozen=True)
class Advice:
    porting: Porting
    most_worked: int | None = MOST_WORKED
    estimate = ESTIMATE

    @cached_property
    def ranked(self) -> tuple[Target, ...]:
        """By verdict, and then the surest gain first. What might pay comes before what will not."""
        return tuple(
            sorted(
                self.porting.targets, key=lambda t: (ORDER.index(t.verdict), -(t.low or 0), -(t.high or 0))
            )
        )

    @cached_property
    def prospects(self) -> list[Prospect]:
        return [Prospect(target) for target in self.ranked]

    @property
    def worked_out(self) -> list[Prospect]:
        return [prospect for prospect in self.prospects if prospect.has_details][: self.most_worked]

    @property
    def summed_up(self) -> list[Prospect]:
        """The others, which get their reason and no workings."""
        return [prospect for prospect in self.prospects if prospect.has_details][len(self.worked_out) :]

    @cached_property
    def charts(self) -> list[Svg]:
        ranges = speed_up_chart(replace(self.porting, targets=self.ranked))
        return list(filter(None, [roofline_chart(self.porting), ranges]))

    @property
    def has_estimate(self) -> bool:
        """A list of what was not measured is no reason to lengthen a report."""
        return bool(self.porting.points and self.porting.roofs) or any(t.high for t in self.porting.targets)

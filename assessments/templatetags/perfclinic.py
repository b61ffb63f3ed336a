"""Filters and tags that pages share."""

import re
from typing import NamedTuple

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from assessments.models import Assessment, Publication
from perfclinic.model.formatting import quantity
from perfclinic.model.names import shortened, told_apart
from perfclinic.model.verdicts import RUBRICS, Verdict, label_of, look_of
from reports.markup import render_markdown

register = template.Library()
register.filter("shortened", shortened)
register.simple_tag(told_apart)


@register.filter
def as_verdict(value: str) -> Verdict:
    return Verdict(value)


class ListedRubric(NamedTuple):
    title: str
    verdict: Verdict
    override: bool
    is_qualified: bool

    @property
    def look(self) -> Verdict:
        return look_of(self.verdict, self.is_qualified)

    @property
    def label(self) -> str:
        return label_of(self.verdict, self.is_qualified, self.override)


@register.filter
def listed_rubrics(row: Assessment | Publication) -> list[ListedRubric]:
    """From the row's copy of its verdicts, in the method's order."""
    if not row.verdicts:
        return []
    return [
        ListedRubric(
            title,
            Verdict(row.verdicts.get(name, Verdict.NOT_ASSESSED)),
            name in row.overridden,
            name in row.qualified,
        )
        for name, title in RUBRICS.items()
    ]


@register.simple_tag
def rubric_titles() -> list[str]:
    return list(RUBRICS.values())


@register.filter
def with_code(text: str) -> SafeString:
    """Plain text in which `backticks` mark code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def markdown(text: str) -> SafeString:
    return render_markdown(text)


@register.filter
def in_bytes(size: int) -> str:
    return quantity(size, "B", 3)

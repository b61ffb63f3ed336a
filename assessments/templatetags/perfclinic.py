"""Filters and tags that pages share."""

import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from perfclinic.model.formatting import quantity
from perfclinic.model.verdicts import RUBRICS, Verdict
from reports.markup import render_markdown
from reports.names import shortened

register = template.Library()
register.filter("shortened", shortened)


@register.filter
def as_verdict(value: str) -> Verdict:
    return Verdict(value)


@register.filter
def by_rubric(verdicts: dict[str, str]) -> list[tuple[str, Verdict]]:
    """Assessment.verdicts as titles and verdicts, in the method's order."""
    if not verdicts:
        return []
    return [(title, Verdict(verdicts.get(name, Verdict.NOT_ASSESSED))) for name, title in RUBRICS.items()]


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

"""What the report's templates can do with a result."""

from collections.abc import Iterable
from datetime import datetime

from django.template import Library
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from perfclinic.model import formatting
from perfclinic.model.facts import Term
from perfclinic.model.names import shortened, told_apart
from perfclinic.model.porting import Outlook
from perfclinic.model.result import Rubric
from perfclinic.model.verdicts import Verdict
from reports import charts, traces
from reports.markup import render_markdown
from reports.measures import measure

register = Library()

register.filter("spider", charts.spider)
register.filter("efficiency_chart", charts.efficiency_chart)
register.filter("runtime_chart", charts.runtime_chart)
register.filter("markdown", render_markdown)
register.filter("measure", measure)
register.filter("shortened", shortened)
register.simple_tag(told_apart)
register.filter("number", formatting.number)
register.filter("counted", formatting.counted)
register.filter("quantity", formatting.quantity)
for function in traces.FILTERS:
    register.filter(function)


@register.filter
def cite(term: Term) -> SafeString:
    """A number leads to its row in the table of sources."""
    if term.fact:
        return format_html('<a class="cite" href="#figure-{}">{}</a>', term.fact, term.text)
    return format_html("{}", term.text)


@register.filter
def cite_all(terms: Iterable[Term]) -> SafeString:
    return format_html_join("", "{}", ((cite(term),) for term in terms))


@register.filter
def badge(verdict: Verdict | Outlook, tone: str = "") -> SafeString:
    shape = format_html('<span aria-hidden="true">{}</span>', verdict.shape)
    return format_html('<span class="verdict {}">{} {}</span>', tone or verdict.value, shape, verdict.label)


@register.filter
def verdict(rubric: Rubric) -> SafeString:
    if rubric.override:
        return format_html('{} <span class="small quiet muted">(overridden)</span>', badge(rubric.verdict))
    return badge(rubric.verdict)


@register.filter
def day(time: datetime | str) -> str:
    """Times in decisions.toml are typed by people, so one that is not ISO 8601 is printed as it is."""
    try:
        moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    except ValueError:
        return str(time)
    return f"{moment.day} {moment:%B %Y}"


@register.simple_tag
def signed(author: str, time: str) -> SafeString:
    names = ", ".join(filter(None, [author, day(time)]))
    return format_html('<span class="quiet">({})</span>', names) if names else SafeString("")

"""Numbers that link to their sources, and the dates of decisions. The page's context holds `citations`."""

from datetime import datetime

from django import template
from django.template import Context
from django.utils.dateformat import format as format_date
from django.utils.html import format_html
from django.utils.safestring import SafeString

from perfclinic.model.facts import Term

register = template.Library()


@register.simple_tag(takes_context=True)
def cited(context: Context, term: Term) -> SafeString:
    if (citation := context["citations"].cite(term.fact)) is None:
        return format_html("{}", term.text)
    about = f"{citation.fact.meaning}: {citation.origin}"
    return format_html('<a class="cited" href="{}" title="{}">{}</a>', citation.url, about, term.text)


@register.filter
def day(time: str) -> str:
    return format_date(datetime.fromisoformat(time), "j M Y")

"""What the templates of the report and of the side-by-side comparison can use."""

from django.template import Library
from django.utils.safestring import SafeString

from perfclinic.model.names import shortened, told_apart
from perfclinic.model.result import Rubric
from reports.html_writer import HtmlWriter
from reports.sections import phrases
from reports.sections.appendices import credit

register = Library()

register.filter("shortened", shortened)
register.filter("day", phrases.day)
register.filter("credit", credit)
register.simple_tag(told_apart)


@register.filter
def verdict(rubric: Rubric) -> SafeString:
    return SafeString(HtmlWriter(lambda fact: None).text(phrases.verdict(rubric)))

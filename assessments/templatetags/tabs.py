"""The tabs of an assessment."""

from typing import Any

from django import template
from django.urls import ResolverMatch, reverse

register = template.Library()


@register.inclusion_tag("casework/tab.html", takes_context=True)
def tab(context: template.Context, label: str, route: str) -> dict[str, Any]:
    """On a page that names a form in `saved_on_leaving`, a button that saves that form first."""
    return {
        "label": label,
        "address": reverse(route, args=[context["assessment"].pk]),
        "is_current": _is_within(context["request"].resolver_match, route),
        "form": context.get("saved_on_leaving"),
    }


def _is_within(here: ResolverMatch, route: str) -> bool:
    namespace = route.partition(":")[0]
    if namespace != "casework":
        return namespace == ("reporting" if here.namespace == "gallery" else here.namespace)
    folder = {"casework:pre_assessment": "/pre-assessment/", "casework:comments": "/comments/"}.get(route)
    return folder in here.route if folder else here.view_name == route

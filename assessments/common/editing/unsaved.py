"""A form that was not saved. If its subject has gone or passed to another assessor, its text comes back."""

import re
from collections.abc import Iterator

from django.contrib import messages
from django.forms.utils import pretty_name
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from assessments.common import access
from assessments.common.editing.receipts import is_from_a_page
from assessments.models import Assessment, Study
from perfclinic.model.fields import FIELDS

NOT_TYPED = re.compile(
    r"csrfmiddlewaretoken|initial-.*|basis.*|.*password.*|action|subject|seen|version|fingerprint|confirmed|paths"
)
LABELS = {field.key: field.label for field in FIELDS.values()} | {key: f.label for key, f in FIELDS.items()}
DELETED = (Assessment.DoesNotExist, Study.DoesNotExist)  # Between finding a row and locking it.


class UnsavedMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, (Http404, *DELETED)):
            list(messages.get_messages(request))  # Drops them: a view says "saved" before its turn commits.
            return None
        if not is_from_a_page(request):
            return None if isinstance(error, Http404) else render(request, "404.html", status=404)
        named = request.resolver_match.kwargs.get("assessment_id") if request.resolver_match else None
        assessment = (
            named and Assessment.objects.visible_to(access.signed_in(request)).filter(pk=named).first()
        )
        return render(
            request, "unsaved.html", {"assessment": assessment, "typed": [*_typed(request)]}, status=404
        )


def _typed(request: HttpRequest) -> Iterator[tuple[str, str]]:
    for name, values in request.POST.lists():
        text = ", ".join(values)
        if text.strip() and text != request.POST.get(f"initial-{name}") and not NOT_TYPED.fullmatch(name):
            yield LABELS.get(name) or pretty_name(name), text

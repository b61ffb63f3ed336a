"""A form that was not saved. If its subject has gone or passed to another assessor, its text comes back."""

import re
from collections import Counter
from collections.abc import Iterable

from django.contrib import messages
from django.forms.utils import pretty_name
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from assessments.common import access
from assessments.common.editing.receipts import is_from_a_page
from assessments.models import Assessment, Study
from perfclinic.model.fields import FIELDS

NOT_TYPED = re.compile(
    r"csrfmiddlewaretoken|initial-.*|carried-.*|basis.*|.*password.*"
    r"|action|fill|onward|held|subject|seen|version|fingerprint|confirmed|paths"
)
# A form may leave out the section. Then a key such as "name", which several sections have, tells no label.
KEYS = Counter(field.key for field in FIELDS.values())
LABELS = {field.key: field.label for field in FIELDS.values() if KEYS[field.key] == 1}
LABELS |= {name: field.label for name, field in FIELDS.items()}
DELETED = (Assessment.DoesNotExist, Study.DoesNotExist)  # Between finding a row and locking it.


class UnsavedMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Django's answer to a button's address that is opened as a page is empty."""
        if isinstance(response, HttpResponseNotAllowed) and not response.content and request.resolver_match:
            response.content = render_to_string("405.html", request.resolver_match.kwargs, request)
        return response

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
            request,
            "unsaved.html",
            {"assessment": assessment, "typed": typed(request.POST.lists())},
            status=404,
        )


def typed(sent: Iterable[tuple[str, list[str]]]) -> list[tuple[str, str]]:
    """The label and text of each field that was changed."""
    texts = {name: ", ".join(values) for name, values in sent}
    return [
        (LABELS.get(name) or pretty_name(name), text)
        for name, text in texts.items()
        if text.strip() and text != texts.get(f"initial-{name}") and not NOT_TYPED.fullmatch(name)
    ]

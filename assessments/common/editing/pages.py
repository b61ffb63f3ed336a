"""What a page has saved before. Back brings it up again, with hidden values from before that save."""

from typing import NamedTuple

from django.http import HttpRequest, QueryDict

from assessments.common.editing.basis import digest

SESSION_KEY, MOST_PAGES = "saved_from_pages", 10


class Saves(NamedTuple):
    """By a field's id: the digests of its value as typed and as cleaned."""

    earlier: dict[str, list[str]]
    now: dict[str, list[str]]


class Sending(QueryDict):
    """A request's POST, through which an EditForm learns of its page's saves and adds to them."""

    saves: Saves


def recall(request: HttpRequest) -> None:
    if any(name.startswith("initial-") for name in request.POST):
        sending = Sending(mutable=True)
        sending.update(request.POST)
        sending.saves = Saves(dict(request.session.get(SESSION_KEY, [])).get(_page(request), {}), {})
        request.POST = sending  # type: ignore[assignment]


def remember(request: HttpRequest) -> None:
    """Call it only if the form was saved."""
    if isinstance(request.POST, Sending) and (saves := request.POST.saves).now:
        others = [each for each in request.session.get(SESSION_KEY, []) if each[0] != _page(request)]
        request.session[SESSION_KEY] = [*others, [_page(request), saves.earlier | saves.now]][-MOST_PAGES:]


def _page(request: HttpRequest) -> str:
    return digest(request.POST["csrfmiddlewaretoken"])

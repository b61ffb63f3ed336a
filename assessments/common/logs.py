"""Makes each line of the log name the assessment and the job that it is about."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

ID = re.compile(r"[0-9a-f-]{32,36}")

_subject: ContextVar[str] = ContextVar("subject", default="")
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


@contextmanager
def about(**ids: UUID | None) -> Iterator[None]:
    before = _subject.set(" ".join(f"{name}={value}" for name, value in ids.items() if value))
    try:
        yield
    finally:
        _subject.reset(before)


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def respond(request: HttpRequest) -> HttpResponse:
        before = _request.set(request)
        try:
            return get_response(request)
        finally:
            _request.reset(before)

    return respond


class Subject(logging.Filter):
    """Gives each record a `subject` for the format, and takes the secrets of links out of its message."""

    def filter(self, record: logging.LogRecord) -> bool:
        # Django logs some responses once the middleware has returned.
        arguments = _arguments(_request.get() or getattr(record, "request", None))
        subject = _subject.get()
        if not subject and ID.fullmatch(assessment := arguments.get("assessment_id", "")):
            subject = f"assessment={assessment}"
        record.subject = f" [{subject}]" if subject else ""
        if token := arguments.get("token"):
            record.msg, record.args = record.getMessage().replace(token, "…"), None
        return True


def _arguments(request: object) -> dict[str, str]:
    if not isinstance(request, HttpRequest):
        return {}
    try:
        match = request.resolver_match or resolve(request.path_info)
    except Resolver404:
        return {}
    return {name: str(value) for name, value in match.kwargs.items()}

"""Changes to one row take turns, so that each sees all that came before it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast
from zlib import crc32

from django.db import connection, models, transaction
from django.http import HttpRequest, HttpResponseBase

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


@contextmanager
def turn(request: HttpRequest, model: type[models.Model], pk: object) -> Iterator[None]:
    """Holds the row during a POST. Look it up inside, so that the access rule is judged afresh too."""
    if request.method != "POST":
        yield
        return
    with transaction.atomic():
        model._default_manager.select_for_update(no_key=True).filter(pk=pk).exists()
        yield


def in_turn(model: type[models.Model]) -> Callable[[View], View]:
    """A whole view as one turn, on the row that the first argument of its address names."""

    def decorate(view: View) -> View:
        @wraps(view)
        def held(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            with turn(request, model, next(iter(arguments.values()))):
                return view(request, **arguments)

        return cast(View, held)

    return decorate


def one_at_a_time(task: str) -> None:
    """For a check that has no row to lock. Call it first in a transaction; SQLite's take turns anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [crc32(task.encode())])

"""Changes to one row take turns, so that each sees all that came before it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.db import models, transaction
from django.http import HttpRequest, HttpResponse

View = Callable[..., HttpResponse]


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
        def held(request: HttpRequest, **arguments: Any) -> HttpResponse:
            with turn(request, model, next(iter(arguments.values()))):
                return view(request, **arguments)

        return held

    return decorate

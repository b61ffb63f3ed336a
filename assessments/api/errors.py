"""Every refusal is {"detail": what is wrong and the cure}, with "field" where one is at fault.

The faults of the server itself (500, 503 and 507) get this shape from Django's handler500.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import (
    BadRequest,
    ObjectDoesNotExist,
    RequestDataTooBig,
    SuspiciousOperation,
    TooManyFilesSent,
)
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, RawPostDataException
from django.http.multipartparser import MultiPartParserError
from django.urls import reverse
from ninja import errors
from ninja.parser import Parser

from assessments.common.limits import LimitError
from assessments.common.quota import QuotaError
from assessments.common.refusal import RefusedError
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import quantity

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
DEEPEST = 30


class ApiError(Exception):
    def __init__(self, status: int, detail: str, field: str = "") -> None:
        super().__init__(detail)
        self.status, self.field = status, field


def refusal(status: int, detail: str, field: str = "") -> HttpResponse:
    return JsonResponse({"detail": detail} | ({"field": field} if field else {}), status=status)


def answer(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case ApiError():
            return refusal(error.status, str(error), error.field)
        case errors.AuthenticationError():
            return _unauthorised(request)
        case errors.ValidationError():
            return _invalid(error.errors[0])
        case errors.HttpError(__cause__=ApiError() as cause):  # Ninja wraps what the parser raises.
            return answer(request, cause)
        case Http404() | ObjectDoesNotExist():  # The second if it was deleted meanwhile.
            return refusal(404, "There is no such thing, or it is not yours to see. Check the id.")
        case QuotaError():
            return refusal(413, str(error))
        case RefusedError():
            return refusal(409, str(error))
        case InputError():
            return refusal(422, str(error))
        case LimitError():
            return error.mark(refusal(429, str(error)))
        case RequestDataTooBig():
            most = quantity(settings.DATA_UPLOAD_MAX_MEMORY_SIZE, "B", 2)
            return refusal(413, f"The body is over {most}, not counting files. Send less at once.")
        case TooManyFilesSent():
            return refusal(413, f"Send at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files at once.")
        case MultiPartParserError() | SuspiciousOperation() | BadRequest() | RawPostDataException():
            return refusal(400, "The body cannot be read. Send files as multipart/form-data, and else JSON.")
    raise error


def _unauthorised(request: HttpRequest) -> HttpResponse:
    page = settings.SITE_URL + reverse("tokens:list")
    if request.headers.get("Authorization", "").lower().startswith("bearer "):
        response = refusal(401, f"The token is unknown, expired or revoked. Make one at {page}")
    else:
        response = refusal(401, f"Send the header “Authorization: Bearer TOKEN”. Make a token at {page}")
    response["WWW-Authenticate"] = "Bearer"
    return response


def _invalid(fault: dict[str, Any]) -> HttpResponse:
    place, *path = fault["loc"]
    field = ".".join(map(str, path[1:] if place == "body" else path))  # Without the argument's name.
    if not field:
        return refusal(422, "Send a JSON object as the body.")
    cures = {
        "missing": "This is missing. Add it.",
        "extra_forbidden": "This is not a known field. Check its spelling in openapi.json.",
    }
    return refusal(422, f"{field}: {cures.get(fault['type'], fault['msg'] + '.')}", field)


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        try:
            body = json.loads(request.body)
        except (ValueError, RecursionError) as error:
            raise ApiError(400, f"The body is not JSON: {error}. Check its quotes and commas.") from error
        check_storable(body)
        return body


def check_storable(value: Any, *path: str) -> None:
    """Python reads more than JSON allows, and PostgreSQL keeps less."""
    for place, fault in _faults(value, path):
        field = UNSTORABLE.sub("?", ".".join(place))
        raise ApiError(422, f"{field or 'The body'}: {fault}", field)


def _faults(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if len(path) > DEEPEST:
        yield path, "This is nested too deeply. Flatten it."
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _faults(key, (*path, str(key)))
            yield from _faults(item, (*path, str(key)))
    elif isinstance(value, str):
        if UNSTORABLE.search(value):
            yield path, "This holds a NUL or half of a surrogate pair. Remove that character."
    elif value is not None and not (isinstance(value, int | float) and abs(value) < 1e308):
        yield path, "This is neither text nor a finite number. Make it one of them."

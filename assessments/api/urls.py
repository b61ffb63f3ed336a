from collections.abc import Callable
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, path, re_path, reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from ninja import NinjaAPI
from ninja import errors as ninja_errors
from ninja.operation import Operation

from assessments.api import access, casework, errors, evidence, reports, transfer

View = Callable[..., HttpResponse]


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__  # Generated clients use it, so it must not name our modules.


api = Api(
    title="Perfclinic",
    version="1",
    description="Performance assessments of scientific codes, from request to report.",
    urls_namespace="api",
    auth=access.Token(),
    parser=errors.StrictParser(),
    openapi_url=None,
)
for module in (casework, evidence, reports, transfer):
    api.add_router("", module.router)
for kind in (Exception, Http404, ninja_errors.HttpError, ninja_errors.ValidationError):
    api.add_exception_handler(kind, errors.answer)


@cache  # It takes half a second to make, and anyone may ask.
def _document() -> dict[str, Any]:
    return api.get_openapi_schema(path_prefix="/api/v1/")


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_document(), json_dumps_params={"indent": 1})


def unknown(request: HttpRequest) -> HttpResponse:
    return errors.refusal(404, f"There is no such address. {reverse('api:openapi')} lists them all.")


def _for_programs(view: View) -> View:
    """No session, no CSRF token, and JSON even for a wrong method."""

    @login_not_required
    @csrf_exempt
    @cache_control(private=True, no_store=True)
    def respond(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code == 405:
            allowed = ", ".join(sorted(response["Allow"].split(", ")))
            response = errors.refusal(405, f"This address does not take {request.method}. Use {allowed}.")
            response["Allow"] = allowed
        return response

    return respond


_operations = [each for each in api.urls[0] if isinstance(each, URLPattern) and each.name != "api-root"]

app_name = "api"
urlpatterns = [
    *(path(str(each.pattern), _for_programs(each.callback), name=str(each.name)) for each in _operations),
    path("openapi.json", _for_programs(openapi), name="openapi"),
    re_path("", _for_programs(unknown), name="unknown"),
]

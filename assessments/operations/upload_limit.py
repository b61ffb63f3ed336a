"""The limit on uploads, for every page at once. The API spends from the same allowance."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from assessments.common import limits

# Files count wherever they arrive. These pages also take a file's text, pasted.
PASTING = {
    "casework:machine",
    "comparisons:add",
    "evidence:paste",
    "graphs:add",
    "histories:add",
    "histories:replace",
    "machines:add",
    "machines:machine",
}


class UploadLimitMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        page = request.resolver_match and request.resolver_match.view_name
        if request.method == "POST" and request.user.is_authenticated and (page in PASTING or request.FILES):
            try:
                limits.spend(limits.UPLOADS, str(request.user.pk))
            except limits.LimitError as error:
                return error.mark(_refusal(request, f"Nothing was added. {error}"))
        return None


def _refusal(request: HttpRequest, message: str) -> HttpResponse:
    if not request.accepts("text/html"):
        return JsonResponse({"error": message})
    files = [(field, [file.name for file in chosen]) for field, chosen in request.FILES.lists()]
    context = {"message": message, "typed": list(request.POST.lists()), "files": files}
    return render(request, "accounts/upload_limit.html", context)

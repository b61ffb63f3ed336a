"""The rate limit and the quota on uploads, for every page at once. The API applies the same."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from assessments.common import limits, quota

# Files count wherever they arrive. These pages also take a file as text: pasted, or carried after an error.
PASTING = {
    "casework:machine",
    "comparisons:add",
    "evidence:paste",
    "graphs:add",
    "histories:add",
    "histories:replace",
    "machines:add",
    "machines:machine",
    "transfer:import",
}
# These read a small file into the database, and so need no room.
UNSTORED = {"casework:machine", "graphs:add", "machines:add", "machines:machine"}


class UploadLimitMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        page = request.resolver_match and request.resolver_match.view_name
        if request.method == "POST" and request.user.is_authenticated and (page in PASTING or request.FILES):
            pasted = sum(len(text) for _, texts in request.POST.lists() for text in texts)
            try:
                limits.spend(limits.UPLOADS, str(request.user.pk))
                if page not in UNSTORED:
                    quota.check(request.user, quota.size_of_files(request) or pasted)
            except limits.LimitError as error:
                return error.mark(_refusal(request, "Too many uploads", error, 429))
            except quota.QuotaError as error:
                return _refusal(request, "Your storage is full", error, 413)
        return None


def _refusal(request: HttpRequest, title: str, error: Exception, status: int) -> HttpResponse:
    message = f"Nothing was added. {error}"
    if not request.accepts("text/html"):
        return JsonResponse({"error": message}, status=status)
    files = [(field, [file.name for file in chosen]) for field, chosen in request.FILES.lists()]
    context = {"title": title, "message": message, "typed": list(request.POST.lists()), "files": files}
    return render(request, "accounts/upload_limit.html", context, status=status)

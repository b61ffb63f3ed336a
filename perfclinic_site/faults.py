"""What a request gets when the server cannot do its part."""

import sys
from contextlib import suppress

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from assessments.common.storage import NO_ROOM, is_database_away, is_full

DETAILS = {
    500: "Something went wrong on our side. If it keeps happening, tell the site's administrator.",
    503: "The site cannot reach its database just now. Try again in a minute.",
    507: NO_ROOM,
}


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler500. Unlike middleware, it also sees the errors of sessions and of parsing uploads."""
    error = sys.exception()
    status = 507 if is_full(error) else 503 if is_database_away(error) else 500
    for handler in request.upload_handlers:
        with suppress(OSError):
            handler.upload_interrupted()  # Frees the room of a half-written temporary file.
    headers = {"Cache-Control": "no-store"} | ({"Retry-After": "30"} if status == 503 else {})
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": DETAILS[status]}, status=status, headers=headers)
    if not request.accepts("text/html"):  # Our script for uploads.
        return JsonResponse({"error": DETAILS[status]}, status=status, headers=headers)
    # Without the request, whose user would need the database.
    return HttpResponse(render_to_string(f"{status}.html"), status=status, headers=headers)

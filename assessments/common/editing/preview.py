from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

LONGEST_TEXT = 50_000  # No Markdown field takes more.


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    """The Markdown of the field that the button names. Nothing is saved."""
    text, fault = request.POST.get(request.POST.get("preview", ""), "").replace("\r\n", "\n"), ""
    if not text.strip():
        fault = "There is nothing to show yet."
    elif len(text) > LONGEST_TEXT:
        fault = f"This has {len(text):,} characters, which is too long to save."
    template = "parts/previewed.html" if "HX-Request" in request.headers else "preview.html"
    return render(request, template, {"text": text, "fault": fault})

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from assessments.casework.deleting.services import deleted
from assessments.casework.dropping import assess_dropped
from assessments.casework.queue import PAGE_SIZE
from assessments.common import access
from assessments.common.administrators import needs_administrator
from assessments.common.refusal import RefusedError
from assessments.evidence.forms import UploadForm
from assessments.models import Assessment

SHOWN = 10  # The queue has the rest.


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "casework/welcome.html", {"is_new": needs_administrator()})
    user = access.signed_in(request)
    unfinished = Assessment.objects.open_to(user).unfinished().for_listing()
    requests = Assessment.objects.owned_by(user).filter(is_example=False).for_listing()
    if user.is_assessor:  # Those have a table of their own.
        requests = requests.exclude(pk__in=Assessment.objects.unfinished().assigned_to(user))
    # On a site without a mail server, only this tells an assessor where their work went.
    taken_away = deleted().assigned_to(user).exclude(deleted_by=user).exclude(is_example=True)
    context = {
        "upload_form": UploadForm(),
        "deleted": taken_away.select_related("code", "deleted_by").order_by("-deleted_at"),
        "requests": Paginator(requests, PAGE_SIZE).get_page(request.GET.get("page")),
        "assigned": Paginator(unfinished.assigned_to(user), PAGE_SIZE).page(1),
        "waiting": unfinished.assigned_to(None).order_by("submitted_at", "pk")[:SHOWN],
    }
    return render(request, "casework/home.html", context)


@require_POST
def drop(request: HttpRequest) -> HttpResponse:
    """The page's script gets JSON, since it would follow a redirect unseen and spend the messages."""
    try:
        location = _assess(request, UploadForm(request.POST, request.FILES))
    except RefusedError as refusal:
        error = f"Nothing was added. {refusal}"
        if not request.accepts("text/html"):
            return JsonResponse({"error": error}, status=422)
        messages.error(request, error)
        return redirect("home")
    if request.accepts("text/html"):
        return HttpResponseRedirect(location)
    return JsonResponse({"location": location})


def _assess(request: HttpRequest, form: UploadForm) -> str:
    """Gives the address to go on to."""
    if not form.is_valid():
        raise RefusedError(" ".join(str(error) for errors in form.errors.values() for error in errors))
    if not (files := form.accepted()):
        raise RefusedError(" ".join(form.refusals()))
    assessment, is_new, warnings = assess_dropped(files, access.signed_in(request))
    for warning in (*form.refusals(), *warnings):
        messages.warning(request, warning)
    if not is_new:
        messages.info(request, "These files had been sent before. This is their assessment.")
    if not access.may_edit(request, assessment):  # It has changed hands since.
        return assessment.get_absolute_url()
    return reverse("evidence:arrival", args=[assessment.pk])

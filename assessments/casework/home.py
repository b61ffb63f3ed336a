from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from assessments.casework.deleting.services import deleted
from assessments.casework.queue import PAGE_SIZE
from assessments.common import access
from assessments.common.administrators import needs_administrator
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
    # On a site without a mail server, only this tells an assessor where their work went.
    taken_away = deleted().assigned_to(user).exclude(deleted_by=user).exclude(is_example=True)
    context = {
        "deleted": taken_away.select_related("code", "deleted_by").order_by("-deleted_at"),
        "requests": Paginator(requests, PAGE_SIZE).get_page(request.GET.get("page")),
        "assigned": Paginator(unfinished.assigned_to(user), PAGE_SIZE).page(1),
        "waiting": unfinished.assigned_to(None).order_by("submitted_at", "pk")[:SHOWN],
    }
    return render(request, "casework/home.html", context)

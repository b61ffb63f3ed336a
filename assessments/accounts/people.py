"""The administrator's pages."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from assessments.accounts.forms import PersonForm
from assessments.accounts.services import change_account
from assessments.common import access
from assessments.common.administrators import hold_administrators
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.models import User
from perfclinic.model.formatting import counted


def _managed(request: HttpRequest) -> QuerySet[User]:
    access.administrator(request)
    return User.objects.order_by("-is_active", Lower("name"), "pk")


@require_safe
def people(request: HttpRequest) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()[:200]
    found = _managed(request).filter(Q(name__icontains=search) | Q(email__icontains=search))
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", {"page": page, "search": search})


@transaction.atomic
def person(request: HttpRequest, user_id: UUID) -> HttpResponse:
    accounts = _managed(request)
    hold_administrators()  # First, so that the form sees what another administrator has just saved.
    account = get_object_or_404(accounts, pk=user_id)
    form = PersonForm(posted(request), initial={"role": account.role, "is_active": account.is_active})
    if form.is_valid():
        try:
            released = change_account(account, access.signed_in(request), **form.cleaned_data)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"The account of {account} is saved.")
            if released:
                messages.warning(request, f"{counted(released, 'assessment')} went back to the queue.")
            stepped_down = account == request.user and not (account.is_administrator and account.is_active)
            return redirect("home" if stepped_down else "accounts:people")
    return render(request, "accounts/person.html", {"form": form, "account": account})

"""Signing in, the first administrator, and a person's own account."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from assessments.accounts import forms, identities, services
from assessments.common import access, limits, quota
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.examples.services import add_examples


def wanted_page(request: HttpRequest) -> str:
    """Where `next` leads, if that is on this site."""
    wanted = request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(wanted, request.get_host(), request.is_secure())
    return wanted if is_ours and wanted.isprintable() else reverse("home")


class SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = forms.SignInForm

    def form_invalid(self, form: Any) -> HttpResponse:
        return forms.LimitedForm.with_status(form, super().form_invalid(form))


@login_not_required
@never_cache
@sensitive_post_parameters()
def first_administrator(request: HttpRequest, token: str) -> HttpResponse:
    if not services.opens_first_account(token):
        return render(request, "accounts/link_spent.html", status=404)
    form = forms.ExamplesOfferForm(posted(request))
    if not request.user.is_authenticated:
        form = forms.FirstAdministratorForm(posted(request), limits.network(request))
    if form.is_valid():
        user = form.account() if isinstance(form, forms.SignUpForm) else access.signed_in(request)
        try:
            services.make_first_administrator(user)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            login(request, user)
            if form.cleaned_data["examples"]:
                add_examples(user)
            messages.success(request, "You are the administrator. Invite colleagues under Site, then People.")
            return redirect("home")
    return render(request, "accounts/first_administrator.html", {"form": form})


def profile(request: HttpRequest) -> HttpResponse:
    user = access.signed_in(request)
    form = forms.ProfileForm(posted(request), initial={"name": user.name})
    if form.is_valid():
        user.name = form.cleaned_data["name"]
        user.save(update_fields=["name"])
        messages.success(request, "Your name is saved.")
        return redirect("accounts:profile")
    context = {
        "form": form,
        "is_connected": identities.of(user).exists(),
        "used": quota.in_words(quota.used(user)),
        "allowed": quota.in_words(quota.allowed(user)),
    }
    return render(request, "accounts/profile.html", context)

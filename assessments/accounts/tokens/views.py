from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_variables
from django.views.decorators.http import require_POST

from assessments.accounts.tokens import services
from assessments.accounts.tokens.forms import TokenForm
from assessments.common import access
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError


@never_cache
@sensitive_variables("secret")
def token_list(request: HttpRequest) -> HttpResponse:
    """A new secret is shown in the answer to the POST: a redirect would have to store it."""
    user, form, secret = access.signed_in(request), TokenForm(posted(request)), ""
    if form.is_valid():
        try:
            secret = services.make(user, **form.cleaned_data)
        except RefusedError as refusal:
            form.add_error("name", str(refusal))
    context = {
        "form": TokenForm() if secret else form,
        "secret": secret,
        "site": request.build_absolute_uri("/").rstrip("/"),
        "tokens": user.tokens.order_by("-created_at"),
    }
    return render(request, "tokens/list.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: UUID) -> HttpResponse:
    token = get_object_or_404(access.signed_in(request).tokens, pk=token_id)
    token.delete()
    messages.success(request, f"The token “{token}” is revoked.")
    return redirect("tokens:list")

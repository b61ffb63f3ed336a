"""A button that saves its form and then leads elsewhere, where a link would drop what was typed."""

from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme


def onward(request: HttpRequest) -> str:
    """The address in the button named "onward", if one was pressed and it leads to this site."""
    address = request.POST.get("onward", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_ours and address.isprintable() else ""

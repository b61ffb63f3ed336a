"""The exchange with the OpenID Connect provider. Authlib sees to state, nonce, PKCE and signatures."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.http import HttpRequest
from django.urls import reverse

from assessments.common.refusal import RefusedError

log = logging.getLogger(__name__)

TIMEOUT = 5  # Seconds, for each request to the provider.


class ProviderError(Exception):
    """The provider is down, or its answer is unusable. The log has the reason."""


class Errand(NamedTuple):
    """Why someone went to the provider. It waits in their session."""

    next: str
    connecting: str = ""  # The id of the account that is to get the identity.
    invitation: str = ""  # The token of an invitation's link.


class Claims(NamedTuple):
    subject: str
    email: str  # Empty if the provider gave none that is usable.
    is_verified: bool
    name: str


def issuer() -> str:
    return settings.OIDC_ISSUER.rstrip("/")


def depart(request: HttpRequest, errand: Errand) -> str:
    """The address to send the browser to."""
    client, back = _client(), settings.SITE_URL + reverse("accounts:oidc_callback")
    with _talking():
        visit = client.create_authorization_url(back)
    client.save_authorize_data(request, redirect_uri=back, errand=errand, **visit)
    return str(visit["url"])


def arrive(request: HttpRequest) -> tuple[Errand, Claims]:
    if request.GET.get("error") == "access_denied":  # Some providers leave out the state with it.
        raise RefusedError(f"The sign-in was cancelled, or {settings.OIDC_NAME} refused it.")
    client = _client()
    if not (visit := client.framework.get_state_data(request.session, request.GET.get("state"))):
        raise RefusedError(
            f"This sign-in is over, or began in another browser. Start again at {settings.SITE_URL}."
        )
    expected = {
        "iss": {"essential": True, "values": [issuer(), issuer() + "/"]},
        "aud": {"essential": True, "value": settings.OIDC_CLIENT_ID},
    }
    with _talking():
        token = client.authorize_access_token(request, claims_options=expected)
        said = token["userinfo"]
        # Many providers keep the ID token small.
        if "email" not in said and "userinfo_endpoint" in client.server_metadata:
            said = {**said, **client.userinfo(token=token)}  # Authlib checks that `sub` is the same.
        return Errand(*visit["errand"]), read_claims(said)


def read_claims(said: Mapping[str, Any]) -> Claims:
    subject, email = said["sub"], str(said.get("email"))
    if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
        raise ValueError("The claim sub is not a string of 1 to 255 characters.")
    email = email if _is_address(email) else ""
    name = said.get("name") or f"{said.get('given_name') or ''} {said.get('family_name') or ''}"
    name = " ".join("".join(each if each.isprintable() else " " for each in str(name)).split())
    is_verified = bool(email) and said.get("email_verified") in (True, "true")
    return Claims(subject, email, is_verified, (name or email.partition("@")[0])[:200])


def _is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return text.isascii() and len(text) <= 254  # Beyond ASCII, different addresses compare as equal.


def _client() -> Any:
    """A new one each time, so that a provider that is down or has changed its keys is noticed."""
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{issuer()}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT,
        },
    )


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Authlib passes on whatever the network, JSON or a missing field raises.
        log.warning("Sign-in through %s failed: %.500r", issuer(), f"{type(error).__name__}: {error}")
        raise ProviderError from error

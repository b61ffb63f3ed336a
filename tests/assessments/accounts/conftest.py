import warnings
from functools import cache
from operator import attrgetter
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
import requests
from django.urls import reverse
from joserfc.jwk import RSAKey


class Provider:
    """oidc-provider-mock, and a person's way through it."""

    def __init__(self, server):
        self.app, self.address = server.app, f"http://localhost:{server.server_port}"

    def answer(self, departure, sub="1", *, denies=False, altered=None, **claims):
        """The path to which the provider sends the browser back."""
        requests.put(f"{self.address}/users/{sub}", json=claims, timeout=30).raise_for_status()
        parts = urlsplit(departure)
        assert departure.startswith(self.address + "/")
        query = urlencode(dict(parse_qsl(parts.query)) | (altered or {}))
        choice = {"action": "deny"} if denies else {"sub": sub}
        back = requests.post(parts._replace(query=query).geturl(), choice, allow_redirects=False, timeout=30)
        return urlsplit(back.headers["Location"])._replace(scheme="", netloc="").geturl()

    def sign_in(self, client, *arguments, query=None, **options):
        departure = client.get(reverse("accounts:oidc"), query).url
        return client.get(self.answer(departure, *arguments, **options))

    def connect(self, client, *arguments, password="correct horse", **options):
        page = client.post(reverse("accounts:oidc_connect"), {"old_password": password})
        return client.get(self.answer(page["Refresh"].removeprefix("0; url="), *arguments, **options))


@pytest.fixture(scope="module")
def provider_server():
    with warnings.catch_warnings(record=True):  # Of the mock's own use of Authlib.
        from oidc_provider_mock import _app as mock
        from oidc_provider_mock import run_server_in_thread

    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(require_nonce=True) as server:
        bring_up_to_date(mock, patch)
        yield server


def bring_up_to_date(mock, patch):
    """The mock uses attributes and hooks that Authlib's server side has since replaced."""
    for name in ("data", "redirect_uri"):
        patch.setattr(mock.FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    if "get_client_claims" in vars(mock.OpenIDCode):  # Its releases for Python 3.12 and later.
        return
    key = cache(lambda: RSAKey.import_key(mock.storage.jwk.as_dict(is_private=True)))
    patch.setattr(mock.OpenIDCode, "resolve_client_private_key", lambda *_: key())
    patch.setattr(mock.OpenIDCode, "get_client_claims", lambda *_: {"iss": mock.flask.request.host_url[:-1]})


@pytest.fixture
def provider(provider_server, settings, monkeypatch, db):
    monkeypatch.setenv("no_proxy", "*")
    warnings.filterwarnings("ignore", module=r"oidc_provider_mock|authlib\.oidc\.core\.grants")
    provider = Provider(provider_server)
    settings.OIDC_ISSUER, settings.OIDC_NAME = provider.address, "Example University"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "perfclinic", "only for tests"
    return provider

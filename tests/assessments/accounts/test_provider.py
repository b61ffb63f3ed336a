"""The exchange with an OpenID Connect provider, which runs on loopback."""

import socket
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import flask
import pytest
from django.test import Client
from django.urls import reverse
from joserfc.jwk import RSAKey

from assessments.accounts.provider import read_claims
from assessments.common import limits
from assessments.models import User
from tests.assessments.accounts.steps import signed_in_as

VERIFIED = {"email": "newcomer@example.org", "email_verified": True, "name": "Newcomer"}


@pytest.fixture
def replace(provider, monkeypatch):
    """Passes the answers of one of the provider's views through a function."""

    def replace(name, change):
        view = provider.app.view_functions[key := f"oidc-provider-mock.{name}"]
        monkeypatch.setitem(provider.app.view_functions, key, lambda: change(flask.make_response(view())))

    return replace


def test_without_a_provider_nothing_offers_one(client, owner):
    assert "oidc" not in client.get(reverse("accounts:sign_in")).text
    client.force_login(owner)
    assert "oidc" not in client.get(reverse("accounts:profile")).text
    assert client.get(reverse("accounts:oidc")).status_code == 404


def test_the_exchange_uses_pkce_and_the_sites_own_address(client, provider, replace, settings):
    settings.SITE_URL, sent = "https://clinic.example.org", {}
    replace("issue_token", lambda answer: sent.update(flask.request.form) or answer)
    departure = client.get(reverse("accounts:oidc")).url
    asked = dict(parse_qsl(urlsplit(departure).query))
    client.get(provider.answer(departure, **VERIFIED))
    challenge = urlsafe_b64encode(sha256(sent["code_verifier"].encode()).digest()).decode().rstrip("=")
    assert (asked["code_challenge"], asked["code_challenge_method"]) == (challenge, "S256")
    assert asked["redirect_uri"] == "https://clinic.example.org/accounts/oidc/callback/"
    assert signed_in_as(client).email == "newcomer@example.org"


@pytest.mark.parametrize(
    ("wanted", "goes_to"), [("/guide/?q=a b", "/guide/?q=a%20b"), ("//example.org/", "/")]
)
def test_it_goes_on_only_to_pages_of_this_site(client, provider, wanted, goes_to):
    assert provider.sign_in(client, query={"next": wanted}, **VERIFIED).url == goes_to


def test_an_answer_works_once_and_only_in_the_browser_that_asked(client, provider):
    back, other = provider.answer(client.get(reverse("accounts:oidc")).url, **VERIFIED), Client()
    assert "began in another browser" in other.get(back).text
    assert signed_in_as(other).is_anonymous
    assert client.get(back).status_code == 302
    assert client.get(back).status_code == 403


@pytest.mark.parametrize(
    ("claims", "asked", "logged"),
    [
        ({}, {"nonce": "of another sign-in"}, "'nonce'"),
        ({"aud": "another-client"}, {}, "'aud'"),
        ({"iss": "https://login.example.org"}, {}, "'iss'"),
        ({"exp": 1}, {}, "expired"),
    ],
)
def test_a_token_that_is_not_for_this_sign_in_is_refused(
    client, provider, monkeypatch, caplog, claims, asked, logged
):
    claims = {"iss": provider.address} | claims
    monkeypatch.setattr("oidc_provider_mock._app.OpenIDCode.get_client_claims", lambda *_: claims)
    assert provider.sign_in(client, altered=asked, **VERIFIED).status_code == 502
    assert logged in next(line for line in caplog.messages if line.startswith("Sign-in through"))
    assert not User.objects.exists()


def test_a_token_that_the_provider_did_not_sign_is_refused(client, provider, replace, caplog):
    other = {"n": RSAKey.generate_key(2048).as_dict()["n"]}
    replace("jwks", lambda answer: {"keys": [key | other for key in answer.json["keys"]]})
    assert provider.sign_in(client, **VERIFIED).status_code == 502
    assert "bad_signature" in caplog.text
    assert not User.objects.exists()


@pytest.mark.parametrize(("sub", "accounts"), [("1", ["newcomer@example.org"]), ("another", [])])
def test_a_missing_address_is_asked_for_but_only_of_the_same_person(client, provider, replace, sub, accounts):
    replace("userinfo", lambda answer: VERIFIED | {"sub": sub})
    provider.sign_in(client, "1")
    assert [user.email for user in User.objects.all()] == accounts


def test_cancelling_at_the_provider_says_so(client, provider):
    assert "The sign-in was cancelled" in provider.sign_in(client, denies=True).text


@pytest.mark.parametrize("view", ["openid_config", "issue_token", "jwks"])
def test_a_provider_that_breaks_half_way_gives_a_clear_page(client, provider, replace, view):
    back = provider.answer(client.get(reverse("accounts:oidc")).url, **VERIFIED)
    replace(view, lambda answer: "<h1>Down for maintenance</h1>")
    page = client.get(back)
    assert page.status_code == 502
    assert "No usable answer came from Example University" in page.text


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_provider_that_is_down_gives_a_clear_page(client, provider, settings, monkeypatch, is_frozen):
    monkeypatch.setattr("assessments.accounts.provider.TIMEOUT", 0.05)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if is_frozen:
            silent.listen()
        settings.OIDC_ISSUER = f"http://127.0.0.1:{silent.getsockname()[1]}"
        page = client.get(reverse("accounts:oidc"))
        assert client.get(reverse("accounts:sign_in")).status_code == 200
    assert page.status_code == 502
    assert "Try again in a few minutes" in page.text


def test_visits_to_the_provider_are_limited(client, provider, monkeypatch):
    monkeypatch.setattr(limits, "PROVIDER_VISITS", limits.PROVIDER_VISITS._replace(most=1))
    assert [client.get(reverse("accounts:oidc")).status_code for _ in range(2)] == [302, 429]


@pytest.mark.parametrize(
    ("said", "read"),
    [
        ({"email": "a@example.org", "email_verified": "true"}, ("a@example.org", True, "a")),
        ({"email": "a@example.org", "email_verified": "false"}, ("a@example.org", False, "a")),
        ({"email": ["a@example.org"], "email_verified": True, "name": "A\0\nB"}, ("", False, "A B")),
        ({"email": "a@\N{KELVIN SIGN}.example.org", "email_verified": True}, ("", False, "")),
        ({"given_name": "Given", "family_name": "Family", "name": None}, ("", False, "Given Family")),
    ],
)
def test_claims_as_providers_write_them(said, read):
    assert read_claims({"sub": "1", **said}) == ("1", *read)

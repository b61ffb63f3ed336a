import runpy
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse

from assessments.accounts import invitations, signing_up
from assessments.accounts.tokens import services as tokens
from assessments.models import Notice, Study, User
from perfclinic_site import settings as site_settings
from tests.assessments.accounts.steps import NEW, link_sent_to, sign_in, signed_in_as
from tests.assessments.routes import arguments, routes  # noqa: F401
from tests.assessments.test_access import RULES


@pytest.fixture(autouse=True)
def empty_site(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def ask(client, address=NEW["email"], **query):
    return client.post(reverse("accounts:sign_up", query=query), NEW | {"email": address})


@pytest.mark.parametrize(
    ("mail", "chosen", "is_open"),
    [
        ("", "", False),
        ("smtp://localhost", "", True),
        ("", "open", True),
        ("smtp://localhost", "closed", False),
    ],
)
def test_sign_up_is_open_by_default_only_with_a_mail_server(mail, chosen, is_open, monkeypatch):
    monkeypatch.setenv("PERFCLINIC_EMAIL_URL", mail)
    monkeypatch.setenv("PERFCLINIC_SIGN_UP", chosen)
    assert runpy.run_path(site_settings.__file__)["SIGN_UP_IS_OPEN"] is is_open


def test_the_form_answers_alike_for_every_address_and_makes_no_account(owner, outsider):
    User.objects.filter(pk=outsider.pk).update(is_active=False)

    def seen_by_a_stranger(address):
        client = Client()
        answers = [ask(client, address) for _ in range(4)]
        page = answers[0].text.replace(address, "ADDRESS")
        tried = sign_in(client, address, NEW["password"]).status_code
        return page, [answer.status_code for answer in answers], sorted(client.cookies), tried

    new = seen_by_a_stranger(NEW["email"])
    assert new[1] == [200, 200, 200, 429]
    assert seen_by_a_stranger("OWNER@example.org") == seen_by_a_stranger(outsider.email) == new
    assert User.objects.count() == 2
    assert link_sent_to(owner.email) == reverse("accounts:sign_in")
    assert "deactivated" in Notice.objects.filter(address=outsider.email).first().text
    assert Notice.objects.count() == 3 * 3


@pytest.mark.parametrize(("wanted", "goes_to"), [("/assessments/new/",) * 2, ("//example.org/", "/")])
def test_the_link_makes_one_confirmed_owner_whatever_the_form_claims(client, wanted, goes_to):
    ask(Client(), next=wanted)
    link = link_sent_to(NEW["email"])
    assert "too common" in client.post(link, NEW | {"password": "password"}).text
    assert client.post(link, NEW | {"role": "administrator", "email": "other@example.org"}).url == goes_to
    user = signed_in_as(client)
    assert (user.email, user.role, user.is_confirmed) == (NEW["email"], "owner", True)
    assert Client().post(link, NEW).status_code == 404


def test_the_link_ends_with_time_and_with_open_sign_up(client, settings, monkeypatch):
    ask(client)
    link = link_sent_to(NEW["email"])
    assert client.post(link.replace(":", ":x", 1), NEW).status_code == 404
    with monkeypatch.context() as later:
        later.setattr(signing_up, "LINK_LIFE", timedelta(seconds=-1))
        assert client.post(link, NEW).status_code == 404
    settings.SIGN_UP_IS_OPEN = False
    assert client.post(link, NEW).status_code == 404
    assert not User.objects.exists()


def test_someone_invited_who_signs_up_instead_gets_their_role(client, administrator):
    invitations.invite(NEW["email"], "assessor", administrator)
    ask(client)
    client.post(link_sent_to(NEW["email"]), NEW)
    assert signed_in_as(client).role == "assessor"


def test_an_unverified_newcomer_from_the_provider_can_send_once_the_link_is_opened(client, provider):
    provider.sign_in(client, email=NEW["email"], email_verified=False)
    assert "send or upload nothing" in client.get(reverse("home")).text
    assert client.post(reverse("comparisons:example")).status_code == 403
    client.get(link_sent_to(NEW["email"]))
    client.post(reverse("comparisons:example"))
    assert Study.objects.count() == 1


def test_no_form_and_no_call_is_taken_before_the_confirmation(arguments, client, administrator):  # noqa: F811
    secret = tokens.make(administrator, "Script")
    User.objects.update(must_confirm=True)
    client.force_login(administrator)
    for name, needed in routes():
        if name in RULES and RULES[name][1] and not name.startswith("accounts:"):
            url = reverse(name, kwargs={key: arguments[key] for key in needed})
            assert client.post(url).status_code == 403, name
    call = client.post(
        "/api/v1/assessments", {}, "application/json", headers={"Authorization": f"Bearer {secret}"}
    )
    assert call.status_code == 401


def test_an_unconfirmed_account_from_before_is_not_locked_out(client, owner):
    assert not owner.is_confirmed
    sign_in(client, owner.email)
    client.post(reverse("comparisons:example"))
    assert Study.objects.count() == 1


def test_what_was_typed_before_the_confirmation_is_given_back(client, owner):
    User.objects.update(must_confirm=True)
    client.force_login(owner)
    page = client.post(reverse("intake:start"), {"name": "My solver"})
    assert '<h3 class="eyebrow">Name</h3><pre data-copy>My solver</pre>' in page.text

from datetime import timedelta

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from assessments.accounts import confirming
from assessments.accounts.tokens import services as tokens
from assessments.models import Notice, User
from tests.assessments.accounts.steps import (
    NEW,
    NEW_PASSWORD,
    link_sent_to,
    reset_password,
    sign_in,
    signed_in_as,
)

pytestmark = pytest.mark.django_db


def ask(client, address, **headers):
    return client.post(reverse("accounts:reset"), {"email": address}, follow=True, headers=headers)


def test_a_reset_signs_in_and_closes_every_other_way_into_the_account(client, owner):
    elsewhere = Client()
    elsewhere.force_login(owner)
    secret = tokens.make(owner, "CI")
    reset_password(client, owner.email)
    assert signed_in_as(client) == owner
    assert signed_in_as(client).check_password("another phrase")
    assert signed_in_as(client).is_confirmed
    assert signed_in_as(elsewhere).is_anonymous
    assert tokens.find(secret) is None


def test_the_link_survives_a_mail_scanner_and_a_weak_password_then_works_once(client, owner):
    ask(client, " OWNER@example.org ")
    link, scanner = link_sent_to(owner.email), Client()
    kept_open = scanner.get(link).url
    form = client.get(link).url
    assert "too common" in client.post(form, dict.fromkeys(NEW_PASSWORD, "password")).text
    assert client.post(form, NEW_PASSWORD).url == "/"
    for response in (Client().get(link), scanner.post(kept_open, dict.fromkeys(NEW_PASSWORD, "a third one"))):
        assert response.status_code == 404
        assert "Ask for a new link" in response.text
    assert User.objects.get().check_password("another phrase")


def test_the_link_ends_after_an_hour_or_with_the_account(client, owner, monkeypatch):
    ask(client, owner.email)
    link = link_sent_to(owner.email)
    now = default_token_generator._now()
    for minutes, status in ((61, 404), (59, 302)):
        later = now + timedelta(minutes=minutes)
        monkeypatch.setattr(type(default_token_generator), "_now", lambda _, later=later: later)
        assert client.get(link).status_code == status
    User.objects.update(is_active=False)
    assert client.get(link).status_code == 404


def test_the_answer_and_its_limit_do_not_tell_who_has_an_account(owner, outsider):
    User.objects.filter(pk=outsider.pk).update(is_active=False)

    def answers(address):
        pages = [ask(Client(), address) for _ in range(4)]
        said = [str(note).replace(address, "") for page in pages for note in page.context["messages"]]
        return [page.status_code for page in pages], said

    known = answers(owner.email)
    assert known[0] == [200, 200, 200, 429]
    assert known == answers("nobody@example.org") == answers(outsider.email)
    assert [letter.address for letter in Notice.objects.all()] == [owner.email] * 3


def test_the_link_names_the_site_whatever_host_the_request_names(client, owner, settings):
    settings.SITE_URL, settings.ALLOWED_HOSTS = "https://clinic.example.org", ["other.example.org"]
    ask(client, owner.email, host="other.example.org")
    assert "\nhttps://clinic.example.org/accounts/reset/" in Notice.objects.get().text
    assert "other.example.org" not in Notice.objects.get().text


def test_without_a_mail_server_the_page_says_where_the_link_is(client, owner, settings):
    settings.EMAIL_BACKEND = "assessments.common.notices.console.Console"
    assert "this site has no mail server" in ask(client, owner.email).text
    client.post(reverse("accounts:sign_up"), NEW)
    assert [letter.address for letter in Notice.objects.all()] == [owner.email]


def test_an_administrator_gets_back_in_from_the_terminal(client, administrator, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: "from the terminal")
    call_command("changepassword", administrator.email)
    sign_in(client, administrator.email, "from the terminal")
    assert signed_in_as(client) == administrator

    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", "correct horse")
    call_command("createsuperuser", "--noinput", email="successor@example.org", name="Successor")
    sign_in(client, "successor@example.org")
    assert (signed_in_as(client).name, signed_in_as(client).role) == ("Successor", "administrator")


def test_a_confirmation_needs_both_the_link_and_the_account(client, owner, monkeypatch):
    client.force_login(User.objects.create_user(**NEW))
    client.post(reverse("accounts:ask_to_confirm"))
    link, other = link_sent_to(NEW["email"]), Client()
    assert other.get(link).url.startswith(reverse("accounts:sign_in"))
    other.force_login(owner)
    assert "for another account" in other.get(link, follow=True).text
    with monkeypatch.context() as later:
        later.setattr(confirming, "LINK_LIFE", timedelta(seconds=-1))
        client.get(link)
    assert not User.objects.filter(is_confirmed=True).exists()
    client.get(link)
    assert User.objects.get(is_confirmed=True).email == NEW["email"]


def test_confirmation_links_cannot_flood_a_mailbox(client, owner):
    client.force_login(owner)
    pages = [client.post(reverse("accounts:ask_to_confirm"), follow=True) for _ in range(4)]
    assert "Too many confirmation links" in pages[-1].text
    assert Notice.objects.count() == 3


@pytest.mark.parametrize("is_reset", [False, True])
def test_a_new_password_does_not_undo_what_an_administrator_did_meanwhile(
    client, assessor, monkeypatch, is_reset
):
    set_password = User.set_password

    def while_hashing(user, password):
        User.objects.update(role="owner", is_active=False)
        set_password(user, password)

    monkeypatch.setattr(User, "set_password", while_hashing)
    if is_reset:
        reset_password(client, assessor.email)
    else:
        client.force_login(assessor)
        client.post(reverse("accounts:password"), NEW_PASSWORD | {"old_password": "correct horse"})
    assessor.refresh_from_db()
    assert assessor.check_password("another phrase")
    assert (assessor.role, assessor.is_active) == ("owner", False)

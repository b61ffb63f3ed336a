import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.urls import reverse

from assessments.accounts import invitations, services
from assessments.common.refusal import RefusedError
from assessments.models import Invitation, Notice, Receipt, User
from tests.assessments.accounts.steps import NEW, link_sent_to, reset_password, signed_in_as

pytestmark = pytest.mark.django_db
ADDRESS = NEW["email"]


@pytest.fixture
def office(administrator, settings):
    """The administrator's browser, on a site where sign-up is closed."""
    settings.SIGN_UP_IS_OPEN = False
    office = Client()
    office.force_login(administrator)
    return office


def invite(office, address=ADDRESS, role="assessor", **more):
    return office.post(reverse("accounts:invitations"), {"email": address, "role": role, **more}, follow=True)


@pytest.fixture
def link(office):
    invite(office, "Newcomer@Example.org")
    return link_sent_to(ADDRESS)


def test_closed_sign_up_makes_no_account_and_is_not_offered(client, settings):
    settings.SIGN_UP_IS_OPEN = False
    refused = client.post(reverse("accounts:sign_up"), NEW)
    assert (refused.status_code, User.objects.count()) == (403, 0)
    for page in (refused, client.get(reverse("home")), client.get(reverse("accounts:sign_in"))):
        assert "by invitation" in page.text
        assert reverse("accounts:sign_up") not in page.text


def test_an_invitation_gives_its_own_address_and_role_once(client, link):
    assert "newcomer@example.org" in client.get(link).text
    client.post(link, NEW | {"email": "other@example.org", "role": "administrator"})
    user = signed_in_as(client)
    assert (user.email, user.role, user.is_confirmed) == (ADDRESS, "assessor", True)
    assert Client().post(link, NEW).status_code == 404


def test_without_a_mail_server_the_link_is_shown_once_and_kept_nowhere(client, office, settings):
    settings.EMAIL_BACKEND = "assessments.common.notices.console.Console"
    page = invite(office, csrfmiddlewaretoken="a" * 64)
    assert "no mail server" in page.text
    link, token = re.search(r"/accounts/invited/([\w-]+)/", page.text).group(0, 1)
    sessions = [session.get_decoded() for session in Session.objects.all()]
    assert token not in str([*Invitation.objects.values(), *Receipt.objects.values(), *sessions])
    assert token not in office.get(reverse("accounts:invitations")).text
    client.post(link, NEW)
    assert signed_in_as(client).role == "assessor"


def test_a_double_click_sends_one_invitation_and_shows_its_link(office):
    typed = {"email": ADDRESS, "role": "owner", "csrfmiddlewaretoken": "a" * 64}
    office.post(reverse("accounts:invitations"), typed)
    assert link_sent_to(ADDRESS) in office.post(reverse("accounts:invitations"), typed, follow=True).text
    assert Notice.objects.count() == 1


def test_it_expires_after_fourteen_days_and_a_new_link_replaces_the_old(client, office, link):
    Invitation.objects.update(invited_at=F("invited_at") - timedelta(days=13, hours=23))
    assert client.get(link).status_code == 200
    Invitation.objects.update(invited_at=F("invited_at") - timedelta(hours=1))
    assert client.get(link).status_code == 404
    assert "Expired" in office.get(reverse("accounts:invitations")).text
    office.post(reverse("accounts:resend", args=[Invitation.objects.get().pk]))
    assert [client.get(each).status_code for each in (link, link_sent_to(ADDRESS))] == [404, 200]


def test_a_revoked_invitation_opens_nothing_even_if_it_was_being_accepted(client, office, link):
    being_accepted = Invitation.objects.get()
    revoke = reverse("accounts:revoke", args=[being_accepted.pk])
    office.post(revoke)
    assert "already been accepted or revoked" in office.post(revoke, follow=True).text
    assert client.post(link, NEW).status_code == 404
    with pytest.raises(RefusedError, match="revoked"):
        invitations.accept(being_accepted, User(name="Newcomer"))
    assert User.objects.count() == 1


def test_invitations_end_with_their_senders_role(client, link, administrator, colleague):
    services.change_account(colleague, administrator, role="administrator", is_active=True)
    services.change_account(administrator, colleague, role="assessor", is_active=True)
    assert client.get(link).status_code == 404


def test_an_address_that_has_an_account_is_pointed_to_it(office, owner):
    assert f'href="/accounts/people/{owner.pk}/"' in invite(office, "OWNER@example.org").text
    assert not Invitation.objects.exists()


def test_the_link_does_not_raise_whoever_is_signed_in(client, link, owner):
    client.force_login(owner)
    assert "not for your account" in client.post(link, NEW).text
    assert (signed_in_as(client).role, User.objects.count()) == ("owner", 2)


def test_someone_who_took_the_address_meanwhile_does_not_get_the_role(client, link):
    squatter = Client()
    squatter.force_login(account := User.objects.create_user(ADDRESS, "their own phrase"))
    assert "Sign in to accept" in client.post(link, NEW).text
    assert (signed_in_as(client).is_anonymous, signed_in_as(squatter).role) == (True, "owner")
    reset_password(client, ADDRESS)
    client.post(link)
    assert (signed_in_as(client), signed_in_as(client).role) == (account, "assessor")
    assert signed_in_as(squatter).is_anonymous


def test_accepting_never_lowers_a_role(client, link):
    client.force_login(User.objects.create_user(ADDRESS, role="administrator"))
    client.post(link)
    assert (signed_in_as(client).role, Invitation.objects.count()) == ("administrator", 0)

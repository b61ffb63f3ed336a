"""Which account someone gets who comes from the provider."""

import pytest
from django.test import Client
from django.urls import reverse

from assessments.accounts import invitations
from assessments.models import Identity, Invitation, Notice, User
from tests.assessments.accounts.steps import reset_password, sign_in, signed_in_as

ADDRESS = "newcomer@example.org"


def test_a_newcomer_is_an_owner_and_is_known_by_subject_from_then_on(client, provider, administrator):
    provider.sign_in(client, "1", email=ADDRESS, email_verified=True, name="Newcomer", role="administrator")
    user = signed_in_as(client)
    assert (user.email, user.name, user.role, user.is_confirmed) == (ADDRESS, "Newcomer", "owner", True)
    provider.sign_in(later := Client(), "1", email=administrator.email, email_verified=True)
    assert (signed_in_as(later), signed_in_as(later).email) == (user, ADDRESS)


def test_the_same_subject_at_another_issuer_is_someone_else(client, provider, owner):
    owner.identities.create(issuer="https://login.example.org", subject="1")
    provider.sign_in(client, "1", email=ADDRESS)
    assert signed_in_as(client).email == ADDRESS


@pytest.mark.parametrize("is_verified", [True, False])
@pytest.mark.parametrize("is_confirmed", [True, False])
def test_an_address_opens_an_account_only_if_both_sides_have_checked_it(
    client, provider, owner, is_verified, is_confirmed
):
    User.objects.update(is_confirmed=is_confirmed)
    page = provider.sign_in(client, email="OWNER@example.org", email_verified=is_verified)
    if is_verified and is_confirmed:
        assert signed_in_as(client) == owner
    else:
        assert "cannot tell that it is yours" in page.text
        assert (signed_in_as(client).is_anonymous, Identity.objects.count()) == (True, 0)


def test_the_next_holder_of_an_address_does_not_get_its_account(client, provider):
    provider.sign_in(Client(), "1", email=ADDRESS, email_verified=True)
    assert "another identity" in provider.sign_in(client, "2", email=ADDRESS, email_verified=True).text
    assert signed_in_as(client).is_anonymous


def test_an_address_that_was_claimed_at_the_provider_is_won_back_by_a_reset(client, provider):
    provider.sign_in(squatter := Client(), "1", email=ADDRESS)
    reset_password(client, ADDRESS)
    assert signed_in_as(squatter).is_anonymous
    assert provider.sign_in(squatter, "1", email=ADDRESS).status_code == 403
    provider.sign_in(later := Client(), "2", email=ADDRESS, email_verified=True)
    assert signed_in_as(later) == signed_in_as(client) == User.objects.get()


def test_an_account_from_the_provider_cannot_get_a_password_or_lose_its_way_in(client, provider):
    provider.sign_in(client, email=ADDRESS, email_verified=True)
    assert "only way to sign in" in client.post(reverse("accounts:oidc_disconnect")).text
    client.post(reverse("accounts:reset"), {"email": ADDRESS})
    assert "Sign in through Example University" in Notice.objects.get().text
    assert "/reset/" not in Notice.objects.get().text


def test_a_deactivated_account_stays_shut(client, provider):
    provider.sign_in(Client(), email=ADDRESS)
    User.objects.update(is_active=False)
    assert "deactivated" in provider.sign_in(client, email=ADDRESS).text
    assert "_auth_user_id" not in client.session


def test_a_newcomer_without_an_address_is_told_what_to_do(client, provider):
    assert "did not share yours" in provider.sign_in(client).text
    assert not User.objects.exists()


def test_closed_sign_up_admits_a_verified_address_only_once_it_is_invited(
    client, provider, administrator, settings
):
    settings.SIGN_UP_IS_OPEN = False
    assert "by invitation" in provider.sign_in(client, email=ADDRESS, email_verified=True).text
    invitations.invite(ADDRESS, "assessor", administrator)
    assert "by invitation" in provider.sign_in(client, email=ADDRESS).text
    provider.sign_in(client, email=ADDRESS.upper(), email_verified=True)
    assert (signed_in_as(client).email, signed_in_as(client).role) == (ADDRESS, "assessor")
    assert not Invitation.objects.exists()


def test_an_invitations_link_proves_its_address_whatever_the_provider_says(
    client, provider, administrator, settings
):
    settings.SIGN_UP_IS_OPEN = False
    token = invitations.invite(ADDRESS, "assessor", administrator).split("/")[-2]
    assert f"?invitation={token}" in client.get(reverse("accounts:accept", args=[token])).text
    provider.sign_in(client, query={"invitation": token}, email="alias@example.org")
    user = signed_in_as(client)
    assert (user.email, user.role, user.is_confirmed) == (ADDRESS, "assessor", True)


def test_connecting_needs_the_password_and_can_be_undone(client, provider, owner):
    sign_in(client, owner.email)
    assert "Refresh" not in client.post(reverse("accounts:oidc_connect"), {"old_password": "wrong"})
    provider.connect(client, "1", email="alias@example.org", email_verified=True)
    provider.sign_in(later := Client(), "1")
    assert (signed_in_as(later), signed_in_as(later).is_confirmed) == (owner, False)
    client.post(reverse("accounts:oidc_disconnect"))
    assert provider.sign_in(Client(), "1").status_code == 403


def test_an_identity_belongs_to_one_account(client, provider, owner):
    provider.sign_in(Client(), "1", email=ADDRESS)
    client.force_login(owner)
    assert "connected to another account" in provider.connect(client, "1").text
    assert not owner.identities.exists()


def test_only_someone_signed_in_connects_or_disconnects(client, provider):
    for page in ("accounts:oidc_connect", "accounts:oidc_disconnect"):
        assert client.post(reverse(page)).url.startswith(reverse("accounts:sign_in"))

from functools import partial

import pytest
from django.test import Client
from django.urls import reverse

from assessments.accounts.services import change_account
from assessments.accounts.tokens import services as tokens
from assessments.common.refusal import RefusedError
from assessments.models import User
from tests.assessments.accounts.steps import at_once, link_sent_to, sign_in, signed_in_as


def test_the_log_says_who_changed_whose_account(owner, administrator, caplog):
    change_account(owner, administrator, role="assessor", is_active=False)
    change_account(owner, administrator, role="assessor", is_active=True)
    assert caplog.messages == [
        "'administrator@example.org' changed the role of 'owner@example.org' from owner to assessor",
        "'administrator@example.org' deactivated 'owner@example.org'",
        "'administrator@example.org' reactivated 'owner@example.org'",
    ]


def test_reactivating_does_not_bring_tokens_back(owner, administrator):
    secret = tokens.make(owner, "CI")
    for is_active in (False, True):
        change_account(owner, administrator, role="owner", is_active=is_active)
    assert tokens.find(secret) is None


def test_a_page_left_open_does_not_undo_a_deactivation(client, owner, administrator):
    client.force_login(administrator)
    page = reverse("accounts:person", args=[owner.pk])
    assert 'name="initial-is_active" value="True"' in client.get(page).text
    change_account(owner, administrator, role="owner", is_active=False)
    client.post(
        page, {"role": "assessor", "initial-role": "owner", "is_active": "on", "initial-is_active": "True"}
    )
    owner.refresh_from_db()
    assert (owner.role, owner.is_active) == ("assessor", False)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("each_other", [True, False])
def test_two_administrators_who_remove_the_role_at_once_leave_one(administrator, each_other):
    pair = [administrator, User.objects.create_superuser("second@example.org")]
    posts = []
    for by, person in zip(pair, pair[::-1] if each_other else pair, strict=True):
        (client := Client()).force_login(by)
        page = reverse("accounts:person", args=[person.pk])
        posts.append(partial(client.post, page, {"role": "owner", "is_active": "on"}))
    first, second = sorted(
        (answer.result().status_code for answer in at_once(*posts)), key=lambda code: code != 302
    )
    assert first == 302
    assert second in (200, 404)  # Refused, or no longer let in.
    assert User.objects.filter(role="administrator").count() == 1


def test_someone_who_has_just_lost_the_role_changes_nothing(owner, administrator):
    second = User.objects.create_superuser("second@example.org")
    change_account(User.objects.get(pk=second.pk), administrator, role="owner", is_active=True)
    with pytest.raises(RefusedError, match="no longer an administrator"):
        change_account(owner, second, role="administrator", is_active=True)


@pytest.mark.parametrize("deactivated_by", ["this release", "release 0.1.0"])
def test_reactivating_an_account_revives_no_old_way_in(client, owner, administrator, deactivated_by):
    client.force_login(owner)
    secret = tokens.make(owner, "Script")
    Client().post(reverse("accounts:reset"), {"email": owner.email})
    if deactivated_by == "this release":
        change_account(owner, administrator, role="owner", is_active=False)
    else:
        User.objects.filter(pk=owner.pk).update(is_active=False)
    change_account(owner, administrator, role="owner", is_active=True)

    assert client.get(reverse("accounts:profile")).url.startswith(reverse("accounts:sign_in"))
    assert tokens.find(secret) is None
    assert client.get(link_sent_to(owner.email)).status_code == 404
    sign_in(client, owner.email)
    change_account(owner, administrator, role="assessor", is_active=True)
    assert signed_in_as(client) == owner

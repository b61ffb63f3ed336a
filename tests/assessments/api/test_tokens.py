import re
from datetime import timedelta
from hashlib import sha256

import pytest
from django.test import Client
from django.utils import timezone

from assessments.models import ApiToken, User

PAGE = "/accounts/me/tokens/"


def status_with(secret):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"}).status_code


@pytest.fixture
def secret(client, owner):
    client.force_login(owner)
    response = client.post(PAGE, {"name": "CI", "lifetime": "30"})
    assert "no-store" in response["Cache-Control"]
    return re.search(r"perfclinic_[0-9a-f]{48}", response.text)[0]


def test_a_token_is_shown_once_and_only_its_hash_is_kept(client, secret):
    (row,) = ApiToken.objects.values()
    assert row["sha256"] == sha256(secret.encode()).hexdigest()
    assert round((row["expires_at"] - row["created_at"]) / timedelta(days=1)) == 30
    assert secret not in str(row) + client.get(PAGE).text + str(dict(client.session))


def test_its_last_use_is_noted(secret):
    assert ApiToken.objects.get().used_at is None
    assert status_with(secret) == 200
    assert ApiToken.objects.get().used_at is not None


def test_sending_the_form_again_makes_no_second_token(client, secret):
    assert "You have a token of this name" in client.post(PAGE, {"name": "CI", "lifetime": "30"}).text
    assert ApiToken.objects.count() == 1


def test_only_its_user_revokes_it(client, secret, administrator):
    other, revoke = Client(), f"{PAGE}{ApiToken.objects.get().pk}/revoke/"
    other.force_login(administrator)
    assert (other.post(revoke).status_code, status_with(secret)) == (404, 200)
    assert (client.post(revoke).status_code, status_with(secret)) == (302, 401)


def test_it_stops_when_it_expires(client, secret):
    ApiToken.objects.update(expires_at=timezone.now())
    assert status_with(secret) == 401
    assert "Expired" in client.get(PAGE).text


def test_it_stops_with_its_account(secret):
    User.objects.update(is_active=False)
    assert status_with(secret) == 401

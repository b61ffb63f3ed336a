import re
from datetime import timedelta
from functools import partial
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client
from django.urls import reverse

from assessments.common import limits
from assessments.models import Allowance, User
from assessments.operations import upload_limit
from tests.assessments.accounts.steps import (
    NEW,
    NEW_PASSWORD,
    at_once,
    link_sent_to,
    reset_password,
    sign_in,
    signed_in_as,
)
from tests.assessments.evidence_pages import MARKUP, TIMES, url
from tests.assessments.routes import routes

pytestmark = pytest.mark.django_db


@pytest.fixture
def lower(monkeypatch):
    def lower(name, most):
        monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=most))

    return lower


def wait(minutes):
    Allowance.objects.update(ends_at=F("ends_at") - timedelta(minutes=minutes))


def test_ten_wrong_passwords_stop_that_network_for_a_quarter_of_an_hour(client, owner, outsider):
    assert [sign_in(client, "OWNER@example.org", "wrong").status_code for _ in range(10)] == [200] * 10
    wait(minutes=5)
    refused = sign_in(client, owner.email, **{"X-Forwarded-For": "198.51.100.1"})
    assert refused.status_code == 429
    assert 500 < int(refused["Retry-After"]) <= 600
    assert re.search(r"Too many failed sign-ins .* Try again in \d+ minutes", refused.text)
    assert 'value="owner@example.org"' in refused.text
    assert signed_in_as(client).is_anonymous
    assert sign_in(Client(), owner.email, network="198.51.100.1").status_code == 302
    assert sign_in(Client(), outsider.email).status_code == 302
    wait(minutes=10)
    assert sign_in(client, owner.email).status_code == 302


def test_refused_guesses_use_up_nothing_more(client, owner, lower):
    lower("GUESSES", 2)
    lower("GUESSES_AT_ACCOUNT", 3)
    lower("GUESSES_FROM_NETWORK", 3)
    assert [sign_in(client, owner.email, "wrong").status_code for _ in range(4)] == [200, 200, 429, 429]
    assert sign_in(client, "nobody@example.org").status_code == 200
    assert sign_in(client, owner.email, network="198.51.100.1").status_code == 302


def test_guesses_from_many_networks_are_stopped_and_a_reset_still_lets_the_owner_in(client, owner, lower):
    lower("GUESSES_AT_ACCOUNT", 2)
    for address in (owner.email, "nobody@example.org"):
        answers = [sign_in(client, address, "wrong", f"192.0.2.{n}").status_code for n in range(3)]
        assert answers == [200, 200, 429]
    reset_password(client, owner.email)
    assert signed_in_as(client) == owner


def test_one_network_cannot_try_account_after_account_but_successes_are_free(client, owner, lower):
    lower("GUESSES_FROM_NETWORK", 2)
    assert [sign_in(client, owner.email).status_code for _ in range(3)] == [302] * 3
    assert [sign_in(client, f"{n}@example.org").status_code for n in range(3)] == [200, 200, 429]


def test_a_class_of_sixty_behind_one_address_can_all_make_mistakes():
    def student(address):
        client, sign_up = Client(REMOTE_ADDR="192.0.2.1"), reverse("accounts:sign_up")
        client.post(sign_up, {"email": f"typo.{address}"})
        client.post(sign_up, {"email": address})
        client.post(link_sent_to(address), NEW)
        return [sign_in(client, address, typed).status_code for typed in ("a", "b", "c", NEW["password"])]

    student("first@example.org")
    Allowance.objects.update(used=F("used") * 59)
    assert student("last@example.org") == [200, 200, 200, 302]


def test_a_refused_sign_up_keeps_what_was_typed_and_tells_of_no_account(client, owner, lower):
    lower("SIGN_UPS", 1)
    taken = NEW | {"email": owner.email}
    client.post(reverse("accounts:sign_up"), taken)
    for typed in (taken, NEW):
        refused = client.post(reverse("accounts:sign_up"), typed)
        assert (refused.status_code, "Retry-After" in refused) == (429, True)
        assert f'value="{typed["email"]}"' in refused.text
        assert "exists" not in refused.text
    assert User.objects.count() == 1


def test_one_network_cannot_send_resets_to_everyone(client, lower):
    lower("RESETS", 2)
    answers = [client.post(reverse("accounts:reset"), {"email": f"{n}@example.org"}) for n in range(3)]
    assert [answer.status_code for answer in answers] == [302, 302, 429]


def test_a_browser_left_signed_in_cannot_guess_the_password(client, owner, lower):
    lower("PASSWORD_CHECKS", 1)
    client.force_login(owner)
    for guess, status in (("wrong", 200), ("correct horse", 429)):
        typed = NEW_PASSWORD | {"old_password": guess}
        assert client.post(reverse("accounts:password"), typed).status_code == status
    assert signed_in_as(client).check_password("correct horse")


@pytest.mark.parametrize(
    ("remote", "network"),
    [
        ("192.0.2.1", "192.0.2.1"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("2001:db8:1:2:3:4:5:6", "2001:db8:1:2::/64"),
        ("fe80::1%eth0", "fe80::/64"),
    ],
)
def test_a_network_is_an_ipv4_address_or_an_ipv6_prefix(rf, remote, network):
    assert limits.network(rf.get("/", REMOTE_ADDR=remote)) == network


@pytest.mark.django_db(transaction=True)
def test_connections_that_spend_at_once_share_one_allowance():
    outcomes = at_once(*[partial(limits.spend, limits.Limit("tries", 3, 1), "192.0.2.1")] * 8)
    assert (
        sorted(type(each.exception()).__name__ for each in outcomes) == ["LimitError"] * 5 + ["NoneType"] * 3
    )
    assert "192.0.2.1" not in str(Allowance.objects.values())


@pytest.fixture
def uploader(client, assessment, assessor, lower, settings, tmp_path):
    """Has made the one upload that is allowed, of two files."""
    settings.MEDIA_ROOT = tmp_path
    lower("UPLOADS", 1)
    client.force_login(assessor)
    files = [SimpleUploadedFile(f"{n}.csv", TIMES + b"8,3%d\n" % n) for n in range(2)]
    assert client.post(url("evidence:upload", assessment), {"uploads": files}).status_code == 302
    return client


@pytest.mark.parametrize("accept", ["text/html", "application/json"])
def test_a_refused_upload_says_why_to_a_page_and_to_its_script(uploader, assessment, accept):
    chosen = {"uploads": SimpleUploadedFile("more.csv", TIMES)}
    refused = uploader.post(url("evidence:upload", assessment), chosen, headers={"Accept": accept})
    assert (refused.status_code, "Retry-After" in refused) == (429, True)
    said = refused.text if accept == "text/html" else refused.json()["error"]
    assert "Nothing was added. Too many uploads from your account. Try again in" in said
    assert assessment.evidence.count() == 2
    assert uploader.post(url("casework:comments", assessment), {"text": "Still here"}).status_code == 302


def test_a_refused_paste_is_kept_in_a_form_that_sends_it_again(uploader, assessment):
    typed = {"name": f'"{MARKUP}', "text": TIMES.decode()}
    refused = uploader.post(url("evidence:paste", assessment), typed)
    assert refused.status_code == 429
    assert MARKUP not in refused.text
    hidden = re.findall(r'type="hidden" name="(name|text)" value="([^"]*)"', refused.text)
    assert {name: unescape(value) for name, value in hidden} == typed
    wait(minutes=10)
    uploader.post(url("evidence:paste", assessment), typed)
    assert assessment.evidence.count() == 3


def test_the_pages_that_take_pasted_files_exist():
    assert {name for name, _ in routes()} >= upload_limit.PASTING

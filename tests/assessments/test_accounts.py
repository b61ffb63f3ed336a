from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.views.defaults import server_error

from assessments.accounts import services
from assessments.models import Assessment, User

pytestmark = pytest.mark.django_db
NEW = {"name": "Newcomer", "email": "newcomer@example.org", "password": "a long pass phrase"}


def signed_in_as(client):
    return client.get(reverse("home")).context["user"]


@pytest.fixture(autouse=True)
def open_without_a_mail_server(settings):
    settings.EMAIL_BACKEND = "assessments.common.notices.console.Console"


def test_signing_up_makes_an_owner_whatever_the_form_claims(client):
    client.post(reverse("accounts:sign_up"), NEW | {"role": "administrator"})
    user = signed_in_as(client)
    assert (user.email, user.role) == ("newcomer@example.org", "owner")


@pytest.mark.parametrize(("wanted", "goes_to"), [("/assessments/new/",) * 2, ("//example.org/", "/")])
def test_signing_up_goes_on_only_to_pages_of_this_site(client, wanted, goes_to):
    assert client.post(reverse("accounts:sign_up", query={"next": wanted}), NEW).url == goes_to


@pytest.mark.parametrize("fault", [{"email": "OWNER@example.org"}, {"password": "password"}, {"name": " "}])
def test_a_refused_sign_up_says_why_and_keeps_all_but_the_password(client, owner, fault):
    typed = NEW | fault
    response = client.post(reverse("accounts:sign_up"), typed)
    assert list(response.context["form"].errors) == list(fault)
    assert "<title>Error: " in response.text
    assert f'value="{typed["email"]}"' in response.text
    assert f'value="{typed["password"]}"' not in response.text
    assert User.objects.count() == 1


def test_signing_in_ignores_the_case_of_the_address_and_signing_out_needs_a_post(client, owner):
    client.post(reverse("accounts:sign_in"), {"username": "OWNER@example.org", "password": "correct horse"})
    assert client.get(reverse("accounts:sign_out")).status_code == 405
    assert signed_in_as(client) == owner
    client.post(reverse("accounts:sign_out"))
    assert signed_in_as(client).is_anonymous


def test_a_person_changes_their_name_and_password(client, owner):
    client.force_login(owner)
    client.post(reverse("accounts:profile"), {"name": "Renamed"})
    new = {"new_password1": "another phrase", "new_password2": "another phrase"}
    assert client.post(reverse("accounts:password"), new | {"old_password": "wrong"}).status_code == 200
    client.post(reverse("accounts:password"), new | {"old_password": "correct horse"})
    user = signed_in_as(client)
    assert user.name == "Renamed"
    assert user.check_password("another phrase")


def test_the_first_administrators_link_works_once(client):
    link = services.first_administrator_path()
    client.post(link, NEW)
    assert signed_in_as(client).is_administrator
    assert not Assessment.objects.exists()
    assert services.first_administrator_path() is None
    client.logout()
    assert client.post(link, NEW | {"email": "second@example.org"}).status_code == 404
    assert User.objects.count() == 1


def test_the_link_can_raise_an_existing_account_and_add_the_examples(client, owner):
    client.force_login(owner)
    response = client.post(services.first_administrator_path(), {"examples": "on"}, follow=True)
    assert User.objects.get().is_administrator
    assert "LAMMPS" in response.text


def test_a_mistyped_or_old_link_opens_nothing(client, monkeypatch):
    link = services.first_administrator_path()
    assert client.post(link[:-3] + "/", NEW).status_code == 404
    monkeypatch.setattr(services, "LINK_LIFE", timedelta(seconds=-1))
    assert client.post(link, NEW).status_code == 404
    assert not User.objects.exists()


def change(client, person, role, active=True):
    response = client.post(reverse("accounts:person", args=[person.pk]), {"role": role, "is_active": active})
    person.refresh_from_db()
    return response


def test_only_an_administrator_changes_roles(client, owner, assessor, administrator):
    for user in (owner, assessor):
        client.force_login(user)
        assert client.get(reverse("accounts:people")).status_code == 404
        assert change(client, owner, "assessor").status_code == 404
    assert owner.role == "owner"
    client.force_login(administrator)
    assert list(client.get(reverse("accounts:people"), {"q": "OWNER@"}).context["page"]) == [owner]
    change(client, owner, "assessor")
    assert owner.role == "assessor"


@pytest.mark.parametrize(("role", "active"), [("assessor", True), ("administrator", False)])
def test_the_last_administrator_stays(client, administrator, colleague, role, active):
    client.force_login(administrator)
    assert "only administrator" in change(client, administrator, role, active).text
    assert (administrator.role, administrator.is_active) == ("administrator", True)
    change(client, colleague, "administrator")
    assert change(client, administrator, role, active).url == reverse("home")
    assert (administrator.role, administrator.is_active) == (role, active)


def test_a_deactivated_assessor_is_signed_out_and_their_work_goes_back(
    client, assessment, assessor, administrator
):
    client.force_login(assessor)
    services.change_account(assessor, administrator, role="assessor", is_active=False)
    assert signed_in_as(client).is_anonymous
    assert not client.login(username=assessor.email, password="correct horse")
    assert assessment.assessor is None
    assert str(assessment.events.first()) == "Administrator put it back in the queue"


def test_error_pages_say_what_to_do(client, owner, rf):
    client.force_login(owner)
    assert "owner@example.org" in client.get(reverse("accounts:people")).text
    assert "reload the page" in Client(enforce_csrf_checks=True).post(reverse("accounts:sign_in")).text
    assert "try again" in server_error(rf.get("/")).text

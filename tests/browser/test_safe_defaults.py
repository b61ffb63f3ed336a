"""A site whose only setting is its mail server."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import fill, follow, press, submit_request
from tests.mail_server import mail_server
from tests.servers import eventually
from tests.site.serving import serving


@pytest.fixture
def mailbox(tmp_path):
    with mail_server(tmp_path, "smtp+tls") as server:
        yield server


@pytest.fixture
def site(tmp_path, mailbox):
    with serving(
        tmp_path, PERFCLINIC_EMAIL_URL=mailbox.url(), SSL_CERT_FILE=str(mailbox.certificate)
    ) as site:
        yield site


def first_link(mailbox, subject):
    message = eventually(lambda: [each for each in mailbox.messages if subject in each["Subject"]])[0]
    return re.search(r"^http\S+", message.get_content(), re.MULTILINE)[0]


def test_sign_up_to_deletion_and_back(visitor, administrator_page, mailbox, audit):
    owner, assessor = visitor("/accounts/sign-up/"), administrator_page
    fill(owner, {"email": "owner@example.org"})
    audit(owner)
    press(owner, "Send the link")
    expect(owner.get_by_role("heading")).to_have_text("Check your e-mail")
    owner.goto(first_link(mailbox, "Create your account"))
    fill(owner, {"name": "Owner", "password": "correct horse"})
    audit(owner)
    press(owner, "Create account")
    submit_request(owner)
    assessor.goto(first_link(mailbox, "request to pre-assess"))
    press(assessor, "Take this request")

    follow(owner, "Delete this assessment")
    fill(owner, {"name": "LAMMPS"})
    audit(owner)
    press(owner, "Delete the assessment")
    expect(owner.get_by_text("An administrator can bring it back before")).to_be_visible()
    assert assessor.reload().status == 404
    assessor.goto("/")
    expect(assessor.get_by_text("Owner deleted your assessment of LAMMPS")).to_be_visible()
    audit(assessor)
    assessor.goto(first_link(mailbox, "assessment deleted"))
    audit(assessor)
    press(assessor, "Bring back LAMMPS")
    owner.goto(first_link(mailbox, "brought back"))
    expect(owner.get_by_role("heading", level=1)).to_contain_text("LAMMPS")

    owner.goto("/histories/add/")
    large = {"name": "runs.csv", "mimeType": "text/csv", "buffer": bytes(8 * 10**6)}
    owner.locator("[type=file]").first.set_input_files(large)
    owner.context.clear_cookies()
    owner.locator("main button.primary").click()
    expect(owner.get_by_role("alert")).to_contain_text("You are not signed in")
    audit(owner)

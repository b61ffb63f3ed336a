"""Sending, through a real SMTP server on loopback."""

import email.policy
import runpy
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.urls import reverse
from django.utils import timezone

from assessments.casework.deleting.services import delete_assessment
from assessments.casework.services import add_comment
from assessments.common import limits
from assessments.common.notices import mail
from assessments.models import Allowance, Job, Notice
from assessments.operations.tidying import tidy
from benchmarks.servers import free_port
from perfclinic_site import settings as site_settings
from tests.jobs import run_due_jobs
from tests.mail_server import PASSWORD, mail_server


class Server:
    def __init__(self, port):
        self.controller, self.is_up = Controller(self, "127.0.0.1", port, server_hostname="localhost"), False
        self.to_recipient = self.to_data = "250 OK"
        self.seen = []

    def start(self):
        self.controller.start()
        self.is_up = True

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if self.to_recipient.startswith("250"):
            envelope.rcpt_tos.append(address)
        return self.to_recipient

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.seen.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        )
        return self.to_data


@pytest.fixture
def server(db, settings):
    """Not yet started."""
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = "127.0.0.1", free_port(), 10
    yield (server := Server(settings.EMAIL_PORT))
    if server.is_up:
        server.controller.stop()


def run_without_pause():
    Job.objects.update(due_at=timezone.now() - timedelta(minutes=1))
    run_due_jobs()


def test_a_page_works_while_the_server_is_down_and_its_mail_follows(client, assessment, owner, server):
    client.force_login(owner)
    page = client.post(reverse("casework:comments", args=[assessment.pk]), {"text": "Ready?"}, follow=True)
    assert "Ready?" in page.text
    assert Job.objects.get().attempts == 0
    for _ in range(5):
        run_without_pause()
    job = Job.objects.get()
    assert (job.state, job.error) == ("waiting", "The mail server cannot be used: Connection refused.")

    server.start()
    run_without_pause()
    run_without_pause()
    ((recipients, message),) = server.seen
    assert recipients == ["assessor@example.org"]
    assert message["Auto-Submitted"] == "auto-generated"
    assert "> Ready?" in message.get_content()
    assert not Notice.objects.exists()


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Strömung 流体", "Strömung 流体"),
        ("Flow\r\nBcc: outsider@example.org", "Flow Bcc: outsider@example.org"),
        ("=?utf-8?q?Other?=", "= ?utf-8?q?Other?="),
        ("x" * 200, "x" * 79 + "…"),
    ],
)
def test_what_people_type_stays_text(name, shown, assessment, owner, server):
    server.start()
    assessment.request["name"] = name
    assessment.save()
    add_comment(assessment, owner, "<b>½</b> {{ site }}\r\n.\r\n\x1b[2JRead and reply:\n" + "é" * 2000)
    run_due_jobs()
    ((recipients, message),) = server.seen
    assert (recipients, message["Bcc"]) == (["assessor@example.org"], None)
    assert message["Subject"].strip() == f"[Perfclinic] {shown}: new comment"
    assert message.get_content_type() == "text/plain"
    quoted = ["> <b>½</b> {{ site }}", "> .", "> [2JRead and reply:", "> " + "é" * 2000]
    assert message.get_content().splitlines()[2:6] == quoted


@pytest.mark.parametrize("stage", ["to_recipient", "to_data"])
@pytest.mark.parametrize(("reply", "state"), [("451 Try later", "waiting"), ("550 No such box", "failed")])
def test_only_a_final_refusal_ends_the_attempts(stage, reply, state, server):
    server.start()
    setattr(server, stage, reply)
    mail.send("owner@example.org", "Hello", "Text")
    run_due_jobs()
    job = Job.objects.get()
    assert job.state == state
    assert job.error == f"The mail server did not take the e-mail to owner@example.org: {reply}."


def test_each_attempt_bears_the_same_message_id(server):
    server.start()
    mail.send("owner@example.org", "Hello", "Text")
    expected = f"<{Notice.objects.get().pk}@clinic.example.org>"
    for server.to_data in ("451 Try later", "250 OK"):
        run_without_pause()
    assert [message["Message-ID"] for _, message in server.seen] == [expected, expected]


def test_unsent_text_is_kept_for_a_week(db):
    for days in (6, 8):
        mail.send("owner@example.org", f"{days} days", "A secret link")
        Notice.objects.filter(subject=f"{days} days").update(written_at=timezone.now() - timedelta(days))
    tidy()
    assert Notice.objects.get(pk=Job.objects.get().target).subject == "6 days"
    assert Notice.objects.count() == 1


def test_without_a_server_the_console_shows_whole_links(db, settings, capfd):
    settings.EMAIL_BACKEND = "assessments.common.notices.console.Console"
    link = "https://clinic.example.org/" + "a=" * 600
    mail.send("owner@example.org", "Strömung", f"Open\n{link}\n")
    run_due_jobs()
    printed = capfd.readouterr().out
    assert "E-mail to owner@example.org" in printed
    assert f"Subject: Strömung\n\nOpen\n{link}\n" in printed


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtps"])
def test_mail_goes_over_tls_with_a_password_and_only_to_a_trusted_server(
    scheme, db, settings, tmp_path, monkeypatch
):
    def attempt(url):
        monkeypatch.setenv("PERFCLINIC_EMAIL_URL", url)
        for name, value in runpy.run_path(site_settings.__file__).items():
            if name.startswith("EMAIL_"):
                setattr(settings, name, value)
        run_without_pause()
        return Job.objects.get().error

    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    mail.send("owner@example.org", "Hello", "Text")
    with mail_server(tmp_path, scheme) as server:
        assert "certificate verify failed" in attempt(server.url())
        assert server.passwords_heard == []
        monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
        refusal = attempt(server.url("hunter2"))
        assert "535" in refusal
        assert "hunter2" not in refusal
        assert attempt(server.url()) == ""
    assert server.passwords_heard[-1] == PASSWORD
    assert [(each["To"], each["Subject"]) for each in server.messages] == [("owner@example.org", "Hello")]


def test_a_flood_makes_twenty_e_mails_and_a_note_and_keeps_no_other_news_away(assessment, owner, mailoutbox):
    def flood(count):
        for _ in range(count):
            mail.send("assessor@example.org", "Flow: new comment", "Text", about=assessment)
        while Notice.objects.exists():
            run_due_jobs()

    flood(30)
    mail.send("assessor@example.org", "Flow: request resubmitted", "Text", about=assessment)
    run_due_jobs()
    assert [message.subject for message in mailoutbox] == [
        *["Flow: new comment"] * 20,
        "[Perfclinic] Some e-mail is left out",
        "Flow: request resubmitted",
    ]
    assert assessment.get_absolute_url() in mailoutbox[20].body
    Allowance.objects.update(ends_at=timezone.now())
    flood(1)
    assert len(mailoutbox) == 23


def test_a_full_hour_of_e_mail_does_not_hide_a_deletion(assessment, owner, mailoutbox, monkeypatch):
    monkeypatch.setattr(limits, "MAILS", limits.MAILS._replace(most=1))
    for subject in ("First", "Second", "Third"):
        mail.send("assessor@example.org", subject, "Text", about=assessment)
        run_due_jobs()
    delete_assessment(assessment, owner)
    run_due_jobs()
    assert [message.subject.removeprefix("[Perfclinic] ") for message in mailoutbox] == [
        "First",
        "Some e-mail is left out",
        "Flow: assessment deleted",
    ]


def test_attempts_that_fail_use_none_of_the_limit(assessment, server, monkeypatch):
    monkeypatch.setattr(limits, "LIKE_MAILS", limits.LIKE_MAILS._replace(most=1))
    mail.send("assessor@example.org", "Hello", "Text", about=assessment)
    run_without_pause()
    server.start()
    run_without_pause()
    assert [message["Subject"] for _, message in server.seen] == ["Hello"]

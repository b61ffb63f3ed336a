"""The content security policy is on every answer, and the pages keep to it."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from tests.assessments.routes import arguments, routes  # noqa: F401

POLICY = {
    "default-src 'self'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
}
INLINE = re.compile(r"<style|<script(?![^>]* src=)|<\w[^<>]*\s(style|on[a-z]+|hx-on[\w:-]*)=|javascript:")


def policy(response):
    return set(response["Content-Security-Policy"].split("; "))


def test_pages_and_error_pages_carry_the_policy(client, db, monkeypatch):
    answers = [
        client.get(reverse("home")),
        client.get(reverse("accounts:profile")),
        Client(enforce_csrf_checks=True).post(reverse("accounts:sign_in")),
        client.get("/no/such/page/"),
        client.get(reverse("accounts:sign_out")),
    ]
    monkeypatch.setattr("assessments.common.limits.network", lambda request: 1 / 0)
    answers.append(Client(raise_request_exception=False).get(reverse("accounts:sign_up")))
    assert [answer.status_code for answer in answers] == [200, 302, 403, 404, 405, 500]
    assert [policy(answer) for answer in answers] == [POLICY] * 6


def test_reports_are_sandboxed_and_other_files_are_never_shown(client, assessor, arguments):  # noqa: F811
    client.force_login(assessor)

    def get(name, **chosen):
        response = client.get(reverse(name, kwargs={key: (arguments | chosen)[key] for key in needs[name]}))
        assert (response.status_code, response["X-Content-Type-Options"]) == (200, "nosniff")
        return response

    needs = dict(routes())
    for report in (get("reporting:download", extension="html"), get("reporting:preview")):
        assert {"sandbox", "default-src 'none'"} <= policy(report)
        assert "script-src" not in report["Content-Security-Policy"]
    for name in ("reporting:download", "reporting:markdown", "evidence:download"):
        assert (download := get(name))["Content-Disposition"].startswith("attachment")
        assert policy(download) == POLICY


@pytest.mark.parametrize("markup", ["<p style='x'>", "<a\n onclick=x>", "<script>x</script>", "<style>"])
def test_the_search_for_inline_code_finds_it(markup):
    assert INLINE.search(markup)


def test_no_template_of_the_site_has_inline_code(settings):
    (folder,) = settings.TEMPLATES[0]["DIRS"]
    pages = set(folder.rglob("*.html")) - set(folder.glob("reports/**/*.html"))  # Those have their sandbox.
    assert len(pages) > 100
    assert [page.name for page in pages if INLINE.search(page.read_text())] == []

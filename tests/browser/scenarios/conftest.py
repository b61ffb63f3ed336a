"""Here the site runs on the test's own database, so that services can set the scene and make the PDFs."""

from types import SimpleNamespace

import pytest
from django.db import connections
from django.test import Client

from assessments.issuing.reports import making
from reports import side_by_side


@pytest.fixture
def site(live_server, transactional_db, browser, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop in this thread.
    settings.MEDIA_ROOT, settings.SITE_URL = tmp_path, live_server.url
    # Layout takes seconds, and other browser tests read real PDFs.
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: b"%PDF")
    monkeypatch.setattr(side_by_side, "typeset", str.encode)
    yield SimpleNamespace(address=live_server.url)
    connections.close_all()  # Those of the event loop, which nothing else would close.


@pytest.fixture
def page_of(site, visitor, settings):
    def signed_in(user, path):
        client, name = Client(), settings.SESSION_COOKIE_NAME
        client.force_login(user)
        page = visitor("about:blank")
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": site.address}])
        page.goto(path)
        return page

    return signed_in

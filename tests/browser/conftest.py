import os
import re
import shutil
from itertools import count
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from tests.servers import eventually, program
from tests.site.serving import serving

OFFLINE = ["background-networking", "component-update", "sync", "quic"]
WIDE, NARROW = {"width": 1280, "height": 900}, {"width": 390, "height": 800}
# Filtered in the page, because sending axe's whole answer takes as long as finding it.
SERIOUS_VIOLATIONS = """axe.run({resultTypes: ["violations"]}).then(found => found.violations
    .filter(each => ["serious", "critical"].includes(each.impact))
    .map(each => [each.id, each.nodes[0].html]))"""

expect.set_options(timeout=30_000)  # Other tests keep the cores busy.


@pytest.fixture
def browser():
    chromium = shutil.which("chromium-headless-shell") or program("chromium")  # The first is quicker.
    with sync_playwright() as playwright:
        arguments = ["--no-first-run", *(f"--disable-{name}" for name in OFFLINE)]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def site(tmp_path):
    """A real `perfclinic serve` with an empty data folder."""
    with serving(tmp_path) as site:
        yield site


@pytest.fixture
def visitor(browser, site):
    """Opens a page with cookies of its own. Script errors, blocked content and other hosts fail the test."""
    faults = []

    def open_page(path="/"):
        page = browser.new_context(base_url=site.address, viewport=WIDE).new_page()
        page.set_default_timeout(45_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda r: r.url.startswith((site.address, "data:")) or faults.append(r.url))
        page.goto(path)
        return page

    yield open_page
    assert not faults


@pytest.fixture
def administrator_page(site, visitor):
    """The first administrator, who has followed the printed link and declined the examples."""
    page = visitor(eventually(lambda: re.search(r"/accounts/first/\S+", site.log.read_text()))[0])
    page.get_by_label("Name").fill("Assessor")
    page.get_by_label("E-mail address").fill("assessor@example.org")
    page.get_by_label("Password").fill("correct horse")
    page.get_by_label("Add the worked examples").uncheck()
    page.get_by_role("button", name="Become the administrator").click()
    return page


@pytest.fixture
def audit(request):
    """Checks a page with axe and at a phone's width. Set SCREENSHOTS to a folder to keep pictures."""
    numbers, folder = count(1), os.environ.get("SCREENSHOTS")

    def check(page):
        page.wait_for_load_state()
        page.evaluate(AXE_SCRIPT)
        assert not page.evaluate(SERIOUS_VIOLATIONS)
        name = f"{request.node.name[5:25]}-{next(numbers):02}"
        for size in (NARROW, WIDE):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url
            if folder:
                page.screenshot(path=Path(folder, f"{name}-{size['width']}.png"), full_page=True)

    return check

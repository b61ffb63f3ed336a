"""The short way: from a new site to the PDF of a dropped folder."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.steps import downloaded_report, drop, follow, press, says

CELLS = Path(__file__).parents[1] / "recorded" / "cells"
COUNTING = (
    "for (const type of ['click', 'drop']) addEventListener(type, () => console.debug('clicked'), true)"
)


def test_a_dropped_folder_is_a_pdf_within_five_clicks(administrator_page, audit, tmp_path):
    page, clicks = administrator_page, []
    page.on("console", lambda line: line.text == "clicked" and clicks.append(line))
    page.add_init_script(COUNTING)
    says(page, "Assess your own code")
    page.reload()
    audit(page)
    folder = shutil.copytree(CELLS, tmp_path / "results")
    # An archive is read by a job, for which the results wait.
    shutil.make_archive(str(folder / "profiles"), "zip", CELLS, "profile-cores-2.jsonl")
    (folder / "profile-cores-2.jsonl").unlink()

    drop(page, [folder])
    page.wait_for_url("**/results/")
    expect(page.get_by_role("heading", level=1)).to_have_text("app")  # Its program.
    audit(page)
    follow(page, "Get the PDF")
    says(page, "The request lacks")
    audit(page)
    press(page, "Issue version 1")
    first, *_ = downloaded_report(page)
    assert "app" in first.split()
    assert len(clicks) == 4  # The drop counts as one.

    follow(page, "Request")
    says(page, "From measure.jsonl")
    page.get_by_text("Studies").press("Enter")
    expect(page.get_by_role("link", name="Comparisons")).to_be_visible()
    audit(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Comparisons")).to_be_hidden()

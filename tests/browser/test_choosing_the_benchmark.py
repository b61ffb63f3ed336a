"""A folder as people keep it: two inputs, a weak sweep and another program's log."""

import re

from playwright.sync_api import expect

from tests.browser.steps import (
    downloaded_report,
    follow,
    issue_report,
    open_evidence,
    press,
)
from tests.browser.test_dropping_tool_output import drop
from tests.perfclinic.selection.evidence import GOOD, POOR, io_log, sweep, table

FILES = {
    **sweep("large/", "./heat large.in", GOOD),
    **sweep("small/", "./heat small.in", POOR),
    "weak_scaling.csv": table({1: 300, 2: 303, 8: 320}),
    "solver-io.txt": io_log("./solver", 30),
}


def test_choosing_the_benchmark(administrator_page, audit, tmp_path):
    for name, text in FILES.items():
        (path := tmp_path / "runs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    page = administrator_page
    open_evidence(page)
    drop(page, [tmp_path / "runs"])
    expect(page.get_by_role("heading", name="Intra-node: Which workload is the benchmark?")).to_be_visible(
        timeout=45_000
    )
    audit(page)
    follow(page, "Results")
    audit(page)
    page.locator("#intra_node").get_by_role("button", name="small.in").click()
    expect(page.locator("#intra_node .panel")).to_contain_text("0.250")

    follow(page, "Evidence")
    page.get_by_role("button", name=re.compile("Use as the benchmark.*large.in")).click()
    expect(page.get_by_role("list", name="Scores so far")).to_contain_text("1.000")
    page.get_by_text("Join or separate runs").click()
    audit(page)
    press(page, "Yes: it is the same")
    expect(page.get_by_role("list", name="Scores so far")).to_contain_text("0.700")

    issue_report(page)
    assert "Left out: heat small.in" in " ".join(downloaded_report(page))

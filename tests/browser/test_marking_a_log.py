"""A folder of an unknown program's logs is scored once one of them is marked."""

from playwright.sync_api import expect

from tests.browser.steps import drop, follow, open_evidence, press
from tests.own_logs import TIMES, log


def test_marking_a_log(administrator_page, audit, tmp_path):
    (folder := tmp_path / "heat").mkdir()
    for job, (ranks, seconds) in enumerate(TIMES.items(), start=701):
        (folder / f"job-{job}.out").write_text(log(ranks, seconds))
    (folder / "job-705.out").write_text(log(4, 1).partition("Total")[0])
    page = administrator_page
    open_evidence(page)
    drop(page, [folder])
    expect(page.get_by_role("heading", name="Are these a program’s own logs?")).to_be_visible()
    audit(page)

    follow(page, "Mark heat/job-702.out")
    page.get_by_role("radio", name="21.00 in line 7").check()
    press(page, "Time")
    expect(page.get_by_role("row", name="job-703.out")).to_contain_text("14 s")
    page.get_by_role("radio", name="8 in line 2").check()
    press(page, "Ranks")
    expect(page.get_by_role("row", name="job-704.out")).to_contain_text("32")
    expect(page.get_by_role("row", name="job-705.out")).to_contain_text("no line has its time")
    page.get_by_text("The recipe’s patterns and settings").click()
    audit(page)
    press(page, "Save the recipe")

    # By hand: 16 of 32 cores hold 60%.
    tiles = page.get_by_role("list", name="Scores so far").get_by_role("listitem")
    expect(tiles.filter(has_text="Intra-node")).to_contain_text("0.500")
    follow(page, "Results")
    page.locator("#intra_node").get_by_role("link", name="14 s", exact=True).first.click()
    expect(page.locator(":target")).to_contain_text("Total wall time: 14.00 s")

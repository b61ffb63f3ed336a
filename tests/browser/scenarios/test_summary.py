from pathlib import Path

from playwright.sync_api import expect

from assessments.examples.importing import import_folder
from assessments.issuing.reports import services
from assessments.models import Membership
from assessments.scoring.case import result_of
from tests.jobs import run_due_jobs


def test_the_assessor_edits_the_summary_and_the_owner_reads_it_on_the_web(page_of, assessor, owner, audit):
    assessment = import_folder(Path(__file__).parents[2] / "recorded" / "relax", assessor)
    assessment.memberships.create(user=owner, role=Membership.Role.OWNER)
    page = page_of(assessor, f"/assessments/{assessment.pk}/results/")
    expect(page.get_by_role("heading", name="1. Too much serial work")).to_be_visible()
    audit(page)
    page.get_by_role("link", name="Edit the answers and recommendations").click()
    page.get_by_label("What to do").fill("Build with OpenMP switched on for fill.")
    page.get_by_label("A recommendation of your own").fill("Then try a larger table.")
    audit(page)
    page.get_by_role("button", name="Save the changes").click()
    expect(page.get_by_text("Your changes are saved.")).to_be_visible()

    assessment.refresh_from_db()
    services.issue_report(
        assessment, assessor, version=1, confirmed=services.fingerprint(result_of(assessment))
    )
    run_due_jobs()
    page = page_of(owner, f"/assessments/{assessment.pk}/reports/")
    page.get_by_role("link", name="Read it here").click()
    summary = page.get_by_role("region", name="Summary")
    expect(summary).to_contain_text("switched on for fill. (the assessor’s words: Assessor)")
    audit(page)
    page.locator("#recommendation-1").get_by_role("link", name="1.7×").click()
    expect(page.locator("tr:target")).to_contain_text("profile-cores-2.jsonl")
    page.locator("#flame").get_by_role("link", name="fill").first.click()
    expect(page.get_by_role("link", name="The whole graph")).to_be_visible()

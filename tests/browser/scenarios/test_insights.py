from playwright.sync_api import expect

from assessments.scoring.case import Case
from tests.folders import assess_files, node, table
from tests.perfclinic.scoring.test_insights import PROFILES, STRONG


def test_what_the_evidence_shows_fits_a_phone(page_of, assessment, assessor, audit, monkeypatch):
    times = table("cores,time", (1, 900), (2, 460), (4, 455))
    files = PROFILES | {"assessment.toml": node(4) + STRONG, "runs.csv": times}
    monkeypatch.setattr(Case, "result", assess_files(files))
    page = page_of(assessor, f"/assessments/{assessment.pk}/results/")
    shown = page.get_by_role("region", name="Where the time goes")
    expect(page.get_by_role("main")).to_contain_text("A plateau from 2 to 4 cores")
    expect(shown.get_by_role("row", name="Load balance").get_by_role("link")).to_have_text(["100%", "62.5%"])
    expect(page.get_by_text("Region in the table of efficiencies").first).to_be_visible()
    audit(page)

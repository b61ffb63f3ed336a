"""One assessment from invitation to PDF, on the figures of SHAREing's published LAMMPS assessment."""

import re

from playwright.sync_api import expect

from tests.browser.steps import accept, downloaded_report, fill, follow, issue_report, press, submit_request
from tests.cases import CASES

FIGURES = {
    "core.peak": "8808.70 MFLOP/s",
    "core.observed": "1652.9897 MFLOP/s",
    "intra_node.serial_time": "170.296 s",
    "gpu.occupancy": "30 %",
    "io.read_fraction": "0",
    "io.write_fraction": "0.1 %",
}
# By hand: 1652.9897 / 8808.70; 27 / 128; as typed; 1 - 0.001.
VERDICTS = [
    ("Core", "0.188", "Serious flaw"),
    ("Intra-node", "0.211", "Serious flaw"),
    ("GPU", "0.300", "Serious flaw"),
    ("I/O", "0.999", "Good"),
]


def test_request_to_report(visitor, administrator_page, audit):
    owner, assessor = visitor(), administrator_page
    audit(owner)
    owner.goto("/accounts/sign-up/")
    expect(owner.get_by_role("heading")).to_have_text("Accounts are by invitation")
    assessor.goto("/accounts/people/invitations/")
    fill(assessor, {"email": "owner@example.org"})
    press(assessor, "Invite")
    owner.goto(assessor.locator("pre").inner_text())
    fill(owner, {"name": "Owner", "password": "correct horse"})
    audit(owner)
    press(owner, "Create account")
    submit_request(owner, audit)
    audit(owner)

    assessor.goto("/assessments/")
    audit(assessor)
    follow(assessor, "LAMMPS")
    press(assessor, "Take this request")
    audit(assessor)
    overview = assessor.url
    assessor.goto(overview + "pre-assessment/machine/")
    fill(assessor, {"name": "Hamilton", "cores_per_node": "128", "memory_per_node": "256 GB"})
    audit(assessor)
    assessor.locator("main button.primary").click()
    accept(assessor, audit)

    follow(assessor, "Evidence")
    audit(assessor)
    assessor.locator('[name="uploads"]').set_input_files(CASES / "lammps" / "strong-scaling.csv")
    press(assessor, "Upload")
    assessor.wait_for_url("**/columns/")
    audit(assessor)
    assessor.goto(overview + "evidence/figures/")
    fill(assessor, FIGURES)
    press(assessor, "Save the figures")
    audit(assessor)

    follow(assessor, "Results")
    audit(assessor)
    follow(assessor, "8.52 s")
    expect(assessor.locator(":target")).to_contain_text("27,8.52")
    audit(assessor)

    follow(assessor, "Results")
    follow(assessor, "Walks")
    audit(assessor)
    assessor.get_by_role("link", name=re.compile("Start the walk ?: Intra-node")).click()
    audit(assessor)
    for _ in ("T1", "T2", "T3"):
        press(assessor, "Yes")
    audit(assessor)
    issue_report(assessor, audit)

    follow(owner, "Reports")
    first, *rest = downloaded_report(owner)
    audit(owner)
    for title, score, verdict in VERDICTS:
        assert re.search(rf"{title} [^?]+\? {score}\W+{verdict}", first)
    assert "Workers wait for each other" in first
    assert "170 s ÷ (27 × 8.52 s)" in " ".join(rest)

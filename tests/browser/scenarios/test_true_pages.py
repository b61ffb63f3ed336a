"""What a page says of files, verdicts and reports is so."""

import re

from django.core.files.base import ContentFile
from django.urls import reverse
from playwright.sync_api import expect

from assessments.casework.intake.services import reassess, save_answers
from assessments.casework.intake.steps import NEEDED
from assessments.evidence.services import add_files
from assessments.issuing.gallery.services import publish
from assessments.machines import services as machines
from assessments.models import Stage
from assessments.results.services import override_verdict
from assessments.scoring.case import result_of
from perfclinic.model.verdicts import Verdict
from tests.assessments.evidence_pages import TIMES, url
from tests.assessments.test_reassessing import address, observe
from tests.assessments.test_walks_follow_evidence import add_version
from tests.assessments.transfer.contents import exported, issue, unzipped, zipped
from tests.browser.steps import choose, fill, follow, press, says
from tests.cases import SAMPLES
from tests.jobs import run_due_jobs

CORE = b'[core]\npeak = "8 GFLOP/s"\nobserved = "2 GFLOP/s"\n'  # 2 / 8 = 0.250


def set_aside(page, name, reason):
    follow(page, f"Set aside {name}")
    fill(page, {"reason": reason})
    press(page, "Set the file aside")


def row_of(page, name):
    return page.locator(".files > li", has=page.get_by_role("link", name=name, exact=True))


def test_files_that_are_set_aside_never_count(page_of, assessment, assessor, colleague, audit):
    members = {"assessment.toml": CORE, "times.csv": TIMES, "noisy.csv": TIMES + b"16,90\n"}
    add_files(assessment, assessor, [ContentFile(zipped(members), "runs.zip")])
    run_due_jobs()
    page = page_of(assessor, url("evidence:list", assessment))
    scores = page.get_by_role("list", name="Scores so far")
    expect(scores).to_contain_text("0.250")
    set_aside(page, "runs.zip/noisy.csv", "A busy node")
    set_aside(page, "runs.zip", "Another code")
    expect(scores.get_by_role("listitem").filter(has_text="Core")).to_contain_text("Not assessed")
    choose(page.get_by_label("Files", exact=True), {"copy.csv": TIMES})
    press(page, "Upload")
    says(page, "which is set aside, so it does not count")
    press(page, "Restore runs.zip")
    expect(scores).to_contain_text("0.250")
    expect(row_of(page, "runs.zip/noisy.csv")).to_contain_text("A busy node")
    expect(row_of(page, "runs.zip/times.csv")).not_to_contain_text("Another code")

    add_files(assessment, assessor, [ContentFile(b"cores,time (s)\n1,9\n2,8\n", "old.csv")])
    page.reload()
    set_aside(page, "old.csv", "Before the fix")
    says(page, "Before the fix")
    assessment.refresh_from_db()
    edited = unzipped(exported(assessment)) | {"old.csv": b"cores,time (s)\n1,9\n2,7\n"}
    page = page_of(colleague, reverse("transfer:import"))
    choose(page.get_by_label("Zip file"), {"cut.zip": zipped(edited)[:100]})
    press(page, "Import")
    expect(page.get_by_role("checkbox", name="cut.zip")).to_be_checked()
    audit(page)
    choose(page.get_by_label("Zip file"), {"edited.zip": zipped(edited)})
    press(page, "Import")
    follow(page, "Evidence")
    expect(row_of(page, "old.csv")).to_contain_text("Before the fix")


def test_a_sum_leads_to_each_of_its_lines(page_of, assessment, assessor):
    log = (SAMPLES / "darshan-text" / "solver.txt").read_text()
    summed = [
        line.split("\t")[4] for line in log.splitlines() if re.search("(MPIIO|STDIO)_F_WRITE_TIME", line)
    ]
    add_files(assessment, assessor, [ContentFile(log.encode(), "darshan.txt")])
    run_due_jobs()
    page = page_of(assessor, url("evidence:list", assessment))
    follow(page, "darshan.txt")
    page.get_by_role("row", name="Write time per rank").first.get_by_role("link").click()
    expect(page.locator(":target")).to_contain_text("F_WRITE_TIME")
    expect(page.locator(":target mark")).to_be_in_viewport()
    expect(page.locator(".cells code")).to_have_text(summed)


def is_marked(page):
    """Every "Good" on the page, apart from the method's thresholds."""
    verdicts = page.locator(".verdict.good:not(#method *)")
    expect(verdicts.first).to_be_visible()
    expect(page.locator(".verdict.good + .overridden")).to_have_count(verdicts.count())


def test_a_reassessment_leaves_the_issued_one_alone(page_of, assessment, owner, assessor, audit):
    assessment.request |= dict.fromkeys(set(NEEDED) - set(assessment.request), "Given")
    porting = {"runtime": "100 s", "operations": "1 TFLOP", "bytes_moved": "2 TB", "cores": "128"}
    assessment.figures = {"porting": porting, "core": {"peak": "10 GFLOP/s", "observed": "1 GFLOP/s"}}
    assessment.save()
    first = issue(assessment, assessor)
    run_due_jobs()
    machines.add_preset(machines.register(assessor, {"name": "Big"})[0], assessor, "NVIDIA H100 SXM")
    add_version("core", 50)
    page = page_of(assessor, url("reporting:list", assessment))
    says(page, "Version 1 holds the current result")
    expect(page.get_by_text("The result has changed")).to_be_hidden()

    later = reassess(assessment, owner)
    save_answers(later, owner, {"name": "Surge", "revision": "v2"})
    owners = page_of(owner, url("intake:request", later))
    press(owners, "Submit the request")
    expect(owners.get_by_role("heading", level=1)).to_have_text("Surge")
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Flow")

    later.refresh_from_db()
    later.stage = Stage.ACCEPTED
    later.memberships.get_or_create(user=assessor, role="assessor")
    observe(later, 2)
    override_verdict(later, assessor, result_of(later).rubrics["core"], Verdict.GOOD, "Bound by memory")
    tabs = [url(tab, later) for tab in ("evidence:list", "casework:tasks", "walks:topics")]
    for path in (*tabs, reverse("casework:queue"), "/"):
        page.goto(path)
        is_marked(page)
    issue(later, assessor)
    owners.goto(reverse("codes:code", args=[later.code_id]))
    is_marked(owners)
    says(owners, "As Flow")
    audit(owners)

    owners.get_by_role("link", name="Side by side").click()
    says(owners, "from serious flaw (0.100) to good (0.200, overridden)")
    page.goto(address("codes:compare", later, first, later))
    for each in (owners, page):
        press(each, "Make a PDF")
        says(each, "Making the PDF")
        run_due_jobs()
    for each in (owners, page):
        each.reload()
        with each.expect_download() as download:
            follow(each, "Download PDF")
        assert b"+0.100" in download.value.path().read_bytes()  # From 1 of 10 to 2 of 10.
    audit(owners)


def test_withdrawing_says_what_becomes_of_earlier_versions(page_of, assessment, owner, assessor, audit):
    observe(assessment, 3)
    for version in (1, 2, 3):
        report = issue(assessment, assessor, version)
        run_due_jobs()
        report.refresh_from_db()
        publish(report, owner)
    page = page_of(owner, url("reporting:list", assessment))
    page.get_by_text("Withdraw version 3").click()
    says(page, "Otherwise the gallery lists version 2 again")
    audit(page)
    page.get_by_role("checkbox", name="Withdraw the earlier").uncheck()
    press(page, "Withdraw it")
    says(page, "Version 2 is still public")
    page.get_by_text("Withdraw version 2").click()
    press(page, "Withdraw it")
    says(page, "Version 1 is no longer public")
    page.goto("/gallery/")
    says(page, "No report has been published")

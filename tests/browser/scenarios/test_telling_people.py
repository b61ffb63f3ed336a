"""Nobody is left to find out for themselves."""

import re
from zipfile import ZipFile

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from assessments.casework import services as casework
from assessments.casework.intake import services as intake
from assessments.evidence.services import add_files
from assessments.models import Stage
from tests.assessments.evidence_pages import url
from tests.assessments.sharing.test_notices import REQUEST
from tests.browser.steps import fill, follow, press, says
from tests.jobs import run_due_jobs


def test_notices_lead_to_what_changed(page_of, owner, assessor, administrator, mailoutbox, audit):
    def link_sent(user, words):
        run_due_jobs()
        (body,) = (each.body for each in mailoutbox if each.to == [user.email] and words in each.body)
        return re.search(r"^http\S+", body, re.MULTILINE)[0]

    assessment = intake.start_request(owner, REQUEST)
    intake.submit(assessment, owner)
    administrators = page_of(administrator, assessment.get_absolute_url())
    administrators.get_by_text("Change the assessor").click()
    administrators.locator('[name="assessor"]').select_option(str(assessor.pk))
    press(administrators, "Assign")
    says(administrators, "Assessor is the assessor")
    assessors = page_of(assessor, link_sent(assessor, "has made you the assessor"))
    says(assessors, "Next:")

    assessment.refresh_from_db()
    casework.conclude(assessment, assessor, Stage.RETURNED, "It does not build.")
    intake.save_answers(assessment, owner, {"build_instructions": "module load gcc\nmake"})
    owners = page_of(owner, url("intake:request", assessment))
    owners.get_by_role("button", name=re.compile("ubmit")).click()
    says(owners, "Assessor is working on it")
    assessors.goto(link_sent(assessor, "resubmitted"))
    changes = assessors.locator("section", has_text="Changed since it was returned")
    expect(changes.get_by_role("cell")).to_have_text(["make", "module load gcc make"])
    audit(assessors)

    assessment.refresh_from_db()
    casework.conclude(assessment, assessor, Stage.ACCEPTED)
    assessors.reload()
    press(assessors, "Assess a new revision")
    says(assessors, "The owner has a draft")
    draft = assessment.code.assessments.get(stage=Stage.DRAFT)
    owners.goto(link_sent(owner, str(draft.pk)))
    says(owners, "Enter the new tag or commit")

    administrators.goto("/accounts/people/")
    follow(administrators, "Change Assessor")
    administrators.locator('[name="is_active"]').uncheck()
    press(administrators, "Save")
    says(administrators, "Deactivated")
    owners.goto(link_sent(owner, "no longer assesses"))
    says(owners, "waiting for an assessor")

    follow(administrators, "Change Assessor")
    administrators.locator('[name="is_active"]').check()
    press(administrators, "Save")
    expect(administrators.get_by_role("heading", level=1)).to_have_text("People")
    assessors.reload()  # The old sign-in stays ended.
    expect(assessors.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_the_kit_runs_what_was_typed_or_says_why_not(page_of, assessment, assessor, audit):
    name = "kit-1/results/intra-node/nodes-1_ranks-{}_threads-1_size-1_repeat-1.txt"
    for ranks, seconds in {1: 100, 4: 26}.items():
        timing = f"real {seconds}.00\nuser 0.01\nsys 0.01\n".encode()
        add_files(assessment, assessor, [ContentFile(timing, name.format(ranks))])
    page = page_of(assessor, url("kits:kit", assessment))
    page.get_by_text("More choices").click()
    fill(page, {"modules": "module purge; module load gcc/13", "cores": "1,4,7", "nodes": "1,3"})
    page.keyboard.press("Enter")
    expect(page.locator("section", has_text="What it lacks or assumes")).to_contain_text(
        "leaves out 1 and 4: the evidence holds"
    )
    audit(page)
    with page.expect_download() as download:
        press(page, "Download measurement kit")
    with ZipFile(download.value.path()) as kit:
        assert re.findall(r"(?m)^module (\w+)", kit.read("kit-2/environment.sh").decode()) == [
            "purge",
            "load",
        ]
        assert "kit-2/jobs/inter-node-3.sh" in kit.namelist()
        script = kit.read("kit-2/jobs/intra-node.sh").decode()
        assert "timed intra-node 1 7 " in script

"""Walks that outlast a version of their graph, and what the pages say while they are unfinished."""

import re

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from assessments.evidence.services import add_files
from assessments.results.services import override_verdict
from assessments.scoring.case import result_of
from decision_trees.loading import installed_graph
from perfclinic.model.verdicts import Verdict
from tests.assessments.test_reassessing import observe
from tests.assessments.test_walks_follow_evidence import add_version
from tests.assessments.walker import Walker
from tests.browser.steps import fill, follow, press, says
from tests.browser.test_walking import at, type_figure
from tests.ncu_output import profile
from tests.perfclinic.diagnosis.test_gpu import full


def test_new_versions_leave_a_begun_walk_whole(page_of, client, assessment, assessor):
    walker = Walker(client, assessment, "gpu")
    page = page_of(assessor, walker.url("question", "G1"))
    type_figure(page, "gpu_running_share", "40 %")
    title = installed_graph("gpu").root.title
    add_version("gpu", 50, (title, "Reworded?"))
    page.reload()
    expect(page.locator(".question")).to_contain_text(title)
    press(page, "Accept No")
    at(page, "G2")

    client.force_login(assessor)
    walker.answer(G2="no", G4="no")
    add_version("io", 50, ('"D1"', '"Start"'))
    page.goto(walker.url("question", "G5"))
    press(page, "Yes")
    at(page, "Start")
    follow(page, "Back to G5")
    at(page, "G5")


def stands(page, walker, task, state):
    """Ends on the walk's summary."""
    follow(page, "Overview")
    row = page.locator(".tasks li", has_text="Walk a decision graph")
    expect(row.locator(".tag")).to_have_text(task)
    page.goto(walker.url("summary"))
    expect(page.locator(".heading", has_text="GPU walk").locator(".tag")).to_have_text(state)


def test_open_ends_are_named_until_they_are_closed(page_of, client, assessment, assessor, audit):
    walker = Walker(client, assessment, "gpu")
    page = page_of(assessor, walker.url("question", "G1"))
    press(page, "Yes")
    at(page, "G6")
    stands(page, walker, "Started", "In progress")

    kernels = profile(full(4, 95, "pull", waves=None), full(5, 95, "push", waves=0.5))
    add_files(assessment, assessor, [ContentFile(kernels.encode(), "ncu.csv")])
    page.goto(walker.url("question", "G6"))
    press(page, "Accept No")
    stands(page, walker, "Started", "In progress")
    follow(page, "Reports")
    follow(page, "Check and issue version 1")
    says(page, "1 walk is not finished")

    page.goto(walker.url("summary"))
    follow(page, "Go on with G6 for pull")
    press(page, "No")
    stands(page, walker, "Done", "Finished")

    kernels = profile(full(4, 95, "pull", waves=8))
    add_files(assessment, assessor, [ContentFile(kernels.encode(), "pull.csv")])
    assessment.refresh_from_db()
    observe(assessment, 2)
    override_verdict(assessment, assessor, result_of(assessment).rubrics["core"], Verdict.GOOD, "Memory")
    follow(page, "Evidence")
    page.get_by_role("link", name="Type figures").click()
    fill(page, {"core.observed": "3 GFLOP/s"})
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile("Saved|saved")).first).to_be_visible()
    follow(page, "Reports")
    follow(page, "Check and issue version 1")
    says(page, "Look again at 1 answer", "answered No, but the evidence now says Yes")
    says(page, "1 override has lapsed", "the report will say “serious flaw”")
    audit(page)

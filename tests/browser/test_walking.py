"""One diagnosis by every means of answering, from the GPU graph into the I/O graph and into the PDF."""

import re
from pathlib import Path

from playwright.sync_api import expect

from decision_trees.loading import installed_graph
from tests.browser.steps import accept, downloaded_report, fill, follow, issue_report, press, submit_request
from tests.ncu_output import profile
from tests.perfclinic.diagnosis.test_arriving_evidence import LOG
from tests.perfclinic.diagnosis.test_gpu import full, trace

SAMPLES = Path(__file__).parent.parent / "samples"
REASON = "The copies belong to start-up"


def at(page, question):
    expect(page.locator(".question .eyebrow")).to_contain_text(f"Question {question}")


def type_figure(page, name, text):
    page.locator(f'[name="figure-{name}"]').fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved the figures.")).to_be_visible()


def move_the_picture(page):
    canvas, picture = page.locator(".canvas"), page.locator(".canvas svg")
    width, address = picture.bounding_box()["width"], page.url
    press(page, "Zoom in")
    canvas.press("+")
    assert abs(picture.bounding_box()["width"] - width * 1.25**2) < 2
    box, left = canvas.bounding_box(), canvas.evaluate("canvas => canvas.scrollLeft")
    page.mouse.move(box["x"] + 200, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 260, box["y"] + 100, steps=4)
    page.mouse.up()
    assert (canvas.evaluate("canvas => canvas.scrollLeft") < left, page.url) == (True, address)
    press(page, "Fit")
    assert picture.bounding_box()["height"] <= canvas.bounding_box()["height"]


def start_the_gpu_walk(page):
    submit_request(page)
    page.goto("/assessments/")
    follow(page, "LAMMPS")
    press(page, "Take this request")
    accept(page)
    follow(page, "Results")
    follow(page, "Walks")
    page.get_by_role("link", name=re.compile("Start the walk ?: GPU")).click()


def test_walking(administrator_page, audit):
    page = administrator_page
    start_the_gpu_walk(page)
    audit(page)
    type_figure(page, "gpu_running_share", "40 %")
    audit(page)
    move_the_picture(page)
    press(page, "Accept No")

    at(page, "G2")
    type_figure(page, "gpu_exposed_copy_share", "30 %")
    press(page, "No")
    expect(page.get_by_role("alert")).to_contain_text("Give your reason")
    fill(page, {"note": REASON})
    press(page, "No")
    at(page, "G4")
    press(page, "No")
    at(page, "G5")
    press(page, "Yes")

    at(page, "D1")
    page.get_by_text("Upload a tool's output").click()
    page.get_by_label("Files", exact=True).set_input_files(SAMPLES / "darshan" / "solver.darshan")
    press(page, "Upload")
    follow(page, "Load this page again")
    at(page, "D1")
    audit(page)
    page.get_by_role("button", name=re.compile(r"Accept all \d+ suggestions")).click()
    expect(page.get_by_text(re.compile(r"Accepted \d+ suggestions"))).to_be_visible()
    audit(page)

    page.locator('.canvas a:has([data-node="D1"])').click()
    follow(page, "Back to G5")
    at(page, "G5")
    page.locator('.canvas a:has([data-node="G2"])').press("Enter")
    press(page, "Open as a second branch")
    at(page, "G3")
    press(page, "Cannot measure")
    press(page, "Explore both sides")
    expect(page.locator(".finding")).to_contain_text("If this path applies")
    page.emulate_media(color_scheme="dark")
    follow(page, "Review the walk")
    audit(page)
    follow(page, "Topics")
    audit(page)

    issue_report(page)
    report, nodes = " ".join(downloaded_report(page)), installed_graph("gpu").nodes
    assert re.search(r"40%.{0,80}80%", report)
    for words in (REASON, "No (override)", "Cannot measure", "Yes side, as a second branch"):
        assert words in report
    for outcome in ("io/D1", "g-migrate", "g-copy"):
        assert nodes[outcome].title in report
    assert installed_graph("io").root.title in report


def upload(page, *files):
    page.get_by_text("Upload a tool's output").click()
    chosen = [{"name": name, "mimeType": "text/csv", "buffer": text.encode()} for name, text in files]
    page.get_by_label("Files", exact=True).set_input_files(chosen)
    press(page, "Upload")


def test_evidence_that_arrives_after_the_answers(administrator_page, audit):
    page = administrator_page
    start_the_gpu_walk(page)
    for reply in ("Yes", "Yes", "No"):
        press(page, reply)
    at(page, "G12")
    push, pull = (f"void launch<{'Policy, ' * 9}{name}, {'Range, ' * 9}int>(T1)" for name in ("Push", "Pull"))
    upload(page, ("push.csv", profile(full(2, kernel=push, waves=0.25))))
    at(page, "G12")
    expect(page.get_by_text("The evidence says No")).to_be_visible()
    expect(page.get_by_text("answered Yes, but the evidence now says No")).to_be_visible()

    upload(page, ("pull.csv", profile(full(1, kernel=pull, waves=0.01))))
    expect(page.get_by_role("navigation", name="Kernels").get_by_role("link")).to_contain_text(
        ["Push", "Pull"]
    )
    expect(page.get_by_role("navigation", name="Kernels")).not_to_contain_text("100%")
    audit(page)
    page.get_by_role("button", name=re.compile("They are about .*Push")).click()
    at(page, "G6")
    expect(page.get_by_text("The evidence now contradicts this answer.")).to_be_visible()
    upload(
        page, ("nsys.csv", trace((push.replace("T1", "float *"), 0, 6), (pull.replace("T1", "int"), 6, 2)))
    )
    expect(page.get_by_role("navigation", name="Kernels").get_by_role("link")).to_contain_text(["75%", "25%"])
    expect(page.get_by_text("The evidence now contradicts this answer.")).to_be_visible()
    page.get_by_role("link", name="GPU: An underused GPU").click()
    expect(page.locator(".heading .tag", has_text="Answers in doubt")).to_be_visible()
    audit(page)

    follow(page, "Topics")
    page.get_by_role("link", name=re.compile("Start the walk ?: I.O")).click()
    press(page, "Yes")
    page.locator('[name="figure-meta_share_of_io"]').fill("150 %")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("more than the whole")
    type_figure(page, "meta_share_of_io", "80 %")
    upload(page, ("darshan.txt", LOG))
    expect(page.get_by_text("Look again: the typed figure says Yes, but the files say No")).to_be_visible()
    audit(page)
    follow(page, "Reports")
    follow(page, "Check and issue version 1")
    expect(page.get_by_text("Look again at 2 answers")).to_be_visible()
    audit(page)

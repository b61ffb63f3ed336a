"""What people do on the site, for the browser tests to share."""

import re

from playwright.sync_api import expect
from pypdf import PdfReader

REQUEST = [
    {
        "name": "LAMMPS",
        "repository": "https://github.com/lammps/lammps",
        "revision": "stable_22Jul2025_update3",
    },
    {"benchmark": "bench/in.lj"},
    {"build_instructions": "cmake -B build cmake\ncmake --build build"},
    {"run_instructions": "mpirun -np 64 build/lmp -in bench/in.lj"},
    {},
    {},
]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def fill(page, values):
    for name, text in values.items():
        page.locator(f'[name="{name}"]').fill(text)


def choose(field, files):
    """`files` gives the bytes for each name."""
    field.set_input_files([{"name": name, "mimeType": "text/plain", "buffer": files[name]} for name in files])


def drop(page, paths):
    """As a file manager would, so that the page meets real folders."""
    drag = {
        "x": 300,
        "y": 300,
        "data": {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1},
    }
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, **drag})


def says(page, *texts):
    for text in texts:
        expect(page.get_by_role("main")).to_contain_text(text)


def submit_request(page, audit=lambda page: None):
    page.goto("/assessments/new/")
    for step in REQUEST:
        fill(page, step)
        if "build_instructions" in step:
            page.get_by_label("MPI", exact=True).check()
            page.get_by_label("CUDA", exact=True).check()
        audit(page)
        press(page, "Save and continue")
    audit(page)
    press(page, "Submit the request")


def accept(page, audit=lambda page: None):
    """From the overview of a request that has been taken."""
    page.goto(page.url.split("pre-assessment")[0] + "pre-assessment/outcome/")
    page.get_by_label("Accept: the assessment can start").check()
    audit(page)
    press(page, "Record the outcome")


def open_evidence(page):
    """Of a new request, which this one person submits, takes and accepts."""
    submit_request(page)
    page.goto("/assessments/")
    follow(page, "LAMMPS")
    press(page, "Take this request")
    accept(page)
    follow(page, "Evidence")
    page.get_by_role("button", name="Choose a folder").wait_for()


def issue_report(page, audit=lambda page: None):
    follow(page, "Reports")
    follow(page, "Check and issue version 1")
    audit(page)
    press(page, "Issue version 1")


def downloaded_report(page):
    """The text of each page, once the job has made the PDF."""
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name=re.compile("Download PDF.*Assessment report")).click()
    return [" ".join(each.extract_text().split()) for each in PdfReader(download.value.path()).pages]

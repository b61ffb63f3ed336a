"""Perfclinic as people install it, used far from the checkout."""

import io
import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.cases import CASES
from tests.servers import program
from tests.site.serving import environment, serving

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT], check=True)
    [built] = folder.glob("*.whl")
    return built


def git_address(folder):
    """Of a commit of the checkout as it stands, which lacks whatever git ignores."""
    subprocess.run([program("git"), "init", "--quiet", folder], check=True)
    git = ["git", "--git-dir", folder / ".git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (
        ["add", "--", ".", ":!tests"],
        ["commit", "--quiet", "--no-verify", "--no-gpg-sign", "-mAll"],
    ):
        subprocess.run([*git, *step], cwd=CHECKOUT, check=True)
    return f"git+{folder.as_uri()}"


def install(source, folder):
    """Into a new environment that borrows this one's dependencies, but not its link to the checkout."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", source], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return python


def text_of(pdf):
    return PdfReader(io.BytesIO(pdf)).pages[0].extract_text()


@pytest.mark.parametrize("source", [wheel, git_address])
def test_it_works_outside_the_checkout_beside_modules_with_our_names(source, tmp_path):
    python = install(source(tmp_path / "source"), tmp_path / "environment")
    command, work = python.with_name("perfclinic"), tmp_path / "work"
    work.mkdir()
    for name in ("reports", "assessments", "decision_trees"):
        (work / f"{name}.py").write_text("raise SystemExit('A decoy was imported.')")
    options = {"cwd": work, "env": environment(XDG_DATA_HOME=str(tmp_path / "share")), "text": True}

    where = "import sys, perfclinic_site.data_folder as f; print(f.location(), f.__file__, *sys.path)"
    data, module, *search_path = subprocess.check_output([python, "-P", "-c", where], **options).split()
    assert data == str(tmp_path / "share" / "perfclinic")
    assert Path(module).is_relative_to(tmp_path)
    assert str(CHECKOUT) not in search_path

    subprocess.check_output([command, "assess", CASES / "lammps", "--pdf", "report.pdf"], **options)
    assert "LAMMPS" in text_of((work / "report.pdf").read_bytes())

    build = [
        program("gcc"),
        "-O2",
        "-g",
        "-fopenmp",
        CHECKOUT / "tests/programs/openmp.c",
        "-o",
        work / "app",
    ]
    subprocess.run(build, check=True)
    diagnose = "diagnose --out out --cores 1 --repeats 1 --skip peak,flops,io,gpu --json -- ./app 5e7 0.8"
    found = json.loads(subprocess.check_output([command, *diagnose.split()], **options))
    # A busy machine may spoil the runs, so nothing is asked of what they show.
    assert {"perfclinic-measure", "perfclinic-profile"} <= {file["format"] for file in found["files"]}
    subprocess.check_output([command, "example"], **options)
    assert "count_triples" in (work / "neighbours.c").read_text()
    assert not (tmp_path / "share").exists()

    with serving(work, command) as site:
        reports = site.new_assessment("Flow")
        assert "No reports yet" in site.page(reports)
        assert ":root" in site.page("/static/perfclinic.css")
        site.page(reports + "draft/", {})
        assert "Flow" in text_of(site.finished_pdf(reports))

"""The manual's links lead somewhere, and the commands that a newcomer types first work."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.servers import eventually, program
from tests.site.serving import PERFCLINIC, environment, serving

CHECKOUT = Path(__file__).parents[2]
README, INDEX = CHECKOUT / "README.md", CHECKOUT / "docs/README.md"
TUTORIAL = CHECKOUT / "docs/start/first-diagnosis.md"
MANUAL = sorted((CHECKOUT / "docs").rglob("*.md"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def prose(page):
    return BLOCK.sub("", page.read_text())


def links(page):
    """Each local target, with its anchor."""
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(page):
    blocks = [text for language, text in BLOCK.findall(page.read_text()) if language == "sh"]
    return [shlex.join(shlex.split(line, comments=True)) for text in blocks for line in text.splitlines()]


def run(lines, folder):
    for line in lines:
        done = subprocess.run(
            ["bash", "-c", line], cwd=folder, env=environment(), capture_output=True, text=True
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


@pytest.fixture
def checkout(tmp_path):
    """Its ./run installs nothing. test_run.py tries the real one."""
    (tmp_path / "assessments").symlink_to(CHECKOUT / "assessments")
    (tmp_path / "run").write_text(f'#!/bin/sh\nexec {shlex.quote(str(PERFCLINIC))} "$@"\n')
    (tmp_path / "run").chmod(0o755)
    return tmp_path


def test_every_link_and_anchor_exists():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in (README, CHECKOUT / "CHANGELOG.md", *MANUAL)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    assert set(MANUAL) - {target for target, _ in links(INDEX)} == {INDEX}


def test_the_pages_that_the_code_names_exist():
    rooms = (
        "assessments",
        "decision_trees",
        "deploy",
        "perfclinic",
        "perfclinic_site",
        "reports",
        "templates",
    )
    files = [path for room in rooms for path in (CHECKOUT / room).rglob("*.*")]
    texts = [path.read_text() for path in files if path.suffix in (".py", ".html", ".yaml")]
    named = {name for text in texts for name in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", text)}
    assert named
    assert [name for name in named if not (CHECKOUT / name).exists()] == []


def test_the_commands_of_the_readme(checkout):
    serve, test, *others = commands(README)
    assert (serve, test) == ("./run", "./run test")
    run([line for line in others if line not in commands(TUTORIAL)], checkout)  # The next test has those.
    assert (checkout / "report.pdf").read_bytes().startswith(b"%PDF")

    with serving(checkout) as site:
        link = eventually(lambda: re.search(re.escape(site.address) + r"(/\S+)", site.log.read_text()))
        assert 'type="password"' in site.page(link[1])


def test_the_commands_of_the_first_tutorial(checkout):
    """A busy machine spoils the runs, so no finding or gain is asked for, and a smaller problem will do."""
    program("gcc")
    fetch, *others = commands(TUTORIAL)
    run([fetch], checkout)
    source = checkout / "neighbours.c"
    source.write_text(re.sub(r"PARTICLES = \d+", "PARTICLES = 700", source.read_text()))
    run(others, checkout)

    (quoted,) = (text for language, text in BLOCK.findall(TUTORIAL.read_text()) if language == "c")
    assert quoted.replace("static", "dynamic") in source.read_text()
    for folder in ("before", "after"):
        assert list((checkout / folder).glob("profile-cores-*.jsonl"))
    assert (checkout / "before.pdf").read_bytes().startswith(b"%PDF")

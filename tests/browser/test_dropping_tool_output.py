"""Raw tool output alone, with nothing typed but the request, gives four scores."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.steps import drop, follow, open_evidence

SAMPLES = Path(__file__).parent.parent / "samples"
DROPPED = [
    "lscpu/two-sockets.txt",
    "likwid-bench/peakflops-scalar.txt",
    "likwid-perfctr/flops-dp-2cores.txt",
    "ncu/triad.occupancy.csv",
    "darshan/solver.darshan",
    "gprof/flat-brief.txt",
]
TIMES = {1: 160, 8: 21, 16: 14, 32: 12}  # E is 160 / (16 × 14) = 0.71 on 16 cores, and 0.42 on 32.
# By hand: 2000 / 7283.06 MFLOP/s; 16 / 32 cores; the mean occupancy; 1 - 32.8 s / 100 s.
SCORES = {"Core": "0.275", "Intra-node": "0.500", "GPU": "0.776", "I/O": "0.672"}


def test_dropping_tool_output(administrator_page, audit, tmp_path):
    for threads, seconds in TIMES.items():
        (folder := tmp_path / "runs" / f"threads-{threads}").mkdir(parents=True)
        (folder / "time.txt").write_text(f"real {seconds}.00\nuser {seconds * threads}.00\nsys 0.10\n")
    (tmp_path / "runs" / ".DS_Store").write_bytes(b"\0")
    page = administrator_page
    open_evidence(page)

    drop(page, [tmp_path / "runs", *(SAMPLES / name for name in DROPPED)])
    expect(page.get_by_text("Added 10 files.")).to_be_visible(timeout=45_000)
    # The samples are of two programs.
    page.get_by_role("button", name="Yes: it is the same").click()
    for title, score in SCORES.items():
        tile = page.get_by_role("list", name="Scores so far").get_by_role("listitem").filter(has_text=title)
        expect(tile).to_contain_text(score, timeout=45_000)
    audit(page)
    follow(page, "solver.darshan")
    audit(page)

    follow(page, "Results")
    expect(page.get_by_role("heading", name="Hotspots")).to_be_visible()
    audit(page)
    page.locator("#core").get_by_text("Workings").click()
    page.locator("#core").get_by_role("link", name="7.28 GFLOP/s").first.click()
    expect(page.locator(":target")).to_contain_text("7283.06")
    audit(page)

    follow(page, "Results")
    page.locator("#core").get_by_text("Override the verdict").click()
    page.locator("#core").get_by_label("Your verdict").select_option("good")
    page.locator("#core [name=reason]").last.fill("Bound by memory")
    page.locator("#core form", has=page.get_by_label("Your verdict")).get_by_role("button").click()
    follow(page, "Evidence")
    expect(page.get_by_role("list", name="Scores so far")).to_contain_text("Good overridden")
    audit(page)

    page.get_by_role("button", name="Choose a folder").wait_for()
    drop(page, [SAMPLES / "ncu" / "mixed.raw.csv"])
    follow(page, "mixed.raw.csv")
    page.get_by_role("row", name="Achieved occupancy").first.get_by_role("link").click()
    expect(page.locator(":target mark", has_text="77.04")).to_be_in_viewport()
    audit(page)
    page.goto("/assessments/")
    expect(page.get_by_role("row", name="LAMMPS")).to_contain_text("Good overridden")
    audit(page)

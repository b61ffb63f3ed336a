"""`perfclinic assess --pdf` on the LAMMPS example, against WeasyPrint alone on the same HTML.

Run it with: python -m benchmarks.pdf [--rounds N]. It exits with 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.processes import LAMMPS, PERFCLINIC, measure, medians

MOST_RATIO, MOST_MEGABYTES = 1.3, 250

# In a child, because the peak memory of a process starts from that of its parent.
PREPARE = """
import json, pathlib, sys
import perfclinic
from reports.document import Edition
from reports.html import render_html
from reports.pdf import OPTIONS
html = render_html(perfclinic.assess(pathlib.Path(sys.argv[1])), Edition(), on_paper=True)
pathlib.Path(sys.argv[2]).write_text(html, encoding="utf-8")
print(json.dumps(OPTIONS))
"""
ALONE = """
import gc, json, sys
gc.set_threshold(50_000)  # As `assess` does.
import weasyprint
weasyprint.HTML(sys.argv[1], encoding="utf-8").write_pdf(sys.argv[2], **json.loads(sys.argv[3]))
"""


def commands(folder: Path) -> tuple[list[str], list[str]]:
    html, pdf = str(folder / "report.html"), str(folder / "report.pdf")
    options = subprocess.check_output([sys.executable, "-P", "-c", PREPARE, LAMMPS, html], text=True)
    ours = [PERFCLINIC, "assess", str(LAMMPS), "--pdf", pdf]
    return ours, [sys.executable, "-P", "-c", ALONE, html, pdf, options]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        ours, alone = commands(Path(folder))
        measure(ours)  # Warms the font and bytecode caches for both.
        pairs = [(measure(ours), measure(alone)) for _ in range(rounds)]
    print(f"Medians of {rounds} interleaved rounds")
    for name, (wall, cpu, megabytes) in zip(("perfclinic", "WeasyPrint"), medians(pairs), strict=True):
        print(f"{name:<11} {wall:5.2f} s wall  {cpu:5.2f} s CPU  {megabytes:4.0f} MB")
    wall = median(ours.wall / alone.wall for ours, alone in pairs)
    cpu = median(ours.cpu / alone.cpu for ours, alone in pairs)
    peak = max(ours.megabytes for ours, _ in pairs)
    print(f"{'Ratio':<11} {wall:5.2f} × wall  {cpu:5.2f} × CPU  (target {MOST_RATIO})")
    print(f"Peak memory {peak:.0f} MB (target {MOST_MEGABYTES})")
    return int(max(wall, cpu) > MOST_RATIO or peak > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())

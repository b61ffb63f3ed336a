"""What `perfclinic diagnose` costs beside the program that it diagnoses.

Run it with: python -m benchmarks.diagnose [--minutes 10], on an idle machine with gcc and perf or gperftools.
It exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.processes import PERFCLINIC, Cost, measure

SOURCE = Path(__file__).parent.parent / "tests" / "programs" / "openmp.c"
MOST_SLOW_DOWN = 1.1
OWN_SECONDS, OWN_SHARE = 3, 0.1
MOST_KEPT, MOST_MEMORY = 10, 400  # MB.
# It notes how long each of its runs takes, so that the rest of the time is Perfclinic's own.
TIMED = 'a=$(date +%s.%N); "$@"; echo "$a $(date +%s.%N)" >>"$0"'


def diagnosed(folder: Path, program: list[str], *options: str) -> tuple[Cost, float, float]:
    """What it cost, the seconds in which the program ran, and the sampled run's time over a plain one's."""
    log = folder.with_suffix(".runs")
    command = ["sh", "-c", TIMED, str(log), *program]
    cost = measure([PERFCLINIC, "diagnose", "--out", str(folder), *options, "--", *command])
    running = sum(float(end) - float(start) for start, end in map(str.split, log.read_text().splitlines()))
    records = [json.loads(line) for line in (folder / "measure.jsonl").read_text().splitlines()]
    timings = [record for record in records if record["perfclinic"] == "timing"]
    most = max(timing["cores"] for timing in timings)
    plain = median(timing["wall_time"] for timing in timings if timing["cores"] == most)
    heading = json.loads((folder / f"profile-cores-{most}.jsonl").read_text().partition("\n")[0])
    return cost, running, heading["profile"]["wall_time"] / plain


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of the long run; 0 leaves it out")
    parser.add_argument("--rounds", type=int, default=5, help="of the short runs; 0 leaves them out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        app = str(Path(scratch, "app"))
        subprocess.run(["gcc", "-O2", "-g", "-fopenmp", SOURCE, "-o", app], check=True)
        are_met = [
            not options.rounds or _short_runs(Path(scratch), app, options.rounds),
            not options.minutes or _long_run(Path(scratch, "long"), app, options.minutes),
        ]
    return int(not all(are_met))


def _short_runs(scratch: Path, app: str, count: int) -> bool:
    rounds = [diagnosed(scratch / f"short-{n}", [app, "1e9", "0.6"], "--cores", "1,2") for n in range(count)]
    slow_down = median(ratio for _, _, ratio in rounds)
    own, running = median(cost.wall - ran for cost, ran, _ in rounds), median(ran for _, ran, _ in rounds)
    allowed = OWN_SECONDS + OWN_SHARE * running
    print(f"A sampled run takes {slow_down:.3f} times a plain one (target {MOST_SLOW_DOWN})")
    print(f"Its own work: {own:.1f} s beside {running:.1f} s of the program (target {allowed:.1f} s)")
    return slow_down <= MOST_SLOW_DOWN and own <= allowed


def _long_run(folder: Path, app: str, minutes: float) -> bool:
    """Only the sampled run is long. The timing is a short run's, scaled up, to save two more long ones."""
    steps = folder.with_suffix(".steps")
    steps.write_text("2e9")
    program, options = ["sh", "-c", f'{app} "$(cat {steps})" 0'], ("--cores", "1", "--repeats", "1")
    diagnosed(folder, program, *options)
    records = [json.loads(line) for line in (folder / "measure.jsonl").read_text().splitlines()]
    (timing,) = (record for record in records if record["perfclinic"] == "timing")
    factor = 60 * minutes / timing["wall_time"]
    timing |= {key: factor * timing[key] for key in ("wall_time", "cpu_time", "user_time")}
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    (folder / "measure.jsonl").write_text("".join(lines))
    steps.write_text(f"{2e9 * factor:.3g}")
    for path in (folder / "profile-cores-1.jsonl", folder.with_suffix(".runs")):
        path.unlink()
    cost, running, _ = diagnosed(folder, program, *options)
    kept = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
    print(f"A run of {minutes:g} minutes leaves {kept:.2f} MB (target {MOST_KEPT})")
    print(f"The largest process needs {cost.megabytes:.0f} MB (target {MOST_MEMORY})")
    print(f"Its own work: {cost.wall - running:.1f} s beside {running:.0f} s of the program")
    return kept <= MOST_KEPT and cost.megabytes <= MOST_MEMORY


if __name__ == "__main__":
    sys.exit(main())

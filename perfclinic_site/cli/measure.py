"""`perfclinic measure`: run a command on this machine, into an assessment folder."""

import re
import shlex
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from perfclinic.model.errors import InputError
from perfclinic.model.units import parse_duration
from perfclinic_site.cli.terminal import print_lines

if TYPE_CHECKING:  # These need Linux.
    from perfclinic.measuring.benchmark import Benchmark
    from perfclinic.measuring.measurement import Plan

STEPS = ("peak", "flops", "io", "gpu")


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s --out DIR [options] -- COMMAND..."
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the folder to fill, or to resume")
    add("--cores", type=_counts, default=(), metavar="1,2,4", help="default: powers of two, 60, 80 and 100%%")
    add("--threads", type=_count, default=0, metavar="N", help="of each rank; start {ranks} of them")
    add("--repeats", type=_count, default=3, metavar="N", help="good runs of each count (default: 3)")
    add("--time-limit", type=_duration, default=3600, metavar="TIME", help="of each run (default: 1h)")
    add("--time-pattern", default="", metavar="REGEX", help="its one group finds the time in the output")
    add("--copies", type=_counts, default=(), metavar="1,2,4", help="also run this many copies at once")
    add("--mpi", action="store_true", help="the command is a script that starts {ranks} ranks")
    add("--skip", type=_steps, default=(), metavar="STEPS", help=f"leave out any of {','.join(STEPS)}")
    add("command", nargs="+", metavar="COMMAND", help="run without a shell; {cores} stands for the count")


def run(options: Namespace) -> int:
    with measuring(options, _say) as (benchmark, plan):
        from perfclinic.measuring.measurement import measure

        measure(benchmark, options.out, plan, _say)
    _say(f"\nScore it with: perfclinic assess {shlex.quote(str(options.out))}")
    return 0


@contextmanager
def measuring(options: Namespace, say: Callable[[str], None]) -> Iterator[tuple["Benchmark", "Plan"]]:
    """What the options ask for. Within the block, signals stop cleanly and disk errors get a cure."""
    if sys.platform != "linux":
        raise InputError("Measuring pins programs to cores, which needs Linux. Run it on a Linux machine.")
    from perfclinic.measuring.benchmark import Benchmark
    from perfclinic.measuring.measurement import Plan

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, signal.default_int_handler)
    try:
        yield (
            Benchmark(
                options.command, options.time_pattern, options.mpi, options.time_limit, options.threads
            ),
            Plan(options.cores, options.repeats, options.copies, options.skip),
        )
    except KeyboardInterrupt:
        say(f"\nStopped. The runs that ended are in {options.out}; the same command resumes.")
        raise
    except BrokenPipeError:
        raise
    except OSError as error:
        cure = "Give --out a folder that you can write to, on a disk with room."
        raise InputError(f"{error.filename or options.out}: {error.strerror}. {cure}") from error


def _say(text: str) -> None:
    print_lines([text])
    sys.stdout.flush()


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text.strip()):
        raise ArgumentTypeError(f"“{text}” is not a whole number above 0")
    return int(text)


def _counts(text: str) -> list[int]:
    return [_count(word) for word in text.split(",")]


def _duration(text: str) -> float:
    try:
        seconds = parse_duration(text)
    except InputError:
        seconds = 0
    if not 0 < seconds < 1e9:
        raise ArgumentTypeError(f"“{text}” is not a time above 0, such as 90s, 20min or 1:30:00")
    return seconds


def _steps(text: str) -> list[str]:
    if unknown := [step for step in text.split(",") if step not in STEPS]:
        raise ArgumentTypeError(f"“{unknown[0]}” is not one of {', '.join(STEPS)}")
    return text.split(",")

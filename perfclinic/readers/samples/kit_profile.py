"""What a kit's profile step brings back: one run's stacks, and what binutils said of their addresses.

Each line starts with a word. After the heading come `rank`, then `frame` (a line of perf script, counted from
0) and `sample` (process, thread, time, period or count, and its frames, the innermost first), or py-spy's
`folded`. Each `object` is followed by readelf's `segment`, objdump's `before`, addr2line's `line` and nm's
`function`. The last line is `end`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from perfclinic.model.errors import InputError
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.samples import gperftools, perf_script, py_spy
from perfclinic.readers.samples.binaries import symbols_in
from perfclinic.readers.samples.stacks import Recording, Thread
from perfclinic.readers.samples.summarising import Setting, summarise
from perfclinic.readers.samples.tree_facts import add_tree

MARK = "Perfclinic kit profile, format "
OPENING = f"{MARK}1"
LARGEST = 30 * 10**6  # Bytes.
MOST_CALLS = 4 * 10**6  # Over all the stacks.
MOST_SAMPLES, MOST_THREADS, MOST_WORKERS, MOST_OBJECTS, LONGEST = 400_000, 20_000, 1024, 2000, 2000
PROCESSES = 10**7  # A rank's processes get numbers of their own, so that they sort as the ranks do.
SAMPLE = re.compile(r"(\d{1,7}) (\d{1,7}) (\d{1,12}\.\d{1,9}) (\d{1,12}) :([ \d]*)", re.ASCII)
TIMES = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) (\d{1,12}(?:\.\d{1,9})?)", re.ASCII)
WHOLE = re.compile(r"\d{1,4}", re.ASCII)
HEADING = ("tool", "ranks", "threads", "plain", "sampled", "command", "directory", "without", "with")
CURE = "Add the file unchanged, or run the job again."


class Sample(NamedTuple):
    thread: Thread
    moment: str
    weight: int
    frames: list[str]


@dataclass
class Answered:
    """Of one object."""

    said: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def segments(self) -> str:
        return "\n".join(self.said["segment"][:32])

    def functions(self) -> str:
        return "\n".join(self.said["function"])

    def lines(self, addresses: Sequence[int]) -> str:
        return "".join(f"{line}\n" for line in self.said["line"])

    def instruction_before(self, end: int) -> str:
        return next((line for line in self.said["before"] if line.startswith(f"{end} ")), "")


class Brought:
    """The file's content, within the limits."""

    def __init__(self, out: Collector) -> None:
        self.out, self.start, self.is_whole = out, 0, False
        self.heading: dict[str, tuple[int, str]] = {}
        self.samples: list[Sample] = []
        self.folded: dict[int, list[str]] = defaultdict(list)  # By rank.
        self.objects: dict[str, Answered] = {}
        self._frames: list[str] = []
        self._object = Answered()
        self._rank = self._calls = 0

    def take(self, number: int, line: str) -> None:
        word, _, rest = line.partition(" ")
        if word == "sample":
            self._sample(number, rest)
        elif word == "frame":
            self._frames.append(_shortened(rest))
        elif word == "folded":
            self._calls += rest.count(";")
            self.folded[self._rank].append(";".join(map(_shortened, rest.split(";"))))
        elif word == "rank":
            self._rank = self.whole(number, rest)
        elif word == "object":
            self._object = self.objects.setdefault(rest, Answered())
        elif word in ("segment", "before", "line", "function"):
            self._object.said[word].append(rest[:LONGEST])
        elif word in HEADING:
            self.heading[word] = number, rest
        elif line == "end":
            self.is_whole = True
        if self._calls > MOST_CALLS or len(self.samples) > MOST_SAMPLES or len(self.objects) > MOST_OBJECTS:
            raise self.out.fault(f"it holds more than a kit records. {CURE}", number)

    def _sample(self, number: int, text: str) -> None:
        if not (found := SAMPLE.fullmatch(text)):
            raise self.damaged(number)
        try:
            frames = [self._frames[int(index)] for index in found[5].split()]
        except (IndexError, ValueError) as error:
            raise self.damaged(number) from error
        self._calls += len(frames)
        first = self._rank * PROCESSES
        thread = Thread(first + int(found[1]), first + int(found[2]))
        self.samples.append(Sample(thread, found[3], int(found[4]), frames))

    def stated(self, word: str) -> tuple[int, str]:
        return self.heading.get(word, (self.start, ""))

    def whole(self, number: int, text: str) -> int:
        if not WHOLE.fullmatch(text):
            raise self.damaged(number)
        return int(text)

    def times(self, word: str) -> tuple[float, float]:
        """Wall and processor time."""
        number, text = self.stated(word)
        if not (found := TIMES.fullmatch(text)) or not float(found[1]):
            raise self.damaged(number)
        return float(found[1]), float(found[2])

    def damaged(self, number: int) -> InputError:
        return self.out.fault(f"this line is damaged. {CURE}", number)


def _shortened(frame: str) -> str:
    """A template's name may run to pages, and the object comes after it."""
    return frame if len(frame) <= LONGEST else frame[: LONGEST - 300] + frame[-300:]


def read(document: Document, out: Collector) -> None:
    if not (brought := _brought(document, out)).start:
        return
    ranks, threads = (brought.whole(*brought.stated(word)) for word in ("ranks", "threads"))
    if not 0 < ranks * threads <= MOST_WORKERS:
        raise out.fault(f"a profile must be of 1 to {MOST_WORKERS} cores. {CURE}", brought.stated("ranks")[0])
    recording = _recording(brought)
    if not recording.counts.total() or len({thread for thread, _ in recording.counts}) > MOST_THREADS:
        raise out.fault(f"it has no samples, or over {MOST_THREADS:,} threads. Profile another run.")
    setting, line = _setting(brought, recording, ranks, threads)
    tree = summarise(recording, setting, symbols_in(recording, brought.objects))
    here = brought.stated("directory")[1] + "/"
    if here != "/":
        tree = replace(tree, frames=tuple(replace(f, file=f.file.removeprefix(here)) for f in tree.frames))
    command, cores = brought.stated("command")[1], ranks * threads
    run = out.run(
        "profile", brought.start, command=command, cores=cores, nodes=1, ranks=ranks, threads=threads
    )
    out.add(run, "elapsed", setting.wall_time, line, place="wall time")
    out.add(run, "cpu_time", setting.cpu_time, line, place="processor time of all ranks")
    add_tree(out, run, tree)


def _brought(document: Document, out: Collector) -> Brought:
    brought, size = Brought(out), 0
    for number, line in document.lines():
        if brought.start:
            if (size := size + len(line) + 1) > LARGEST:
                raise out.fault(f"it is over {LARGEST // 10**6} MB, which no kit's profile is. {CURE}")
            brought.take(number, line)
            if brought.is_whole:
                return brought
        elif line.startswith(MARK):
            if line != OPENING:
                raise out.fault("this version reads format 1 only. Upgrade Perfclinic.", number)
            brought.start = number
    if brought.start:
        raise out.fault(f"the profile is not whole. {CURE}")
    return brought


def _recording(brought: Brought) -> Recording:
    line, tool = brought.stated("tool")
    if tool == "perf":
        recording = perf_script.parse(_as_perf_printed(brought.samples))
        recording.sees_system = "without" not in brought.heading
    elif tool == "gperftools":
        recording = Recording(tool)
        calls = {text: perf_script.call_in(text) for text in {f for s in brought.samples for f in s.frames}}
        for sample in brought.samples:
            stack = tuple(call for text in reversed(sample.frames) if (call := calls[text]))
            recording.add(gperftools.thread_of(sample.thread.process, stack), stack, sample.weight)
    elif tool == "py-spy":
        recording = Recording(tool)
        recording.sees_interpreter = "with" in brought.heading
        for rank, lines in brought.folded.items():
            for (thread, stack), count in py_spy.parse(lines).counts.items():
                recording.add(Thread(*(rank * PROCESSES + each for each in thread)), stack, count)
    else:
        raise brought.damaged(line)
    return recording


def _as_perf_printed(samples: Sequence[Sample]) -> Iterator[str]:
    """In the order of time, as if one perf had watched all the ranks."""
    for thread, moment, weight, frames in sorted(samples, key=lambda sample: float(sample.moment)):
        yield f"- {thread.process}/{thread.id} {moment}: {weight or 'PERF_RECORD_TASK'}"
        yield from frames


def _setting(brought: Brought, recording: Recording, ranks: int, threads: int) -> tuple[Setting, int]:
    """With the line that its times rest on. The profiler's own time must not pass for the program's."""
    source = "sampled" if recording.tool == "gperftools" else "plain"
    wall_time, cpu_time = brought.times(source)
    if recording.wall_time > 0:
        wall_time, cpu_time = recording.wall_time, cpu_time * recording.wall_time / wall_time
    return Setting(ranks, threads, round(wall_time, 6), round(cpu_time, 6) or None), brought.stated(source)[0]


READER = Reader(
    "kit-profile",
    "A kit's profile",
    "bash submit.sh CODE_FOLDER profile",
    "The time budget, the flame graph, and the questions of four graphs with their places in the code",
    read,
    marks=(MARK,),
    kind="bulk",
)

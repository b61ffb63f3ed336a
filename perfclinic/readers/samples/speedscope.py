"""speedscope's JSON, sampled or evented. A profile in it is one thread's, and its length is not the run's."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from perfclinic.readers.document import Document
from perfclinic.readers.profiles.functions import add_functions
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.samples.stacks import Call
from perfclinic.readers.samples.weighed_stacks import WeighedStacks, add_samples
from perfclinic.readers.whole_json import object_in

SECONDS = {"seconds": 1, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
MOST_OPEN = 2000  # Calls within each other.
Amount = Annotated[float, Meta(ge=0, lt=1e20)]
Index = Annotated[int, Meta(ge=0)]


class Frame(Struct):
    name: str
    file: str | None = None
    line: int | None = None


class Shared(Struct):
    frames: list[Frame]


class Event(Struct):
    type: Literal["O", "C"]
    at: Amount
    frame: Index


class Profile(Struct):
    unit: str
    samples: list[list[Index]] = []
    weights: list[Amount] = []
    events: list[Event] = []


class File(Struct):
    shared: Shared
    profiles: list[Profile]
    exporter: str | None = None


def read(document: Document, out: Collector) -> None:
    if not (file := object_in(document, File, out)):
        return
    tool, _, out.version = (file.exporter or "a profiler")[:80].partition("@")
    calls = [Call(each.name, file=each.file or "", line=each.line or 0) for each in file.shared.frames]
    # Some tools put allocations beside the times. Weights of different kinds must not be added.
    timed = [profile for profile in file.profiles if profile.unit in SECONDS]
    counted = timed or [profile for profile in file.profiles if profile.unit != "bytes"]
    stacks, profiles = WeighedStacks(tool), counted or file.profiles
    try:
        for profile in profiles:
            for stack, weight in _weighed(profile):
                stacks.add(tuple(calls[index] for index in stack), weight * SECONDS.get(profile.unit, 1))
    except (IndexError, ValueError):
        raise out.fault("its stacks, weights and frames do not match. Add the file unchanged.") from None
    if not stacks.total:
        raise out.fault("the profile has no samples. Profile a longer run.")
    run = out.run("profile", None, label=tool if file.exporter else "")
    out.state(run, "tools", f"{tool} {out.version}" if file.exporter else "")
    if not any(profile.events for profile in profiles):
        count = sum(len(profile.samples) for profile in profiles)
        if all(len(set(profile.weights)) <= 1 for profile in profiles):
            add_samples(out, run, count)
        else:  # Like samples were joined, so there may have been many more.
            out.values["samples"] = count
    if counted:
        stacks.report(out, run, 1 if timed else None)
    else:
        add_functions(out, run, stacks.functions(), metric="event_share")
        out.warn("This profile weighs memory, and does not show where time goes.")


def _weighed(profile: Profile) -> Iterator[tuple[list[int], float]]:
    yield from zip(profile.samples, profile.weights, strict=True)
    stack: list[int] = []
    last = 0.0
    for event in profile.events:
        if event.at < last or len(stack) > MOST_OPEN:
            raise ValueError
        if stack and event.at > last:
            yield stack, event.at - last
        last = event.at
        if event.type == "O":
            stack.append(event.frame)
        elif stack.pop() != event.frame:
            raise ValueError


READER = Reader(
    "speedscope",
    "speedscope",
    "py-spy record --format speedscope -o profile.json -- python app.py",
    "Hotspots and a flame graph",
    read,
    marks=("file-format-schema.json",),
    kind="json",
)

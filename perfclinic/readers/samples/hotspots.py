"""The row of a hotspot table that a path counts in."""

from collections.abc import Sequence

from perfclinic.model.call_tree import MPI, CallTree, Frame, Path
from perfclinic.readers.samples.activities import bare
from perfclinic.readers.samples.frames import NUMERICAL, OPENMP_LIBRARY
from perfclinic.readers.samples.stacks import KERNEL


def hotspot_of(tree: CallTree, path: Path) -> str:
    """The code's own function that is responsible, as in the time budget, with what it had called."""
    if path.activity == "start":
        return "Start-up and imports" if tree.is_python else "Start-up and exit"
    frames = [tree.frames[index] for index in path.frames]
    last = next((frame for frame in reversed(frames) if frame.function[:1] != "["), None)
    runtime = _runtime_of(path, last)
    if place := tree.place_of(path):
        called = runtime or _called(tree, path, last)
        return f"{place.function} (in {called})" if called else place.function
    return runtime[0].upper() + runtime[1:] if runtime else _without_caller(frames, last)


def _runtime_of(path: Path, last: Frame | None) -> str:
    """Their inner functions and files mean nothing to the code's owner."""
    if path.activity in MPI:
        return "the MPI library"
    if path.activity == "lock":
        return "locks"
    if path.activity == "gpu":
        return "the GPU's runtime"
    return "the OpenMP runtime" if last and OPENMP_LIBRARY.match(last.object) else ""


def _called(tree: CallTree, path: Path, last: Frame | None) -> str:
    if not last or last.is_own:
        return ""
    # A template or an interpreter does the function's own work.
    is_internal = path.activity == "work" or (tree.is_python and bool(last.object))
    return "" if is_internal and not NUMERICAL.match(last.object) else bare(last.function)


def _without_caller(frames: Sequence[Frame], last: Frame | None) -> str:
    if last:
        return f"Unnamed code in {last.object}" if last.function == last.object else last.function
    return "The operating system" if any(frame.object == KERNEL for frame in frames) else "Unknown code"

"""The verdict on one target, and the sentence that gives its reason."""

from perfclinic.model.formatting import against_memory, counted, listed, times
from perfclinic.model.porting import Outlook, Target
from perfclinic.model.verdicts import exceeds, reaches
from perfclinic.porting.citing import field_name
from perfclinic.porting.speed_up import Ends, Move

MEMORY = f"Measure the memory that the ported part needs, and type {field_name('memory')}."
ONE_NODE = "Count a run that fills one node, to compare like with like."
# A run may beat a stream benchmark by a third or so, as that leaves out the reads that stores cause.
IMPOSSIBLE_SHARE = 1.5


def judged(move: Move, whole_node: int | None) -> Target:
    """`whole_node` is the number of cores in a node of the assessed machine."""
    sheet, device = move.sheet, move.device
    ends, fits = move.ends(), _fits(move)
    verdict, rule = _by_speed(move, ends)
    if doubt := _doubt(move, verdict, whole_node):
        verdict, rule = Outlook.NOT_ENOUGH_EVIDENCE, f"No verdict can be given, because {doubt}."
    elif fits is False and verdict != Outlook.NOT_WORTH_IT:
        verdict, rule = _by_memory(move, verdict)
    elif fits is None and verdict == Outlook.WORTH_PORTING:
        rule += " Whether the data fits in its memory is not known."
    compares, caveat = _comparison(move, whole_node)
    return Target(
        name=device.name,
        machine=device.machine,
        kind=device.kind,
        verdict=verdict,
        rule=rule + caveat if verdict in (Outlook.WORTH_PORTING, Outlook.MARGINAL) else rule,
        compares=compares + caveat,
        low=ends.low.value if ends.low else None,
        high=ends.high.value if ends.high else None,
        low_term=sheet.pool.term(ends.low, _limits(move)) if ends.low else None,
        high_term=sheet.pool.term(ends.high, _limits(move)) if ends.high else None,
        limit="memory" if fits is False else ends.limit,
        fits=fits,
        best_time=ends.best_time.value if ends.best_time else None,
        workings=tuple(sheet.workings),
        assumptions=tuple(sheet.assumptions),
        to_measure=tuple(dict.fromkeys(sheet.to_measure)),
    )


def _limits(move: Move) -> tuple[float, float]:
    method = move.sheet.pool.method
    return method.porting("worthwhile"), method.porting("marginal")


def _by_speed(move: Move, ends: Ends) -> tuple[Outlook, str]:
    worthwhile, marginal = limits = _limits(move)
    low, high = ends.low, ends.high
    least, most = (times(end.value, limits) if end else "" for end in (low, high))
    if high and not reaches(high.value, marginal):
        return (
            Outlook.NOT_WORTH_IT,
            f"Even the upper end, {most}, is below {marginal:g}×.",
        )
    if low and reaches(low.value, worthwhile):
        return Outlook.WORTH_PORTING, f"Even the lower end, {least}, reaches {worthwhile:g}×."
    if not (low and high) or (move.unknowns and reaches(high.value, worthwhile)):
        reasons = listed(move.unknowns or ["the counts give the roofline nothing to work with"])
        return Outlook.NOT_ENOUGH_EVIDENCE, f"No verdict can be given, because {reasons}."
    if reaches(high.value, worthwhile):
        span = f"the lower end is {least} and the upper {most}"
        return Outlook.MARGINAL, f"Only a well-tuned port would reach {worthwhile:g}×: {span}."
    short = f"reaches {marginal:g}× but not {worthwhile:g}×"
    return Outlook.MARGINAL, f"The upper end, {most}, {short}."


def _doubt(move: Move, verdict: Outlook, whole_node: int | None) -> str:
    """Why the range, though rightly worked out, does not settle it."""
    if move.reached and move.knows_its_roofs and move.reached.value > IMPOSSIBLE_SHARE:
        move.sheet.to_measure.append("Check the counts, the runtime and the assessed machine's figures.")
        return f"the figures have the run going {times(move.reached.value)} as fast as its own roofs allow"
    if move.outnumbered(whole_node) and verdict in (Outlook.NOT_WORTH_IT, Outlook.MARGINAL):
        return f"the run used {move.workload.hardware}, more than one node, and the target is one node or GPU"
    return ""


def _fits(move: Move) -> bool | None:
    needed, there = move.demands.memory, move.device.memory
    move.sheet.show(there, "Its memory")
    if not there:
        move.sheet.to_measure.append(f"Add its memory to the entry of {move.device.machine}.")
    if needed and there and exceeds(needed.value, there.value):
        return False
    if not needed or needed.bound == "lower":
        move.sheet.to_measure.append(MEMORY)
        return None
    return True if there else None


def _by_memory(move: Move, by_speed: Outlook) -> tuple[Outlook, str]:
    needed, there = (fact.value if fact else 0 for fact in (move.demands.memory, move.device.memory))
    fault = "The {} needed do not fit in its {}.".format(*against_memory(needed, there))
    move.sheet.assumptions.append("The range holds only if the problem is made to fit in memory.")
    if move.device.kind == "gpu" and not move.sheet.pool.entry("memory_needed"):
        move.sheet.to_measure.append(MEMORY)
        return (
            Outlook.NOT_ENOUGH_EVIDENCE,
            f"{fault} That is the whole program's; the ported part may need less.",
        )
    if reaches(there * move.device.count, needed):
        split = (
            f"{fault} The node's {move.device.count} GPUs would hold it, but the port must then divide it."
        )
        return Outlook.MARGINAL if by_speed == Outlook.WORTH_PORTING else by_speed, split
    return Outlook.NOT_WORTH_IT, fault


def _comparison(move: Move, whole_node: int | None) -> tuple[str, str]:
    """What is set against what, and a warning if they are not alike."""
    workload, device = move.workload, move.device
    node = f"One whole node of {counted(device.cores, 'core')}" if device.cores else "One whole node"
    there = "One GPU" if device.kind == "gpu" else node
    compares = f"{there} against {workload.hardware}."
    if move.stays:
        compares += (
            " The code was measured on this hardware, so the range is its room for tuning and scaling."
        )
    if workload.on_gpu:
        return compares, ""
    if not workload.cores:
        move.sheet.to_measure.append(f"For the counted run, type {field_name('cores')}.")
        return compares, " If the run used only part of a node, that flatters the target."
    if move.outnumbered(whole_node):
        move.sheet.to_measure.append(ONE_NODE)
        return compares, " This is not like with like: the run used more than one node."
    if workload.cores.value < (whole_node or 2):
        move.sheet.to_measure.append(ONE_NODE)
        return (
            compares,
            f" This is not like with like: the run used only {workload.hardware}, not a whole node.",
        )
    return compares, "" if whole_node else " If that is only part of a node, it flatters the target."

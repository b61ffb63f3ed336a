"""A reassessment's first lines: which findings went, and the gain that came beside the one predicted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from perfclinic.model.diagnosis import Conclusion, Layout
from perfclinic.model.formatting import listed, times
from perfclinic.model.names import function_name
from perfclinic.model.result import Result
from perfclinic.studies.reassessment import SideBySide
from perfclinic.studies.reassessment.findings import Fate
from perfclinic.studies.reassessment.runtimes import CONFOUNDED, RuntimeChange, lost_counts, timed_on

MOST_NAMED, WIDEST_NAME = 4, 40
MARKED = 0.1  # A change of the runtime that is worth a word before repeats have proved it.
DOUBLED = 1  # From this change on, a factor reads better than a percentage.
OPENINGS: dict[Fate, str] = {
    "new": "New",
    "newly_measured": "Found now, and not ruled out before",
    "remains": "Still there",
    "not_measured_again": "Neither confirmed nor ruled out by the new measurements",
}


@dataclass(frozen=True)
class Prediction:
    """What an assessment said that a cure could bring, and on which layout."""

    finding: Conclusion
    gain: float
    error: float
    text: str  # As that assessment printed it.
    is_ceiling: bool
    layout: Layout | None

    @property
    def words(self) -> str:
        return f"at best {self.text}" if self.is_ceiling else f"{self.text}, perhaps more"


def prediction(result: Result, found: Conclusion) -> Prediction | None:
    if not (found.gain_term and (fact := result.facts.get(found.gain_term.fact))):
        return None
    layout = result.diagnosis.layout_of(found)
    return Prediction(found, fact.value, fact.error, found.gain_term.text, fact.bound != "lower", layout)


def since_last(pair: SideBySide) -> tuple[str, ...]:
    gone = _with_fate(pair, "gone")
    predictions = [each for found in _on_trial(pair) if (each := prediction(pair.before, found))]
    leading = leading_runtimes(pair)
    lines = [f"Gone since the last assessment: {_named(gone, pair.before)}."] if gone else []
    lines += _untested(
        [each for each in predictions if not timed_on(pair.runtimes, each.layout)], names=_needs_names(pair)
    )
    for runtime in leading:
        lines.append(
            _tested(
                pair,
                runtime,
                [each for each in predictions if timed_on(pair.runtimes, each.layout) is runtime],
            )
        )
    slower = [runtime for runtime in pair.runtimes if runtime not in leading and _is_slower(runtime)]
    lines += _setbacks(pair, slower)
    if not all(runtime.time.interval for runtime in (*leading, *slower)):
        lines.append("Too few runs were timed to tell a change from noise: each version needs three.")
    lines += _credit(pair, leading)
    too_short = [change.finding for change in pair.findings if change.is_too_short]
    for fate, opening in OPENINGS.items():
        if findings := [found for found in _with_fate(pair, fate) if found not in too_short]:
            lines.append(f"{opening}: {_named(findings, pair.after)}.")
    if too_short:
        names = _named(too_short, pair.after)
        lines.append(f"The run is now too short to sample. To check {names}, diagnose a larger problem.")
    return tuple(lines)


def _on_trial(pair: SideBySide) -> list[Conclusion]:
    """The first finding, which the owner was told to cure, whatever its fate; and those that went."""
    first = pair.before.diagnosis.findings[:1]
    return [*first, *(found for found in _with_fate(pair, "gone") if found not in first)]


def _needs_names(pair: SideBySide) -> bool:
    """Unless the line before names the one finding that is meant."""
    return len(_on_trial(pair)) > 1 or not _with_fate(pair, "gone")


def leading_runtimes(pair: SideBySide) -> list[RuntimeChange]:
    """Where the first finding and those that went were found; else the largest that both timed."""
    timed = [timed_on(pair.runtimes, pair.before.diagnosis.layout_of(found)) for found in _on_trial(pair)]
    return [runtime for runtime in pair.runtimes if runtime in timed] or list(pair.runtimes[-1:])


def speed_up(change: float) -> float:
    """From a change of the runtime, such as −0.5."""
    return 1 / (1 + change)


def _with_fate(pair: SideBySide, fate: Fate) -> list[Conclusion]:
    return [change.finding for change in pair.findings if change.fate == fate]


def _name(found: Conclusion, result: Result) -> str:
    place = found.subject or (found.where[0].function if found.where else "")
    short = function_name(place, result.diagnosis.kernel_names, WIDEST_NAME)
    return f"“{found.outcome.title}”" + (f" in {short}" if short else "")


def _named(findings: Sequence[Conclusion], result: Result) -> str:
    return listed([_name(found, result) for found in findings], MOST_NAMED)


def _predicted(predictions: Sequence[Prediction], *, names: bool) -> str:
    """To follow "the"."""
    if not names:
        return f"gain predicted was {predictions[0].words}"
    each = [f"{p.words}{'' if p.is_ceiling else ','} for “{p.finding.outcome.title}”" for p in predictions]
    return f"{'gains predicted were' if each[1:] else 'gain predicted was'} {listed(each, MOST_NAMED)}"


def _untested(predictions: Sequence[Prediction], *, names: bool) -> Iterator[str]:
    for layout in dict.fromkeys(each.layout for each in predictions):
        said = _predicted([each for each in predictions if each.layout == layout], names=names)
        if layout:
            yield f"On {layout}, the {said}. To see what came, time that layout in both assessments."
        else:
            yield f"The {said}. It is not recorded for how many cores, so no runtime is a test of that."


def _tested(pair: SideBySide, runtime: RuntimeChange, predictions: Sequence[Prediction]) -> str:
    if not predictions:
        return f"On {runtime.label}, {_came(runtime)}"
    said = _predicted(predictions, names=_needs_names(pair))
    return f"On {runtime.label}, the {said}, and {_came(runtime)}" + _excess(pair, runtime, predictions[0])


def _came(runtime: RuntimeChange) -> str:
    """The end of a sentence, and a second one where the change is in doubt."""
    time, (was, now) = runtime.time, runtime.printed
    way = "fell" if runtime.after.time < runtime.before.time else "rose"
    change = f"stayed at {now}" if was == now else f"{way} from {was} to {now}"
    if runtime.objection:
        return f"the median runtime {change}, but that is no proof. {runtime.objection}"
    if not time.interval:
        size = f" ({runtime.printed_gain} as fast)" if time.change < -MARKED else ""
        return f"the runtime {change}{size}."
    low, high = time.interval
    if time.verdict == "no_change":
        return f"the runtime is unchanged, at {now}."
    if high < 0:
        gain, least, most = (times(speed_up(each)) for each in (time.change, high, low))
        return f"the run is now {gain} as fast ({_interval(least, most)})."
    middle, least, most = (runtime.percentage(abs(each)) for each in (time.change, low, high))
    if low > 0 and time.change >= DOUBLED:
        factor, least, most = (times(1 + each) for each in (time.change, low, high))
        return f"the run is now slower: it takes {factor} as long ({_interval(least, most)})."
    if low > 0:
        return f"the run is now slower: it takes {middle} longer ({_interval(least, most)})."
    advice = f" About {time.runs_needed:,} runs of each version would settle it." if time.runs_needed else ""
    return f"no change is proven: the runs allow anything from {least} less time to {most} more.{advice}"


def _interval(least: str, most: str) -> str:
    return f"95% interval {least} to {most}" if least != most else "the repeats agree"


def _is_shared(pair: SideBySide) -> bool:
    """One that was not measured again may have been cured too."""
    return len(_with_fate(pair, "gone")) + len(_with_fate(pair, "not_measured_again")) > 1


def _excess(pair: SideBySide, runtime: RuntimeChange, predicted: Prediction) -> str:
    time = runtime.time
    if time.verdict != "faster" or not time.interval or not predicted.is_ceiling or _is_shared(pair):
        return ""
    if predicted.finding not in _with_fate(pair, "gone"):
        return ""
    if speed_up(time.interval[1]) <= predicted.gain + predicted.error:
        return ""
    return " That is above the best case, so more has changed than this cause."


def _setbacks(pair: SideBySide, slower: Sequence[RuntimeChange]) -> Iterator[str]:
    if len(slower) == 1:
        yield f"On {slower[0].label}, {_came(slower[0])}"
    elif slower:
        worst = max(slower, key=lambda runtime: runtime.time.change)
        where = listed([runtime.label for runtime in slower])
        change = worst.time.change
        most = f"{times(1 + change)} as long" if change >= DOUBLED else f"{worst.percentage(change)} longer"
        yield f"On {where}, the runs were slower: they took up to {most}."
    if lost := list(lost_counts(pair.before, pair.after)):
        yield f"On {listed(lost)}, every later run failed."
    if not pair.runtimes:
        yield "No run was timed alike in both assessments, so whether the code got faster is not known."


def _is_slower(runtime: RuntimeChange) -> bool:
    """Whatever the cause may be. Without an interval, the later runs must all be markedly slower."""
    time, before, after = runtime.time, runtime.before, runtime.after
    if not time.interval:
        return min(after.times or [after.time]) > (1 + MARKED) * max(before.times or [before.time])
    return time.verdict == "slower" or (time.reason == CONFOUNDED and time.interval[0] > 0)


def _credit(pair: SideBySide, leading: Sequence[RuntimeChange]) -> Iterator[str]:
    """What the change may be put down to."""
    rubrics = {"", *(runtime.rubric for runtime in leading)}
    if leading and (others := [d for d in pair.circumstances.confounders if d.rubric in rubrics]):
        what = listed(list(dict.fromkeys(each.in_a_sentence for each in others)), MOST_NAMED)
        yield f"The change cannot be credited to the code, because the two also differ in {what}."
    elif _with_fate(pair, "gone") and _is_shared(pair) and any(r.time.change < 0 for r in leading):
        yield "That is the effect of all changes together. The runs do not show what each cure brought."

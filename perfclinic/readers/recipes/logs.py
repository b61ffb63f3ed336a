"""Reads a log by a recipe. A log is one run, and of several matches the last counts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from perfclinic.model.errors import InputError
from perfclinic.model.facts import Run, Trait
from perfclinic.model.formatting import listed
from perfclinic.model.recipes import FIGURES, MOST_RECIPES, Recipe, check_recipe
from perfclinic.model.units.durations import TIME_UNITS, parse_duration
from perfclinic.model.units.numbers import parse_count, parse_number, quoted
from perfclinic.model.units.paces import split_pace
from perfclinic.readers.crashes import CRASH
from perfclinic.readers.document import Document
from perfclinic.readers.reader import Collector
from perfclinic.readers.reading import Cell, Reading
from perfclinic.readers.recipes.patterns import LONGEST_LINE, Pattern

FORMAT, TRAIT = "log", "recipe"
COUNTS = ("ranks", "threads", "cores", "nodes")


class Match(NamedTuple):
    line: int
    text: str
    after: str  # The rest of its line.


@dataclass
class Search:
    """One recipe's way through one log."""

    name: str
    recipe: Recipe
    last: dict[str, Match] = field(default_factory=dict)
    varying: set[str] = field(default_factory=set)  # The figures that matched with different values.
    has_finished: bool = False

    def __post_init__(self) -> None:
        check_recipe(self.name, self.recipe)
        self.measure = "time" if "time" in self.recipe else "rate"
        self.patterns = {k: Pattern(self.recipe[k], is_time=k == "time") for k in FIGURES if k in self.recipe}
        self._ending = (
            Pattern(self.recipe["finished"].replace("{}", "*")) if "finished" in self.recipe else None
        )

    def see(self, number: int, line: str) -> None:
        for key, pattern in self.patterns.items():
            if span := pattern.span_in(line):
                match = Match(number, line[span[0] : span[1]], line[span[1] :])
                if key in self.last and self.last[key].text != match.text:
                    self.varying.add(key)
                self.last[key] = match
        if self._ending and self._ending.is_in(line):
            self.has_finished = True

    @property
    def fit(self) -> tuple[bool, int]:
        return self.measure in self.last, len(self.last)


def read_log(document: Document, recipes: Mapping[str, Recipe]) -> Reading | None:
    """By the recipe that fits best. None if no pattern of any matches."""
    out = Collector(document.file, FORMAT)
    if len(recipes) > MOST_RECIPES:
        raise out.fault(f"over {MOST_RECIPES} recipes may be for it. Say which files each is for.")
    searches = [Search(name, recipe) for name, recipe in sorted(recipes.items())]
    crash, number = "", 0
    for number, line in document.lines(LONGEST_LINE):
        for search in searches:
            search.see(number, line)
        if not crash and CRASH.match(line):
            crash = f"line {number} says {quoted(line)}"
    best = max(searches, key=lambda search: search.fit)
    if not best.last:
        return None
    if len(rivals := [quoted(search.name) for search in searches if search.fit == best.fit]) > 1:
        raise out.fault(f"the recipes {listed(rivals)} fit it equally well. Say which files each is for.")
    _collect(best, out, crash or next(_failures(best, number if document.ends_in_mid_line else 0), ""))
    return out.reading()


def recipe_behind(reading: Reading) -> str:
    """The name of the recipe that the file was read by, if any."""
    traits = (trait for run in reading.runs if run.format == FORMAT for trait in run.traits)
    return next((trait.value for trait in traits if trait.name == TRAIT), "")


def _failures(search: Search, cut_line: int) -> Iterator[str]:
    missing = [key for key in search.patterns if key not in search.last]
    # A log without any count may get them from its name. One with only some would be miscounted.
    if not any(key in search.last for key in COUNTS):
        missing = [key for key in missing if key not in COUNTS]
    for key in missing:
        yield f"no line has its {FIGURES[key].lower()}, as in {quoted(search.recipe[key])}"
    if "finished" in search.recipe and not search.has_finished:
        yield f"no line says {quoted(search.recipe['finished'])}, so it did not finish"
    measured = search.last.get(search.measure)
    if measured and measured.line == cut_line and not measured.after and measured.text[-1].isdigit():
        yield f"the file ends within its {search.measure}, which may have been cut short"
    if cut_line and search.measure in search.varying and not search.has_finished:
        yield f"its {search.measure} was still changing where the file was cut short"


def _collect(search: Search, out: Collector, failure: str) -> None:
    measured = search.last.get(search.measure) or min(search.last.values())
    traits = (Trait("program", TRAIT, search.name),)
    run = out.run("scaling", measured.line, failure=failure, traits=traits, self_timed=True)
    out.version = quoted(search.name)
    out.state(run, "program", search.name)
    if failure:
        out.warn(f"This run does not count as a timing: {failure}.")
    for key, match in search.last.items():
        try:
            run = _with_figure(search, key, run, out)
        except InputError as error:
            raise out.fault(f"as its {FIGURES[key].lower()}, {error}", match.line) from error
    _add_cores(search, run, out)
    for key in (key for key in search.last if key in search.varying):
        if key != search.measure or "finished" not in search.recipe:
            told = f"several lines give a different {FIGURES[key].lower()}, and this last one counts."
            cure = " Say in the recipe what a finished run prints, so that a cut log is left out."
            out.warn(told + (cure if key == search.measure else ""), search.last[key].line)
    out.headline(run, "elapsed", "cores", "nodes")


def _with_figure(search: Search, key: str, run: Run, out: Collector) -> Run:
    match, pattern = search.last[key], search.recipe[key]
    if key in COUNTS:
        count = int(_above_zero(parse_count(match.text), match))
        if key in ("cores", "nodes"):
            out.add(run, key, count, match.line, text=match.text)
        return out.amend(run, **{key: count})
    if key == "size":
        size = _above_zero(parse_number(match.text), match)
        out.add(run, "problem_size", size, match.line, text=match.text)
        return out.amend(run, size=size)
    # The unit that follows the figure, or else the one in its label.
    word = r"\s*[\w-]+" if match.text[-1].isdigit() else ""  # A time has taken its unit along.
    unit = re.match(rf"{word}(?:(?: per | ?/ ?)\S+)?", match.after)
    beside = match.text + (unit[0] if unit else "")
    pace = split_pace(f"{beside} {pattern.partition('{}')[0]}")[0]
    if key == "time":
        if re.search(r"(?:/ ?| per )(?:s|sec|second|h|hour|day)\b", beside) or pace.is_known:
            raise InputError(f"{quoted(beside)} is a rate. Give its pattern as the rate.")
        seconds = parse_duration(match.text, unit=search.recipe.get("unit") or _unit_in(pattern))
        out.add(run, "elapsed", _above_zero(seconds, match), match.line, text=match.text)
        return run
    if "size" in search.recipe and not pace.is_known:
        raise InputError(f"{quoted(beside)} may count work that grows with the size. Mark the time instead.")
    seconds = pace.time_at(_above_zero(parse_number(match.text), match))
    out.add(run, "elapsed", seconds, match.line, text=match.text, place=f"as the time for one {pace.piece}")
    traits = (*run.traits, Trait("input", "timed for one", pace.piece))
    return out.amend(run, piece=pace.piece, remark=pace.remark, traits=traits)


def _above_zero(value: float, match: Match) -> float:
    if value <= 0:
        raise InputError(f"{quoted(match.text)} must be more than zero. Check the recipe's pattern.")
    return value


def _unit_in(pattern: str) -> str:
    """As in "Time (ms):", "time_min =" and "in hours". A bare "min" is more likely a minimum."""
    words = re.findall(r"(?:[(\[_/]|\bin )([^\W\d_]+)|([^\W\d_]{4,})", pattern.lower())
    return next((TIME_UNITS[word] for pair in reversed(words) for word in pair if word in TIME_UNITS), "s")


def _add_cores(search: Search, run: Run, out: Collector) -> None:
    if run.nodes and (total := run.cores or run.ranks) and total < run.nodes:
        cure = "The recipe needs the count over all nodes."
        raise out.fault(f"it gives fewer ranks or cores than nodes. {cure}", search.last["nodes"].line)
    # Threads alone on several nodes say nothing of the total.
    if run.cores or not (run.ranks or (run.threads and (run.nodes or 1) == 1)):
        return
    factors = [key for key in ("ranks", "threads") if key in search.last]
    cells = [Cell(search.last[key].line, FIGURES[key], search.last[key].text) for key in factors]
    out.add(out.amend(run, cores=run.workers), "cores", run.workers, place=" × ".join(factors), cells=cells)


def with_log(document: Document, reading: Reading, recipes: Mapping[str, Recipe]) -> Reading:
    """The file's reading, once the recipes have been tried on it."""
    if not reading.may_be_log:
        recipes = {name: recipe for name, recipe in recipes.items() if "files" in recipe}
    try:
        log = read_log(document, recipes) if recipes and document.is_text else None
    except InputError as error:
        named = str(error).startswith(document.file.name)
        return Reading(
            FORMAT, error=str(error) if named else f"{document.file.name}: {error}", may_be_log=True
        )
    if log is None:
        return reading
    # A job may describe its node in passing, and a profile still serves. Only another timing gives way.
    kept = {run.id for run in reading.runs if run.purpose != "scaling"}
    if any(run.purpose in ("counters", "profile") for run in reading.runs):
        remark = "No scaling point: the time may include a profiler."
        log = replace(log, runs=(replace(log.runs[0], purpose="profile", remark=remark),))
    if failure := next((run.failure for run in reading.runs if run.id not in kept and run.failure), ""):
        log = replace(log, runs=(replace(log.runs[0], failure=failure),), warnings=reading.warnings)
    if not kept:
        return replace(log, may_be_log=reading.may_be_log)
    return replace(
        reading,
        facts=(*(fact for fact in reading.facts if fact.run in kept), *log.facts),
        runs=(*(run for run in reading.runs if run.id in kept), *log.runs),
        warnings=tuple(dict.fromkeys((*reading.warnings, *log.warnings))),
        outputs=(*reading.outputs, *log.outputs),
        cells=reading.cells | log.cells,
    )

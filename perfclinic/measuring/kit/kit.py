"""From an assessment, and what earlier kits hand on, to a kit: for the site and the command line alike."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from decision_trees.bounded_toml import parse_toml
from perfclinic.files.toml import write_toml
from perfclinic.measuring.kit import texts
from perfclinic.measuring.kit.cost import EFFICIENCY
from perfclinic.measuring.kit.follow_ups import tried_in
from perfclinic.measuring.kit.jobs import Job, Planner
from perfclinic.measuring.kit.options import OPTIONS, parse_options
from perfclinic.measuring.kit.recipes import recipes_script
from perfclinic.model.description import parse_description
from perfclinic.model.errors import InputError
from perfclinic.model.formatting import listed, number, percent
from perfclinic.model.inputs import EvidenceFile, Inputs
from perfclinic.model.result import Result
from perfclinic.readers.recognising import MARK

IN_KIT = re.compile(r"(?:^|/)kit-([0-9]{1,6})/")
CHOICES = "choices.toml"
MOST_BYTES = 200_000


@dataclass(frozen=True)
class Kit:
    name: str  # Of its folder.
    jobs: list[Job]  # Empty where nothing is missing or unsettled.
    cost: str
    notes: list[str]  # What it lacks or assumes.
    files: dict[str, str]

    def write(self, parent: Path) -> Path:
        """Into a new folder, so that nothing is ever overwritten."""
        folder = parent / self.name
        try:
            folder.mkdir()
            for name, text in self.files.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8", newline="\n")
        except OSError as error:
            raise InputError(
                f"{folder}: {error.strerror}. Plan in a folder that you can write to."
            ) from error
        return folder

    def zipped(self) -> bytes:
        with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, text in self.files.items():
                archive.writestr(f"{self.name}/{name}", text)
        return packed.getvalue()


def suggested_choices(inputs: Inputs) -> dict[str, str]:
    """The last kit's, else what the assessment says."""
    typed = parse_description(inputs.description)
    lines = (line.partition("#")[0].split() for line in typed.get("pre_assessment.modules", "").splitlines())
    modules = "; ".join(" ".join(words) for words in lines if words)
    choices = {"partition": typed.get("machine.queue", ""), "modules": modules}
    choices |= earlier_choices(inputs.files)
    return {key: text for key, text in choices.items() if key in OPTIONS}


def plan_kit(inputs: Inputs, result: Result, given: Mapping[str, str], *, after: int = 0) -> Kit:
    """`given` has options as they were typed. `after` is the last kit's number, if the inputs may lack it."""
    choices = suggested_choices(inputs) | dict(given)
    options, tried = parse_options(choices), tried_in(inputs.files)
    earlier = earlier_choices(inputs.files)
    if any(choices.get(key, "") != earlier.get(key, "") for key in ("modules", "partition")):
        tried = replace(tried, unavailable=frozenset())  # The missing tools may be there now.
    planner = Planner(result, options, tried)
    name = f"kit-{max([after, *(kit_number(file.name) for file in inputs.files)]) + 1}"
    if not planner.jobs:
        return Kit(name, [], "", planner.notes, {})
    owners = {texts.RUN: texts.run_commands(planner.typed), texts.BUILD: texts.build_commands(planner.typed)}
    kept = {file: texts.carried_over(text) for file in owners if (text := latest_text(inputs.files, file))}
    notes, cost = [*_lacking(planner, is_first=not kept), *planner.notes], _cost(planner)
    stored = {key: text for key, text in choices.items() if key != "rubrics"}
    files = {
        **(owners | kept),
        "README.txt": texts.readme(planner.jobs, cost, notes),
        **{
            f"jobs/{j.name}.sh": texts.job_script(j, options, result.name, planner.node) for j in planner.jobs
        },
        "environment.sh": texts.environment(
            options, needs_size=planner.sizes != {1}, uses_mpi="MPI" in planner.models
        ),
        **texts.fixed_scripts(),
        "recipes.sh": recipes_script(options.threads),
        CHOICES: f"{MARK}\n# The next kit starts from these.\n{write_toml(stored).decode()}",
    }
    return Kit(name, planner.jobs, cost, notes, files)


def _lacking(planner: Planner, *, is_first: bool) -> Iterator[str]:
    if not is_first:
        yield "The build and run commands are the last kit's, with your edits. The scripts are new."
    elif "code.run_instructions" not in planner.typed:
        yield f"The request has no run instructions. Write the command into {texts.RUN}."
    if unset := [name for name in ("account", "partition", "modules") if not getattr(planner.options, name)]:
        yield f"Not given, so left to the cluster's defaults: {listed(unset)}."


def _cost(planner: Planner) -> str:
    most = number(sum(job.most_node_hours for job in planner.jobs), 3)
    bound = f"At most {most} node-hours, if every job runs to its time limit."
    if not planner.runtimes.known:
        return f"{bound} The likely cost is not known, because no run with a core count has been timed."
    likely = number(sum(job.node_hours or 0 for job in planner.jobs), 2)
    but = " without the GPU job" if any(job.node_hours is None for job in planner.jobs) else ""
    how = f"{planner.runtimes.source}, with {percent(EFFICIENCY)} efficiency beyond each count that was timed"
    return f"About {likely} node-hours{but}, estimated from {how}. {bound}"


def kit_number(name: str) -> int:
    """0 for a file outside any kit."""
    return max(map(int, IN_KIT.findall(name.replace("/", "//"))), default=0)


def latest_text(files: Iterable[EvidenceFile], name: str) -> str:
    found = [f for f in files if re.search(IN_KIT.pattern + re.escape(name) + "$", f.name)]
    if not (found := [file for file in found if 0 < file.size <= MOST_BYTES]):
        return ""
    with max(found, key=lambda file: kit_number(file.name)).open() as stream:
        return stream.read().decode(errors="replace")


def earlier_choices(files: Iterable[EvidenceFile]) -> dict[str, str]:
    try:
        stored = parse_toml(latest_text(files, CHOICES))
    except (ValueError, RecursionError):
        return {}  # They are only defaults.
    return {key: value for key, value in stored.items() if isinstance(value, str)}

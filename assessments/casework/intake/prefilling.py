"""Answers to the request that the evidence gives.

They are shown where nothing was typed, and never stored. So they follow the evidence, and cannot choose
the benchmark or put a rubric out of scope, as a person's answers may.
"""

from assessments.common.forms import LONGEST_LINE
from assessments.models import Assessment, Code
from perfclinic.model.result import Result
from perfclinic.model.setup import Aspect, Stated

ASPECT_OF: dict[str, Aspect] = {
    "name": "program",
    "revision": "version",
    "benchmark": "input",
    "dependencies": "libraries",
    "compilers": "compilers",
    "compiler_flags": "compiler_flags",
    "parallel_models": "parallel_models",
    "run_instructions": "command",
}


def prefilled(assessment: Assessment, result: Result) -> dict[str, Stated]:
    """By the keys of the request. Each fits its field, or it would fail a form that nobody changed."""
    stated = {each.aspect: each for each in result.setup.stated}
    if not 0 < len(result.setup.of("program")) <= Code.LONGEST_NAME:
        stated["program"] = Stated("program", assessment.code.name, "")
    found = {key: stated[aspect] for key, aspect in ASPECT_OF.items() if aspect in stated}
    unanswered = {key: each for key, each in found.items() if not assessment.request.get(key)}
    return {key: each for key, each in unanswered.items() if 0 < len(each.value) <= LONGEST_LINE}

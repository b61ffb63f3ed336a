from typing import get_args

import pytest
from django.http import QueryDict
from django.template.loader import render_to_string

from assessments.casework.hints import CHECKLIST
from assessments.casework.intake.hints import HINTS
from assessments.common.forms import SectionForm, merged
from assessments.machines.hints import MACHINE
from perfclinic.model.fields import FIELDS, SECTIONS, Kind

# For each kind: a field, what the browser sends and what is stored.
TYPED = {
    "line": ("code.name", "name=+Flow+", "Flow"),
    "prose": ("code.benchmark", "benchmark=one%0D%0Atwo%0D%0A", "one\ntwo"),
    "commands": ("code.job_script", "job_script=%0D%0A++a%0D%0A%09b%0D%0A", "  a\n\tb"),
    "flag": ("machine.exclusive", "exclusive=false", False),
    "choice": ("inter_node.scaling", "scaling=weak", "weak"),
    "choices": ("code.parallel_models", "parallel_models=MPI&parallel_models=HIP", ["MPI", "HIP"]),
    "runs": (
        "code.example_runs",
        "example_runs-0-runtime=&example_runs-1-runtime=1:40&example_runs-1-gpus=0&example_runs-1-ranks=",
        [{"runtime": "1:40", "gpus": "0"}],
    ),
    "count": ("machine.sockets", "sockets=2", "2"),
    "number": ("inter_node.complexity", "complexity=1.5", "1.5"),
    "ratio": ("gpu.occupancy", "occupancy=30+%25", "30 %"),
    "duration": ("gpu.runtime", "runtime=61m54s", "61m54s"),
    "size": ("machine.memory_per_node", "memory_per_node=256+GB", "256 GB"),
    "rate": ("core.peak", "peak=8.8+GFLOP/s", "8.8 GFLOP/s"),
    "operations": ("gpu.operations", "operations=3+TFLOP", "3 TFLOP"),
}


def sent(key, query):
    return SectionForm([FIELDS[key]], {}, QueryDict(query))


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_is_stored_as_typed_and_left_out_when_empty(kind):
    key, query, stored = TYPED[kind]
    filled, empty = sent(key, query), sent(key, "")
    assert filled.is_valid(), filled.errors
    assert empty.is_valid()
    section = merged({"other": "kept"}, filled.cleaned_data)
    assert section == {"other": "kept", FIELDS[key].key: stored}
    assert merged(section, empty.cleaned_data) == {"other": "kept"}


@pytest.mark.parametrize(
    ("key", "query"),
    [
        ("machine.memory_per_node", "memory_per_node=256"),
        ("machine.sockets", "sockets=0"),
        ("machine.sockets", "sockets=1.5"),
        ("code.name", "name=a%00b"),
        ("code.rubrics", "rubrics=speed"),
        ("code.example_runs", "example_runs-0-runtime=&example_runs-0-nodes=2"),
        ("code.example_runs", "example_runs-0-runtime=1+s&example_runs-0-hardware=a%00b"),
    ],
)
def test_what_a_folder_could_not_hold_is_refused(key, query):
    assert list(sent(key, query).errors) == [FIELDS[key].key]


@pytest.mark.parametrize(("stored", "ticked"), [(True, "true"), (False, "false"), (None, "")])
def test_a_flag_shows_its_three_states(stored, ticked):
    form = SectionForm([FIELDS["machine.exclusive"]], {"exclusive": stored})
    assert [radio.data["value"] for radio in form["exclusive"] if radio.data["selected"]] == [ticked]


def test_an_imported_folders_spellings_fill_the_form():
    form = SectionForm(SECTIONS["code"], {"parallel_models": "mpi", "dependencies": ["FFTW", "HDF5"]})
    assert form["parallel_models"].value() == ["MPI"]
    assert form["dependencies"].value() == "FFTW\nHDF5"


def test_the_error_summary_links_to_the_cell_at_fault():
    form = sent("code.example_runs", "example_runs-0-runtime=90+s&example_runs-0-nodes=two")
    page = render_to_string("parts/form.html", {"form": form, "csrf_token": "x"})
    assert '<a href="#id_example_runs_0">Example runtimes: Run 1, Nodes:' in page
    assert 'name="example_runs-0-nodes" value="two" id="id_example_runs_0" aria-invalid="true"' in page


@pytest.mark.parametrize(
    ("section", "hints"), [("code", HINTS), ("machine", MACHINE), ("pre_assessment", CHECKLIST)]
)
def test_every_question_has_help_and_its_example_figure_is_accepted(section, hints):
    asked = [field for field in SECTIONS[section] if field.key not in ("outcome", "reasons")]
    assert all(hints[field.key].help for field in asked)
    figures = {f.key: hints[f.key].example for f in asked if f.kind in ("count", "size", "duration")}
    assert all(figures.values())
    assert SectionForm(asked, {}, figures).errors == {}

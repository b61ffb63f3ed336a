import shutil
import subprocess
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from perfclinic.measuring.kit.kit import plan_kit
from perfclinic.measuring.kit.options import OptionError, parse_options
from perfclinic.model.inputs import Inputs
from perfclinic_site.cli import main
from tests.cases import CASES

MPI = '[code]\nparallel_models = ["MPI"]\n[machine]\ncores_per_node = 128\n'


def planned(folder, **choices):
    inputs = load_folder(folder)
    return plan_kit(inputs, assess_inputs(inputs), choices)


def runs(kit):
    """Nodes, ranks, threads and size of each timed run."""
    lines = (line.split() for job in kit.jobs for line in job.lines)
    return [tuple(map(int, words[2:6])) for words in lines if words[0] == "timed"]


def came_back(folder, series, timings, kit=1):
    (folder / "assessment.toml").write_text(MPI)
    (results := folder / f"kit-{kit}/results/{series}").mkdir(parents=True)
    for repeat, (nodes, ranks, size, seconds) in enumerate(timings):
        name = f"nodes-{nodes}_ranks-{ranks}_threads-1_size-{size}_repeat-{repeat}.txt"
        (results / name).write_text(f"# {name}\nreal {seconds:.2f}\nuser 0.01\nsys 0.01\n")


def test_a_first_plan_covers_the_deciding_counts_and_only_rubrics_that_apply(tmp_path):
    (tmp_path / "assessment.toml").write_text(MPI.replace("MPI", "OpenMP"))
    kit = planned(tmp_path)
    assert [job.name for job in kit.jobs] == ["describe", "core", "intra-node", "io", "profile"]
    assert runs(kit) == [(1, 1, threads, 1) for threads in (1, 2, 4, 8, 16, 32, 64, 77, 103, 128)]
    assert kit.cost.startswith("At most 8.28 node-hours")  # Four jobs of 2 h, and one of 17 min.
    assert "not known" in kit.cost


def test_the_cost_counts_the_warm_up_and_every_repeat(tmp_path):
    (tmp_path / "assessment.toml").write_text(MPI + '[intra_node]\nserial_time = "1 h"\n')
    kit = planned(tmp_path, rubrics="intra_node", cores="1,2", repeats="2")
    assert kit.jobs[1].node_hours == pytest.approx(2 * 1 + 3 / (2 * 0.6))


def test_a_second_plan_asks_for_the_deciding_and_noisy_counts_which_join_the_series(tmp_path):
    timings = [(1, 1, 1, 1280), (1, 1, 1, 1000), (1, 64, 1, 20), (1, 128, 1, 20)]
    came_back(tmp_path, "intra-node", timings)
    kit = planned(tmp_path, rubrics="intra_node", cores="1,64,128")
    assert (kit.name, [ranks for _, ranks, _, _ in runs(kit)]) == ("kit-2", [1, 77, 103])
    came_back(tmp_path, "intra-node", [(1, 77, 1, 20), (1, 103, 1, 20)], kit=2)
    shutil.make_archive(tmp_path / "later", "zip", tmp_path, "kit-2")
    shutil.rmtree(tmp_path / "kit-2")
    (series,) = assess_inputs(load_folder(tmp_path)).rubrics["intra_node"].series
    assert series.p60 == 77  # 1140 ÷ (77 × 20) = 0.74, and 0.55 on 103.


def test_a_second_plan_enlarges_the_problem_where_efficiency_fell(tmp_path):
    came_back(tmp_path, "inter-node", [(1, 128, 10, 100), (2, 256, 10, 55), (4, 512, 10, 50)])
    kit = planned(tmp_path, rubrics="inter_node", nodes="1,2,4", sizes="10")
    assert runs(kit) == [(3, 384, 1, 10), (4, 512, 1, 20)]  # 3 is the fewest that are 60% of 4.


def test_hybrid_ranks_are_whole_and_fill_the_nodes(tmp_path):
    (tmp_path / "assessment.toml").write_text(MPI)
    kit = planned(tmp_path, threads="4", cores="1,2,8,77,128", nodes="1,2")
    assert [run[:3] for run in runs(kit)] == [
        (1, 1, 1), (1, 1, 2), (1, 2, 4), (1, 19, 4), (1, 32, 4), (1, 32, 4), (2, 64, 4),
    ]  # fmt: skip
    with pytest.raises(OptionError, match="3 threads cannot fill a node"):
        planned(tmp_path, threads="3")


def test_a_second_plan_asks_only_for_open_questions_and_nothing_unavailable(tmp_path):
    came_back(tmp_path, "intra-node", [(1, 1, 1, 100), (1, 128, 1, 0.8)])
    assert {"core", "io", "profile", "messages"} <= {job.name for job in planned(tmp_path).jobs}
    (missing := tmp_path / "kit-1/results/unavailable").mkdir()
    for step in ("flops", "io", "profile", "messages"):
        record = f'{{"perfclinic":"tool","step":"{step}","obstacle":"it is missing."}}\n'
        (missing / f"{step}_job-1.jsonl").write_text(record)
    kit = planned(tmp_path)
    assert not {"core", "io", "profile", "messages", "topdown"} & {job.name for job in kit.jobs}
    assert "found no tool for these" in kit.notes[-1]
    assert "profile" in {job.name for job in planned(tmp_path, modules="gperftools").jobs}


def test_planning_again_keeps_the_first_kit_and_takes_over_its_edits(tmp_path, capsys):
    folder = shutil.copytree(CASES / "lammps", tmp_path / "lammps")
    assert main(["plan", str(folder), "--scheduler", "slurm", "--account", "p1"]) == 0
    assert "no run instructions" in capsys.readouterr().out
    (folder / "kit-1/owner/run-commands.txt").write_text("launch ./lmp\n")
    assert main(["plan", str(folder), "--scheduler", "slurm"]) == 0
    assert (folder / "kit-1/owner/run-commands.txt").read_text() == "launch ./lmp\n"
    assert (folder / "kit-2/owner/run-commands.txt").read_text().endswith("\nlaunch ./lmp\n")
    assert "#SBATCH --account=p1\n" in (folder / "kit-2/jobs/describe.sh").read_text()


@pytest.mark.parametrize("option", ["account", "partition", "gpu_partition", "qos", "mpi", "modules", "time"])
@pytest.mark.parametrize("text", ["a\n#SBATCH --nodes=9", "$(id)", "a --wrap=id", "-x", "a'b", "30&"])
def test_text_that_is_no_plain_name_is_refused(option, text):
    with pytest.raises(OptionError, match=f"--{option.replace('_', '-')}: "):
        parse_options({option: text})


@cache
def no_evidence():
    return assess_inputs(Inputs({}))


@settings(max_examples=20)
@given(st.text())
def test_the_owners_words_never_reach_a_script(text):
    words = f"$(own)\n{text}"
    inputs = Inputs({"code": dict.fromkeys(("name", "run_instructions", "job_script"), words)})
    files = plan_kit(inputs, replace(no_evidence(), description=inputs.description), {}).files
    assert [name for name, content in files.items() if "$(own)" in content] == ["owner/run-commands.txt"]
    assert all(line.isprintable() for line in files["owner/run-commands.txt"].expandtabs().split("\n"))


def test_every_script_passes_shellcheck(tmp_path):
    (tmp_path / "assessment.toml").write_text(MPI.replace('"MPI"', '"MPI", "CUDA"'))
    folder = planned(tmp_path, modules="1) gcc/13 2) likwid", mpi="pmix", nodes="1,2").write(tmp_path)
    checked = subprocess.run(["shellcheck", *folder.rglob("*.sh")], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")
    assert "module load gcc/13 " in (folder / "environment.sh").read_text()


@pytest.mark.parametrize(
    ("typed", "commands"),
    [
        ("module purge\nmodule load gcc/13 openmpi # Ours.", ["purge", "load gcc/13", "load openmpi"]),
        ("module --force purge && ml gcc; module list", ["--force purge", "load gcc"]),
        (
            "module use /apps/mods module swap cce gcc\nlikwid",
            ["use /apps/mods", "swap cce gcc", "load likwid"],
        ),
        (
            "Currently Loaded Modules:\n 1) env (S) 2) gcc\n\n Where:\n S: Module is Sticky",
            ["load env", "load gcc"],
        ),
    ],
)
def test_module_commands_keep_their_meaning(typed, commands):
    inputs = Inputs({"pre_assessment": {"modules": typed}})
    script = plan_kit(inputs, no_evidence(), {}).files["environment.sh"]
    lines = [line for line in script.splitlines() if line.startswith("module ")]
    assert lines == [f"module {command} || exit 1" for command in commands]


def test_another_command_is_not_taken_for_modules():
    with pytest.raises(OptionError, match="'export CC=gcc' is no module command"):
        parse_options({"modules": "module load gcc; export CC=gcc"})


@pytest.mark.parametrize(
    ("model", "choices", "note"),
    [
        ("MPI", {"cores": "1,2,4"}, "core counts given, the kit leaves out 1 and 4: the evidence holds"),
        ("MPI", {"nodes": "2"}, "node counts given, the kit leaves out 2: a series needs two"),
        ("MPI", {"nodes": "1,2", "rubrics": "io"}, "1 and 2: the inter-node rubric is not among those"),
        ("OpenMP", {"nodes": "1,2"}, "1 and 2: the inter-node rubric does not apply"),
    ],
)
def test_a_typed_count_is_run_or_noted(tmp_path, model, choices, note):
    came_back(tmp_path, "intra-node", [(1, 1, 1, 100), (1, 4, 1, 26)])
    (tmp_path / "assessment.toml").write_text(MPI.replace("MPI", model))
    assert note in " ".join(planned(tmp_path, **choices).notes)

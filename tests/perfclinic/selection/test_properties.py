"""What must hold of any mixture of workloads."""

from hypothesis import given, settings
from hypothesis import strategies as st

from perfclinic.files.decisions_file import choice_line
from tests.perfclinic.selection.evidence import assessed, io_log, sweep, table, timing

COUNTS = st.lists(st.sampled_from([1, 2, 3, 4, 6, 8]), min_size=1, max_size=4, unique=True)


@st.composite
def workload(draw, name, scale):
    """The files of one program. Its times are far from any other's on every count."""
    times = {n: round(scale * draw(st.floats(1 / n, 1)), 2) for n in draw(COUNTS)}
    command, folder = (
        f"./{name} {draw(st.sampled_from(['', 'in.dat', '-t {n}']))}",
        draw(st.sampled_from(["", f"{name}/"])),
    )
    files = draw(
        st.sampled_from(
            [
                sweep(f"{folder}{name}-", command, times),
                {f"{folder}{name}.csv": table(times, code=name)},
                {
                    f"{folder}{name}.log": "".join(
                        timing(t, f"mpirun -np {n} ./{name}") for n, t in times.items()
                    )
                },
            ]
        )
    )
    if draw(st.booleans()):
        files[f"{folder}{name}-io.txt"] = io_log(f"./{name}", draw(st.integers(1, 90)))
    if draw(st.booleans()) and not any(name.endswith(".csv") for name in files):
        files[f"{folder}{name}-serial.txt"] = timing(scale * draw(st.floats(0.5, 1)), f"./{name}")
    return files


def scores(files, **options):
    return {name: rubric.score for name, rubric in assessed(files, **options).rubrics.items()}


def verdicts(files):
    return [(r.verdict, r.score, r.score_range) for r in assessed(files).ordered_rubrics]


@settings(max_examples=150)
@given(workload("heat", 100), workload("solver", 5000), st.booleans())
def test_another_workloads_files_never_change_a_score_into_another_score(one, other, swap):
    own, added = (other, one) if swap else (one, other)
    before, after = scores(own), scores(own | added)
    assert all(after[name] in (score, None) for name, score in before.items() if score is not None), (
        own,
        added,
    )


@given(workload("heat", 100), workload("solver", 5000))
def test_with_the_benchmark_named_another_program_changes_nothing(own, added):
    added = {name: text for name, text in added.items() if not name.endswith(".csv")}
    request = 'run_instructions = "./heat"'
    assert scores(own | added, request=request) == scores(own, request=request)


@given(workload("heat", 100), workload("solver", 5000), workload("mesh", 300_000), st.data())
def test_the_order_and_names_of_unrelated_files_do_not_matter(one, two, three, data):
    files = one | two | three
    names = dict(zip(("heat", "solver", "mesh"), data.draw(st.permutations(["aa", "mm", "zz"])), strict=True))

    def renamed(name):
        for old, new in names.items():
            name = name.replace(old, new)
        return name

    shuffled = data.draw(st.permutations(list(files)))
    assert verdicts({renamed(name): files[name] for name in shuffled}) == verdicts(files)


@given(workload("heat", 100), workload("solver", 5000), st.sampled_from(["weak.csv", "other.csv"]), st.data())
def test_no_benchmark_combines_two_programs(one, other, unnamed, data):
    files = one | other | {unnamed: table({1: 900_000, 8: 910_000})}
    key = data.draw(st.sampled_from([each.key for each in assessed(files).selected.workloads]))
    workloads = assessed(files, choice_line("benchmark", key)).selected.workloads
    used = [part for each in workloads if each.use != "left_out" for part in each.parts]
    assert len({part.value for part in used if part.name == "Program"}) < 2

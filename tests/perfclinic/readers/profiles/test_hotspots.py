import pytest

from perfclinic.model.call_tree import CallTree, Frame, Path, Worker
from perfclinic.readers.samples.hotspots import hotspot_of
from tests.folders import read
from tests.profiles import by_scope, facts, figures, sample, warns


def perf(header, *rows, event="event 'cycles:u'", samples="4K"):
    head = [f"# Samples: {samples} of {event}", "# Event count (approx.): 2000000000", f"# {header}", "#"]
    return "\n".join([*head, *rows, ""])


@pytest.mark.parametrize(
    "report",
    [
        perf(
            "Overhead  Symbol    IPC   [IPC Coverage]", " 75.00%  [.] f(a, b)  -  -", " 25.00%  [k] g  -  -"
        ),
        perf("Overhead  Symbol  Shared Object", " 75,00%  [.] f(a, b)  app", " 25,00%  [.] g  app"),
        perf(
            "Overhead;Samples;Symbol;Shared Object", " 75.00% ; 3 ;[.] f(a, b);app", " 25.00% ; 1 ;[.] g;app"
        ),
        perf(
            "Overhead  sys  usr  Symbol",
            " 75.00%  1.00%  74.00%  [.] f(a, b)",
            " 25.00%  5.00%  20.00%  [.] g",
        ),
        perf(
            "Children  Self  Symbol",
            " 100.00%  90.00%  25.00%  60.00%  [.] g",
            "   |--75.00%--f(a, b)",
            " 75.00%  40.00%  75.00%  40.00%  [.] f(a, b)",
            event="events 'anon group { cycles, instructions }'",
        ),
        perf(
            "Overhead  Command  Shared Object  Symbol",
            " 40.00%  worker-1  app  [.] f(a, b)",
            " 35.00%  worker-2  app  [.] f(a, b)",
            " 25.00%  worker-1  app  [.] g",
        ),
    ],
    ids=["ipc", "decimal comma", "separator", "utilisation", "group", "threads"],
)
def test_perf_report_finds_own_shares_in_every_layout(report):
    reading = read(report)
    assert by_scope(reading, "time_share") == pytest.approx({"f(a, b)": 0.75, "g": 0.25})
    assert not reading.warnings


def test_perf_report_takes_time_only_from_events_that_measure_it():
    misses = perf("Overhead  Symbol", " 100.00%  [.] gather", event="event 'cache-misses'", samples="9K")
    clock = perf("Overhead  Symbol", " 100.00%  [.] solve", event="event 'cpu-clock'")
    both = read(misses + clock)
    assert figures(both, 0, "solve") == {"time_share": 1, "self_time": 2}
    assert figures(both, 1, "gather") == {"event_share": 1}
    assert "top_function" not in read(misses).values
    assert warns(read(misses), "do not show where time goes")


@pytest.mark.parametrize(
    ("report", "warning"),
    [
        (perf("Overhead  Symbol", " 60.00%  [.] f"), "cover only 60%"),
        (perf("Overhead  Symbol", " 100.00%  [.] 0x00007f12"), "no function's name"),
        (perf("Overhead  Symbol", " 100.00%  [.] f", samples="12 "), "only 12 samples"),
        (perf("Overhead  Shared Object", " 100.00%  app"), "ranks no symbols"),
        ("# Total Lost Samples: 70\n" + perf("Overhead  Symbol", " 100.00%  [.] f"), "lost samples (70)"),
    ],
)
def test_perf_report_says_why_a_profile_is_doubtful(report, warning):
    assert warns(read(report), warning)


def test_gprof_keeps_calls_and_reads_decimal_commas():
    reading = read(sample("gprof/flat-brief.txt").replace(".", ","))
    assert figures(reading, 0, "residual") == pytest.approx(
        {"time_share": 0.4086, "self_time": 2.15, "calls": 300}
    )


def test_a_cut_gprof_profile_gives_only_a_lower_bound_of_the_total():
    reading = read(sample("gprof/flat-brief.txt").partition(" 40.86")[0])
    assert facts(reading)["cpu_time"].bound == "lower"
    assert "cpu_time" not in reading.values
    assert warns(reading, "cover only 59%")


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_vtune_listing_takes_any_delimiter_and_keeps_overloads_apart(delimiter):
    reading = read(sample("vtune/functions.csv").replace(",", delimiter))
    assert by_scope(reading, "self_time") == {
        "advect": 6,
        "__kmp_barrier": 1.5,
        "advect (2)": 0.49,
        "main": 0.01,
    }
    assert not reading.warnings


def test_vtune_listing_as_aligned_text():
    reading = read(
        "Function   CPU Time  Module\n---------  --------  ------\n"
        "f(a, b)      1.990s  app\ng            0.010s  app\n"
    )
    assert by_scope(reading, "time_share") == pytest.approx({"f(a, b)": 0.995, "g": 0.005})


def test_a_cut_vtune_listing_marks_its_shares_as_upper_bounds():
    reading = read(sample("vtune/functions.csv").partition("advect,0.49")[0])
    assert facts(reading, 0, "advect")["time_share"].bound == "upper"
    assert warns(reading, "cut or limited")


def perf_table(event, count, *rows):
    head = f"# Samples: 9K of event '{event}'\n# Event count (approx.): {count}\n# Overhead  Symbol\n"
    return head + "".join(f"  {share}.00%  [.] {name}\n" for name, share in rows)


def test_a_hybrid_processors_tables_are_one_profile_for_each_run():
    small = perf_table("cpu_atom/cycles/P", 400, ("pack", 100))
    big = perf_table("cpu_core/cycles/P", 600, ("solve", 75), ("pack", 25))
    reading = read(small + big + small + big)
    assert len(reading.runs) == 2
    assert reading.values == {"top_function": "pack", "top_function_fraction": pytest.approx(0.55)}


@pytest.mark.parametrize(
    ("options", "command"),
    [
        ("-F 99 -g ./app in.dat", "./app in.dat"),
        ("--call-graph dwarf -e cycles -- app -n 3", "app -n 3"),
        ("-a -- sleep 10", ""),
        ("-p 4711", ""),
    ],
)
def test_perfs_header_names_the_program_if_it_watched_one(options, command):
    text = f"# cmdline : /usr/bin/perf record {options} \n" + perf_table("cycles", 9, ("solve", 100))
    assert read(text).runs[0].command == command


def test_vtunes_shares_for_each_kind_of_core_are_left_out():
    def shares(small):
        text = (
            "Elapsed Time: 2.0s\n Clockticks: 9\n Performance-core (P-core)\n  Retiring: 30.0% of Slots\n"
            f" Efficient-core (E-core)\n  Retiring: {small}% of Slots\n"
        )
        return [fact.value for fact in read(text).facts if fact.metric == "retiring"]

    assert (shares("0.0"), shares("60.0")) == ([0.3], [])


def frame(function, library="", *, own=False):
    return Frame(function, library, is_own=own)


STEP = frame("step", "app", own=True)


@pytest.mark.parametrize(
    ("frames", "activity", "is_python", "name"),
    [
        ([STEP, frame("dispatcher_vectorcall", "_umath.so")], "work", True, "step"),
        ([STEP, frame("savetxt")], "text", True, "step (in savetxt)"),
        ([STEP, frame("_find_and_load")], "start", True, "Start-up and imports"),
        ([STEP, frame("std::vector::at", "app")], "work", False, "step"),
        ([STEP, frame("dgemm_", "libopenblas.so.0")], "work", False, "step (in dgemm_)"),
        ([STEP, frame("__GI___libc_write", "libc.so.6")], "write", False, "step (in write)"),
        ([STEP, frame("PMPI_Wait", "libmpi.so.40")], "receive", False, "step (in the MPI library)"),
        ([frame("mca_btl_vader.so", "mca_btl_vader.so")], "mpi", False, "The MPI library"),
        ([frame("libgomp.so.1.0.0", "libgomp.so.1.0.0")], "idle", False, "The OpenMP runtime"),
        ([frame("[kernel]", "[kernel]")], "sleep", False, "The operating system"),
    ],
)
def test_a_sampled_hotspot_is_the_codes_own_function_or_says_what_it_is(frames, activity, is_python, name):
    path = Path(tuple(range(len(frames))), activity, (1,))
    assert (
        hotspot_of(CallTree("perf", 1, (Worker(),), tuple(frames), (path,), is_python=is_python), path)
        == name
    )

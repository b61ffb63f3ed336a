"""From a profiler's stacks to a call tree. The texts follow what the tools printed for our own programs."""

import struct

import pytest

from perfclinic.readers.samples import gperftools, perf_script, py_spy, summarising
from perfclinic.readers.samples.frames import Line, Symbol, plain_name
from perfclinic.readers.samples.stacks import KERNEL, POOLED, Call, Recording, Thread
from perfclinic.readers.samples.summarising import Setting, summarise

LIBRARIES = {"c": "libc.so.6", "gomp": "libgomp.so.1", "mpi": "libmpi.so.40", "m": "libm.so.6"}
LIBRARIES |= {"blas": "libopenblas.so.0", "f": "libgfortran.so.5", "btl": "mca_btl_vader.so"}
PERF = """\
my app 7/7 10.000000: PERF_RECORD_COMM exec: my app:7/7
my app 7/8 10.500000:    2000000
\tffffffff8172b06e vfs_write ([kernel.kallsyms])
\tffffffff8172b567 ksys_write ([kernel.kallsyms])
\t           f8350 __GI___libc_write+0x10 (/usr/lib/libc.so.6)
\t            1257 ns::save(int) (/home/a (b)/my app)
 ABI:2    AX:0x8    BX:0x10
my app 7/7 11.250000: PERF_RECORD_EXIT(7:7):(1:1)
"""


def stack(text):
    """ "main write@c kernel", where @ gives the library and ? is a function without a name."""
    calls = []
    for name, _, library in (word.partition("@") for word in text.split()):
        where = f"/usr/lib/{LIBRARIES[library]}" if library else "/home/app"
        calls.append(Call("", KERNEL) if name == "kernel" else Call(name.strip("?"), where, 1))
    return tuple(calls)


def tree_of(*stacks, symbols=None, ranks=1, threads=1):
    recording = Recording("perf")
    recording.period = 0.001
    for each in stacks:
        thread, calls, count = each if isinstance(each, tuple) else (Thread(1, 1), each, 1)
        recording.add(thread, stack(calls), count)
    return summarise(recording, Setting(ranks, threads, 1.0), symbols or {})


def test_perf_script_gives_stacks_times_and_registers():
    recording = perf_script.parse(PERF.splitlines())
    write = Call("__GI___libc_write", "/usr/lib/libc.so.6", 0xF8350)
    expected = (Call("ns::save(int)", "/home/a (b)/my app", 0x1257), write, Call("", KERNEL))
    assert recording.counts == {(Thread(7, 8), expected): 1}
    assert (recording.wall_time, recording.period) == (1.25, 0.002)
    assert recording.registers == {write: [{"AX": 8, "BX": 16}]}


def test_gperftools_addresses_become_offsets_into_their_files():
    records = [0, 3, 0, 4000, 0, 5, 2, 0x5010, 0x5021, 2, 2, 0x5010, 0x9001, 0, 1, 0]
    maps = "5000-6000 r-xp 00001000 00:00 1  /home/app\n9000-a000 r-xp 00000000 00:00 2  /lib/libc.so.6\n"
    recording = gperftools.parse([struct.pack("16Q", *records) + maps.encode()])
    leaf = Call("", "/home/app", 0x1010)
    assert recording.counts == {
        (Thread(1, 1), (Call("", "/home/app", 0x1020), leaf)): 5,
        (Thread(1, POOLED), (Call("", "/lib/libc.so.6", 0), leaf)): 2,
    }


def test_a_forked_python_worker_starts_at_its_own_function():
    recording = py_spy.parse(
        [
            'process 5:"python -c a;b";process 6:"python";thread (6): MainThread;<module> (/w/a.py:9);'
            "BaseProcess._bootstrap (/usr/lib/python3.11/multiprocessing/process.py:314);"
            "fit (/w/a.py:3);fit.<locals>.<listcomp> (/w/a.py:4) 40"
        ]
    )
    recording.sees_interpreter = True
    tree = summarise(recording, Setting(1, 1, 1.0, cpu_time=0.8), {})
    assert [(frame.function, frame.line) for frame in tree.frames] == [("fit", 4)]
    assert (tree.is_python, tree.paths[0].is_interpreted, tree.period) == (True, True, 0.02)


@pytest.mark.parametrize(
    ("name", "file", "plain"),
    [
        ("score._omp_fn.0", "a.c", "score"),
        ("solve.constprop.0.isra.0", "a.c", "solve"),
        (
            "ns::Grid<double>::step(int, std::vector<int> const&) const [clone ._omp_fn.1]",
            "",
            "ns::Grid::step",
        ),
        ("double (anonymous namespace)::norm<3>(double*)", "", "norm"),
        ("std::thread::_State_impl<std::tuple<sim::work(int)::{lambda()#1}> >::_M_run()", "", "sim::work"),
        ("__forces_MOD_coulomb._omp_fn.0", "a.f90", "forces::coulomb"),
        ("forces_mp_coulomb_", "", "forces::coulomb"),
        ("setup_", "a.F90", "setup"),
        ("setup_", "a.c", "setup_"),
        ("MAIN__", "a.f90", "main program"),
    ],
)
def test_a_function_has_the_name_that_its_author_gave_it(name, file, plain):
    assert plain_name(name, file) == plain


@pytest.mark.parametrize(
    ("calls", "activity", "place"),
    [
        ("main energy ?@m", "maths", "energy"),
        ("main step kernel", "system", "step"),
        ("main step free@c munmap@c kernel", "system", "step"),
        ("main step malloc@c", "bookkeeping", "step"),
        ("main save __fprintf_chk@c __printf_fp@c", "text", "save"),
        ("main save fprintf@c _IO_file_write@c __GI___libc_write@c kernel", "write", "save"),
        ("main load __libc_open64@c kernel", "metadata", "load"),
        ("main dump _gfortran_transfer_real_write@f snprintf@c", "text", "dump"),
        ("main dump _gfortran_transfer_array_write@f ?@f", "write", "dump"),
        ("main GOMP_parallel@gomp score._omp_fn.0 GOMP_critical_start@gomp", "lock", "score"),
        ("main advance GOMP_parallel@gomp ?@gomp", "team", "advance"),
        ("main advance GOMP_parallel@gomp ?@gomp kernel", "management", "advance"),
        ("main solve dgemm_@blas GOMP_parallel@gomp kernel_8x4@blas", "work", "solve"),
        ("main swap PMPI_Sendrecv@mpi ?@btl", "receive", "swap"),
        ("main norms pmpi_allreduce_@mpi", "collective", "norms"),
        ("main PMPI_Init@mpi read@c kernel", "start", "main"),
        ("main save PMPI_File_write_at_all@mpi", "write", "save"),
    ],
)
def test_time_in_a_library_is_its_callers(calls, activity, place):
    tree = tree_of(calls, (Thread(1, 1), "other", 1))
    path = next(path for path in tree.paths if tree.place_of(path).function == place)
    assert path.activity == activity


def test_a_nameless_function_of_a_runtime_is_known_by_the_call_that_led_to_it():
    calls = "GOMP_parallel@gomp score._omp_fn.0 ?@gomp"
    symbols = {stack(calls)[1]: Symbol(callee="GOMP_critical_start")}
    assert [tree_of(calls, symbols=each).paths[0].activity for each in (symbols, {})] == ["lock", "barrier"]


@pytest.mark.parametrize(
    ("function", "lines", "place"),
    [
        ("fill", [("fill", "a.c", 16), ("settle", "a.c", 8)], ("fill", 16)),
        ("main", [("main", "a.c", 30), ("fill", "a.c", 16), ("settle", "a.c", 8)], ("fill", 16)),
        ("main", [("main", "a.f90", 2), ("heat", "a.f90", 9), ("setup_", "a.f90", 4)], ("setup", 4)),
        ("std::run", [("std::run", "/usr/include/c++/12/thread", 1), ("work", "a.cpp", 5)], ("work", 5)),
    ],
)
def test_inlined_helpers_are_skipped(function, lines, place):
    tree = tree_of(function, symbols={stack(function)[0]: Symbol(function, [Line(*each) for each in lines])})
    assert [(frame.function, frame.line) for frame in tree.frames] == [place]


def test_a_launcher_is_no_worker_and_threads_that_come_and_go_are_pooled():
    ranks = tree_of((Thread(1, 1), "?@c", 5), (Thread(2, 2), "a", 90), (Thread(3, 3), "a", 10), ranks=2)
    assert [path.samples for path in ranks.paths] == [(90, 10)]
    pooled = tree_of((Thread(1, 1), "main", 1), *((Thread(1, n), "a", 5) for n in range(2, 42)), threads=2)
    assert [worker.threads for worker in pooled.workers] == [1, 2]


def test_a_rank_that_was_sampled_before_it_loaded_the_program_is_still_a_rank():
    recording, launching = Recording("perf"), (Call("", "/usr/bin/orterun", 1),)
    for process, calls, count in (
        (1, launching, 50),
        (2, launching, 1),
        (2, stack("a"), 9),
        (3, stack("a"), 8),
    ):
        recording.add(Thread(process, process), calls, count)
    assert summarise(recording, Setting(2, 1, 1.0), {}).paths[0].samples == (9, 8)


def test_a_launcher_that_loads_an_unknown_library_is_still_a_launcher():
    recording, loading = Recording("perf"), (Call("", "/usr/bin/orterun", 1), Call("", "/lib/libodd.so", 1))
    recording.add(Thread(1, 1), loading, 50)
    recording.add(Thread(2, 2), stack("a"), 90)
    assert [path.samples for path in summarise(recording, Setting(1, 1, 1.0), {}).paths] == [(90,)]


def test_a_tree_is_bounded_and_loses_no_sample(monkeypatch):
    monkeypatch.setattr(summarising, "MOST_PATHS", 10)
    tree = tree_of(*((Thread(1, 1), f"main f{n}", n) for n in range(1, 101)))
    assert (len(tree.paths), tree.samples) == (6, 5050)
    assert tree.place_of(tree.paths[1]).function == "f100"

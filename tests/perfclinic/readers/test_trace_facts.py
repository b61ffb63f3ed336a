"""Facts from summaries written out here, with a tick of one millisecond."""

from collections import Counter
from io import BytesIO

import pytest

from perfclinic.assessing import assess_inputs
from perfclinic.files.result_json import as_document
from perfclinic.model.inputs import EvidenceFile, Inputs
from perfclinic.model.trace import Bin, Location, Profile, Region, Summary
from perfclinic.readers.traces.analyses import efficiencies
from perfclinic.readers.traces.facts.summarising import reading_of

FILE = EvidenceFile("trace.zip", "0" * 64, 0, BytesIO)
WORK, PARALLEL = Region("work", "computation"), Region("!$omp parallel @a.c:1", "computation")
BARRIER = Region("!$omp implicit barrier @a.c:9", "openmp", "barrier")
JOIN, CONDITION = (Region(name, "threads", "barrier") for name in ("pthread_join", "pthread_cond_wait"))
LOCK = Region("pthread_mutex_lock", "threads", "lock")
POLL, WAIT = Region("MPI_Testall", "mpi"), Region("MPI_Wait", "mpi")
OPEN, WRITE, MPI_WRITE = (Region(name, "io") for name in ("open", "pwrite", "MPI_File_write_all"))


def assessed(*ranks):
    """A rank is a list of threads, and a thread {region: exclusive time, or that and the inclusive}."""
    regions = list(dict.fromkeys(region for rank in ranks for thread in rank for region in thread))
    locations = []
    for number, rank in enumerate(ranks):
        for index, thread in enumerate(rank):
            own, whole = zip(*(t if type(t) is tuple else (t, t) for t in thread.values()), strict=True)
            time = sum((Counter({r.kind: t}) for r, t in zip(thread, own, strict=True)), Counter())
            calls = tuple(500 if region is POLL else 1 for region in thread)
            profile = Profile(tuple(map(regions.index, thread)), calls, whole, own, whole, whole)
            locations.append(Location("", number, index, 0, sum(own), dict(time), profile))
    length = max(location.end for location in locations)
    trace = Summary("otf2", "", 1000, length, len(ranks), 2, tuple(regions), tuple(locations))
    return assess_inputs(Inputs({}, (FILE,)), read=lambda *_: reading_of(trace, FILE))


def answers(*ranks):
    return {each["id"]: each["answer"] for each in as_document(assessed(*ranks))["questions"]}


def test_io_is_the_slowest_rank_s_in_which_a_call_inside_another_counts_once():
    writer = {WORK: 500, MPI_WRITE: (100, 400), WRITE: 300, OPEN: 100}
    rubric = assessed([writer], [{WORK: 700, Region("MPI_Wait", "mpi"): 100, MPI_WRITE: 200}]).rubrics["io"]
    assert rubric.score == pytest.approx(1 - 0.4)
    assert rubric.workings[-1].result.text == "0.3"  # The mean of 0.4 and 0.2.
    assert not rubric.remarks


def test_one_rank_s_reading_is_not_added_to_another_s_writing():
    ranks = [{WORK: 850, WRITE: 150}], [{WORK: 880, Region("pread", "io"): 120}]
    assert assessed(*ranks).rubrics["io"].score == pytest.approx(0.85)


@pytest.mark.parametrize(("ticks", "verdict"), [(50, "good"), (150, "not_assessed"), (450, "serious_flaw")])
def test_threads_may_write_at_once_or_in_turn(ticks, verdict):
    thread = {WORK: 1000 - ticks, WRITE: ticks}
    assert assessed([thread] * 3).rubrics["io"].verdict == verdict


def test_opening_files_alone_gives_no_io_score():
    assert assessed([{WORK: 900, OPEN: 100}]).rubrics["io"].score is None


def test_without_posix_calls_only_a_serious_flaw_is_certain():
    assert assessed([{WORK: 900, MPI_WRITE: 100}]).rubrics["io"].rule.endswith("at most 0.900.")
    assert assessed([{WORK: 500, MPI_WRITE: 500}]).rubrics["io"].verdict == "serious_flaw"


@pytest.mark.parametrize(("ticks", "waiting"), [(50, "no"), (400, None), (900, "yes")])
def test_work_inside_a_critical_section_is_not_waiting(ticks, waiting):
    thread = {PARALLEL: (999 - ticks, 1000), Region("OpenMP critical", "openmp", "lock"): ticks, BARRIER: 1}
    assert answers([thread, thread]).get("T3") == waiting


@pytest.mark.parametrize(
    ("first", "second", "balanced", "waiting"),
    [
        ({WORK: 1000}, {WORK: 100, CONDITION: 900}, "no", "no"),
        ({WORK: 500, CONDITION: 500}, {WORK: 500, CONDITION: 500}, "yes", None),
        ({WORK: 850, LOCK: 150}, {WORK: 930, LOCK: 70}, "yes", "yes"),
        ({WORK: 850, LOCK: 150}, {WORK: 970, LOCK: 30}, "yes", "no"),
    ],
)
def test_neither_a_join_nor_an_idle_worker_is_contention(first, second, balanced, waiting):
    found = answers([{JOIN: 1000}, first, second])
    assert (found["T2"], found.get("T3")) == (balanced, waiting)


def test_threads_that_are_never_joined_may_wait_unseen():
    assert not answers([{WORK: 999, LOCK: 1}, {WORK: 999, LOCK: 1}]).keys() & {"T2", "T3", "T7"}


@pytest.mark.parametrize(("waits", "expected"), [((0, 600), ("no", "no")), ((300, 300), ("yes", "yes"))])
def test_at_a_barrier_only_the_wait_that_all_threads_have_counts(waits, expected):
    found = answers([{PARALLEL: (1000 - wait, 1000), BARRIER: wait} for wait in waits])
    assert (found["T2"], found["T3"]) == expected


def test_a_serial_phase_is_no_imbalance():
    region = {PARALLEL: (500, 501), BARRIER: 1}
    assert answers([{WORK: 500, **region}, region])["T2"] == "yes"


@pytest.mark.parametrize(
    ("bins", "even"),
    [([Bin(10, 12, 180, 1980)], "yes"), ([Bin(2, 3, 90, 180), Bin(20, 24, 90, 1800)], "no")],
)
def test_tasks_are_judged_by_their_durations(bins, even):
    thread = {
        PARALLEL: (5, 1000),
        Region("!$omp task @a.c:3", "computation", None, tuple(bins)): 990,
        BARRIER: 5,
    }
    found = answers([thread, thread])
    assert (found["T5"], found["T7"]) == ("no", even)


def test_much_management_means_that_tasks_are_too_short():
    thread = {PARALLEL: (800, 1000), Region("!$omp create task @a.c:3", "openmp"): 200}
    assert answers([thread, thread])["T5"] == "yes"


def test_ranks_that_poll_may_wait_unseen():
    busy = [{WORK: 990, WAIT: 10}]
    assert answers(busy, busy)["N7"] == "yes"
    assert not answers(busy, [{WORK: 990, POLL: 10}]).keys() & {"N3", "N7", "T2", "T3", "T7"}
    assert not efficiencies(assessed(busy, [{WORK: 990, POLL: 10}]).traces[0].summary).ranks


def test_an_idle_openmp_worker_is_no_hotspot():
    rest = Region("Working", "computation", placeholder=True)
    spots = assessed([{rest: 600, PARALLEL: 400}, {rest: 800, PARALLEL: 200}]).profiles[0].hotspots
    assert [spot.share for spot in spots] == pytest.approx([600 / 1200, 600 / 1200])

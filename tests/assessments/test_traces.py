import io
import json
import tarfile
from pathlib import Path

import pytest

from assessments.common.jobs.lease import Lease
from assessments.evidence import forms
from assessments.scoring.readings.keeping import as_file, as_row, keep
from perfclinic.readers.traces import opening
from perfclinic.readers.traces.facts.summarising import reading_of
from tests.assessments.evidence_pages import MARKUP, cited_links, leads_to_its_place, upload, url, words
from tests.jobs import run_due_jobs
from tests.traces.rings import ring
from tests.traces.summaries import summary, thread

SAMPLE = Path(__file__).parent.parent / "samples" / "otf2" / "mpi-imbalance.tar.gz"


@pytest.fixture(autouse=True)
def signed_in(client, assessor):
    client.force_login(assessor)


@pytest.fixture
def page_of(client, assessment):
    """Keeps a summary as the reading of a file that holds no trace, so a page can read nothing else."""

    def keep_summary(trace):
        upload(client, assessment, ("run.tar", b"\0"))
        evidence = assessment.evidence.get()
        keep([as_row(evidence, None, reading_of(trace, as_file(evidence)))])
        return lambda **query: client.get(url("evidence:trace", assessment, evidence.sha256), query)

    return keep_summary


def tar_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def functions(response):
    return [function.name for _, function in response.context["trace"].profile]


def test_a_real_trace_is_one_file_that_its_job_reads_once(client, assessment, monkeypatch):
    steps = []
    monkeypatch.setattr(Lease, "advance", lambda self, done, step: steps.append((done, step)))
    assert "Being read" in words(upload(client, assessment, (SAMPLE.name, SAMPLE.read_bytes())))
    run_due_jobs()
    assert steps == sorted(steps)
    assert [step for _, step in steps[-2:]] == ["Reading the trace", "Storing the reading"]

    monkeypatch.setattr(opening, "summary_of", None)
    address = url("evidence:trace", assessment, assessment.evidence.get().sha256)
    assert address in client.get(url("evidence:list", assessment)).text
    assert "Load balance" in words(client.get(address))
    links = [
        link for link in cited_links(client.get(url("results:page", assessment)).text) if address in link
    ]
    assert links
    assert leads_to_its_place(client, min(links))


def test_a_trace_without_its_anchor_says_so_and_has_no_page(client, assessment):
    upload(client, assessment, ("run.tar", tar_of({"traces/0.evt": b"\3"})))
    run_due_jobs()
    page = words(client.get(url("evidence:trace", assessment, assessment.evidence.get().sha256), follow=True))
    assert "Not counted run.tar: it has event files but no anchor file" in page
    assert "Load balance" not in page


def test_the_page_gives_every_analysis(page_of):
    page = words(page_of(ring())())
    # Useful time is 40, 80, 40 and 40 s of 100: 50 / 80, 80 / 100 and 50 / 100.
    for expected in ("unequal work.62.5%", "busiest worker.80%", "other two.50%", "80 s at most (rank 1)"):
        assert expected in page
    assert "Computation 50%, MPI 50%" in page
    assert "The loop runs 2 iterations, each of which calls solve and MPI_Recv." in page
    assert "40 s / 50 s / 80 s" in page
    assert "solve Computation 0.400 Rank 1, thread 0 40 s 0.100 4" in page  # (80 − 2 × 20) / 100.
    assert "messages: 7, with 3.05 kB in all. The median size is 8 B" in page


def test_the_profile_is_sorted_and_searched(page_of):
    page = page_of(summary(thread(0, solve=[90], write=[1, 1, 1], main=[5, 5])))
    assert functions(page()) == ["solve", "main", "write"]
    assert functions(page(sort="calls")) == ["write", "main", "solve"]
    assert functions(page(sort="name", q="E")) == ["solve", "write"]
    assert functions(page(q="i/o")) == ["write"]
    assert "No function matches" in words(page(q="absent"))
    assert "One function: write" in words(page(function=2))
    assert "no point-to-point message" in words(page(sort="?", function=99, by="?", page="?", sender=-1))


def test_the_matrix_of_many_ranks_is_merged_and_can_be_looked_into(page_of):
    page = page_of(ring(256))
    assert "Bytes sent, in blocks of 4 ranks, by sender and receiver. The largest cell has 3.03 kB" in words(
        page()
    )
    assert "Bytes sent, by sender and receiver. The largest cell has 3 kB" in words(page(sender=0))
    assert "Messages sent, by sender and receiver. The largest cell has 2." in words(
        page(sender=999, by="count")
    )
    assert "sent each other nothing" in words(page(sender=0, receiver=128))


def test_a_functions_name_stays_text(page_of):
    response = page_of(ring(name=MARKUP))(q=MARKUP)
    assert MARKUP in words(response)
    assert MARKUP not in response.text


def test_a_trace_without_calls_has_a_page(page_of):
    assert "The trace has no calls" in words(page_of(summary(thread(0, end=5)))())


def test_asv_results_are_counted_and_pointed_to_histories(client, assessment):
    result = {
        "version": 2,
        "commit_hash": "a" * 40,
        "date": 1,
        "params": {"machine": "node"},
        "env_name": "py",
    }
    result |= {"result_columns": ["result"], "results": {"time_one": [[1.0]], "time_two": [[2.0]]}}
    response = upload(
        client, assessment, ("asv.tar", tar_of({"node/aaaaaaaa-py.json": json.dumps(result).encode()}))
    )
    assert "2 benchmarks over 1 commit Add it to Histories" in words(response)


def test_only_an_archive_may_be_larger_than_a_file(client, assessment, monkeypatch):
    monkeypatch.setattr(forms, "LARGEST_FILE", 3)
    upload(client, assessment, ("run.TAR.gz", b"four"), ("run.log", b"five."))
    assert [file.name for file in assessment.evidence.all()] == ["run.TAR.gz"]


def test_the_profile_says_what_its_shares_are_of(page_of):
    page = words(page_of(summary(thread(0, pthread_join=[100]), thread(0, 1, solve=[100])))())
    assert "Shares are of the 20 s recorded on all threads. The hotspot table’s can differ" in page

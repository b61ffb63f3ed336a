import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessments.issuing.reports import services as reporting
from assessments.machines import services
from assessments.models import RegisteredMachine
from assessments.scoring.case import Case, result_of
from assessments.walks.graphs.services import add_version
from decision_trees.loading import installed_texts
from perfclinic.assessing import assess_inputs
from perfclinic.files.folder import load_folder
from perfclinic.files.stored_result import to_stored
from perfclinic.model.machines.decided import assessed_machine, machines_of
from perfclinic.readers.machines.loading import load_machine
from tests.assessments.evidence_pages import MARKUP, TIMES, upload, url, words
from tests.machine_output import ALL_CORES, LSCPU, NCU, ONE_CORE, PEAK
from tests.small_graphs import small_text


@pytest.fixture(autouse=True)
def signed_in(client, assessor, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    client.force_login(assessor)


@pytest.fixture
def small(assessor):
    figures = {"cores_per_node": "4", "memory_per_node": "16 GB", "scalar_peak": "8 GFLOP/s"}
    return services.register(assessor, {"name": "Small", **figures, "source": "likwid-bench"})[0]


def add(client, name, **files):
    chosen = [SimpleUploadedFile(file.replace("_", "."), content) for file, content in files.items()]
    return client.post(reverse("machines:add"), {"name": name, "uploads": chosen}, follow=True)


def as_sent(response):
    """What a browser would send of the page's form."""
    inputs = re.findall(r'<input [^>]*?name="([^"]+)"(?: value="([^"]*)")?', response.text)
    return {name: unescape(value) for name, value in inputs}


def change(client, page, **typed):
    return client.post(page, as_sent(client.get(page)) | {"source": "Measured again"} | typed, follow=True)


def pick(client, assessment, machine):
    response = client.post(url("machines:pick", assessment), {"machine": machine or ""}, follow=True)
    assessment.refresh_from_db()
    return response


def test_each_figure_leads_to_its_file_and_line(client):
    page = add(client, MARKUP, lscpu_txt=LSCPU, peak_txt=PEAK, ncu_csv=NCU, notes_txt=b"Nothing.")
    assert "Scalar peak of one core8 GFLOP/s peak.txt, line 6" in words(page)
    assert "No figure was taken from notes.txt" in words(page)
    assert "NVIDIA H200" in words(page)
    assert MARKUP not in page.text
    (link,) = re.findall(r'href="([^"]+)">peak.txt, line', page.text)
    assert re.search(r'class="cited-line".*MFlops/s: 8000', client.get(link).text)


def test_one_core_is_not_the_node_and_later_output_fills_the_gap(client):
    page = add(client, "Big", lscpu_txt=LSCPU, one_txt=ONE_CORE)
    assert "is not taken as the node's bandwidth. Stream on all 32 cores." in words(page)
    assert "Memory bandwidth of the nodeNot known" in words(page)
    page = client.post(page.request["PATH_INFO"], {"output": ALL_CORES.decode()}, follow=True)
    assert "Taken from the output: Memory bandwidth of the node: 200 GB/s." in words(page)


def test_useless_output_or_a_taken_name_registers_nothing(client, small):
    assert "No figure was taken" in words(add(client, "Big", times_csv=TIMES))
    assert "in the register already" in words(add(client, "SMALL"))
    assert "Give it a name" in words(add(client, ""))
    assert "big.toml: scalar_peak" in words(add(client, "Big", big_toml=b'scalar_peak = "fast"'))
    assert list(RegisteredMachine.objects.all()) == [small]


def test_a_typed_figure_needs_bytes_and_a_source(client, small):
    page = url("machines:node", small)
    assert "is in bits" in words(change(client, page, memory_bandwidth="200 Gb/s"))
    assert "Say where the figures" in words(change(client, page, memory_bandwidth="200 GB/s", source=""))
    shown = words(change(client, page, memory_bandwidth="200 GB/s", source="STREAM", memory_per_node=""))
    assert "200 GB/s STREAM" in shown
    assert "8 GFLOP/s likwid-bench" in shown
    assert "Memory per nodeNot known" in shown


def test_two_people_editing_do_not_overwrite_each_other_silently(client, small):
    page = url("machines:node", small)
    old_tab = as_sent(client.get(page)) | {"source": "Mine"}
    change(client, page, scalar_peak="9 GFLOP/s", memory_per_node="32 GB")
    told = client.post(page, old_tab | {"scalar_peak": "7 GFLOP/s"})
    assert "Someone changed this to “9 GFLOP/s”" in words(told)
    small.refresh_from_db()
    assert small.figures["scalar_peak"] == "9 GFLOP/s"
    client.post(page, as_sent(told))
    small.refresh_from_db()
    assert (small.figures["scalar_peak"], small.figures["memory_per_node"]) == ("7 GFLOP/s", "32 GB")


def test_accelerators_are_added_changed_removed_and_exported(client, small, tmp_path):
    page = url("machines:accelerator", small)
    change(client, client.post(page, {"preset": "NVIDIA H100 SXM"}).url, count="4", source="Order")
    change(client, page, name="Other", memory="16 GB")
    assert "lists Other already" in words(change(client, page, name="Other"))
    client.post(f"{page}?name=Other", {"remove": ""})
    exported = client.get(url("machines:export", small)).content
    (path := tmp_path / "small.toml").write_bytes(exported)
    (gpu,) = load_machine(path).accelerators
    assert (gpu.count, gpu.sources["count"], gpu.bandwidth) == (4, "Order", pytest.approx(3.35e12))
    assert "data sheet" in gpu.sources["bandwidth"]
    add(client, "Copy", small_toml=exported)
    small.refresh_from_db()
    assert RegisteredMachine.objects.get(name="Copy").figures == small.figures


def test_a_picked_machine_counts_and_changes_only_when_refreshed(client, assessment, small):
    upload(client, assessment, ("times.csv", TIMES))
    pick(client, assessment, small.pk)
    assert assessment.machine == {"name": "Small", "cores_per_node": "4", "memory_per_node": "16 GB"}
    # Efficiency is 0.625 on 4 cores, so C60 is the whole node.
    assert result_of(assessment).rubrics["intra_node"].score == 1
    client.post(url("casework:machine", assessment), assessment.machine | {"memory_per_node": "15 GB"})
    change(client, url("machines:node", small), name="Renamed", cores_per_node="8", memory_per_node="32 GB")
    assessment.refresh_from_db()
    assert [(m.name, m.cores_per_node) for m in machines_of(Case(assessment).inputs.decisions)] == [
        ("Small", 4)
    ]
    for name in ("casework:machine", "casework:pre_assessment"):
        assert "out of date. The register now says: Name: Renamed" in words(client.get(url(name, assessment)))
    assert "out of date" not in words(pick(client, assessment, small.pk))
    assert assessment.machine == {"name": "Renamed", "cores_per_node": "8", "memory_per_node": "15 GB"}
    assert assessment.events.first().summary == "refreshed Renamed from the register"
    assert [m.name for m in machines_of(Case(assessment).inputs.decisions)] == ["Renamed"]


def test_the_others_are_targets_until_they_retire(client, assessment, assessor, small):
    big, _ = services.register(assessor, {"name": "Big", "cores_per_node": 96})
    pick(client, assessment, small.pk)
    pick(client, assessment, big.pk)
    assert assessment.machine == {"name": "Big", "cores_per_node": 96}
    decisions = Case(assessment).inputs.decisions
    assert ([m.name for m in machines_of(decisions)], assessed_machine(decisions).name) == (
        ["Big", "Small"],
        "Big",
    )
    for machine in (small, big):
        client.post(url("machines:retire", machine))
    assert "has been retired" in words(pick(client, assessment, small.pk))
    assert [m.name for m in machines_of(Case(assessment).inputs.decisions)] == ["Big"]
    pick(client, assessment, None)
    assert machines_of(Case(assessment).inputs.decisions) == []


def test_an_export_scores_as_the_site_does(client, assessment, assessor, small, tmp_path):
    services.add_preset(services.register(assessor, {"name": "Big"})[0], assessor, "NVIDIA H100 SXM")
    pick(client, assessment, small.pk)
    (path := tmp_path / "export.zip").write_bytes(client.get(url("transfer:export", assessment)).getvalue())
    assert machines_of(load_folder(path).decisions) == machines_of(Case(assessment).inputs.decisions)
    assert to_stored(assess_inputs(load_folder(path))) == to_stored(result_of(assessment))


def test_an_issued_report_keeps_the_figures_it_used(client, assessment, assessor, small):
    upload(client, assessment, ("times.csv", TIMES))
    pick(client, assessment, small.pk)
    issued = result_of(assessment)
    report = reporting.issue_report(assessment, assessor, version=1, confirmed=reporting.fingerprint(issued))
    change(client, url("machines:node", small), cores_per_node="8", scalar_peak="4 GFLOP/s")
    assert reporting.holds(report, result_of(assessment))
    pick(client, assessment, small.pk)
    report.refresh_from_db()
    assert not reporting.holds(report, result_of(assessment))
    assert report.result == to_stored(issued)
    assert report.result["result"]["description"]["machine"]["cores_per_node"] == "4"


def test_more_machines_need_no_more_queries(client, assessment, assessor, small):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for page in (reverse("machines:list"), url("casework:machine", assessment)):
                assert "Small" in words(client.get(page))
        return len(made)

    pick(client, assessment, small.pk)
    before = queries()
    for number in range(3):
        services.register(assessor, {"name": f"Node {number}"})
    assert queries() == before


def test_a_new_machine_or_graph_does_not_change_an_issued_result(client, assessment, assessor):
    typed = {"runtime": "100 s", "operations": "1 TFLOP", "bytes_moved": "2 TB", "cores": "128"}
    assessment.figures = {"porting": typed, "core": {"peak": "10 GFLOP/s", "observed": "2 GFLOP/s"}}
    assessment.save()
    confirmed = reporting.fingerprint(result_of(assessment))
    reporting.issue_report(assessment, assessor, version=1, confirmed=confirmed)
    services.add_preset(services.register(assessor, {"name": "Big"})[0], assessor, "NVIDIA H100 SXM")
    add_version(small_text("build", B1=("b-fast", "b-slow")), assessor)
    add_version(re.sub(r"(?m)^version = \d+", "version = 99", installed_texts()["core"]), assessor)
    page = words(client.get(url("reporting:list", assessment)))
    assert "Version 1 holds the current result. A new version would add the porting target “Big" in page

    second = reporting.issue_report(assessment, assessor, version=2, confirmed=confirmed)
    assert reporting.holds(second, result_of(assessment))
    second.result["result"]["porting"]["targets"][0]["high"] = 1234.0  # As if corrected since.
    assert not reporting.holds(second, result_of(assessment))

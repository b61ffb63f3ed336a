"""Fills a site with one of everything, and proves that a site still holds it."""

from hashlib import sha256
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse

from assessments.accounts import invitations
from assessments.accounts.tokens import services as tokens
from assessments.api import creating, pushing
from assessments.casework import services as casework
from assessments.casework.dropping import assess_dropped
from assessments.casework.intake import services as intake
from assessments.evidence import services as evidence
from assessments.examples.importing import import_folder
from assessments.examples.services import HERE as EXAMPLES
from assessments.issuing.gallery.services import publish
from assessments.issuing.reports import services as reporting
from assessments.machines.services import register
from assessments.models import Assessment, Job, Stage, Study, User, VideoLink
from assessments.operations.catching_up import catch_up
from assessments.results import services as results
from assessments.scoring.case import result_of
from assessments.scoring.changes import decide
from assessments.studies.services import create as create_study
from assessments.walks.graphs.services import add_version
from decision_trees.loading import installed_graph, installed_texts
from perfclinic.model.result import Verdict
from tests.jobs import run_due_jobs

SAMPLES = Path(__file__).parent.parent / "samples"
PASSWORD = "correct horse"
REQUEST = {
    "name": "Flöw",
    "repository": "https://example.org/flow.git",
    "revision": "v1.2",
    "parallel_models": ["MPI"],
    "benchmark": "A cavity",
    "build_instructions": "make",
    "run_instructions": "./flow",
}


def fill():
    """Returns, as JSON, what `check` looks for."""
    owner, assessor, administrator = (
        User.objects.create_user(f"{role}@example.org", PASSWORD, name=role.title(), role=role)
        for role in ("owner", "assessor", "administrator")
    )
    pages = _fill_library(administrator)
    lammps = import_folder(EXAMPLES / "cases" / "lammps", assessor, is_example=True)
    flow = _assess(owner, assessor)
    confirmed = reporting.fingerprint(result_of(flow))
    report = reporting.issue_report(flow, assessor, version=1, confirmed=confirmed)
    run_jobs()
    publish(report, owner)
    intake.reassess(flow, owner)
    owner.identities.create(issuer="https://login.example.org", subject="1")
    own = _assess_own_code(owner)
    run_jobs()
    pages |= {
        reverse("results:page", args=[own.pk]): "Deal the particles out in turn.",
        reverse("reporting:page", args=[own.pk, own.reports.get().pk]): "Deal the particles out in turn.",
        reverse("reporting:sources", args=[own.pk, own.reports.get().pk]): "profile-cores-2.jsonl",
        reverse("gallery:list"): "Flöw",
        reverse("casework:queue") + "?q=lammps": "LAMMPS",
        reverse("casework:comments", args=[flow.pk]): "Is the cavity large enough?",
        reverse("casework:history", args=[flow.pk]): "issued version 1",
        reverse("evidence:list", args=[flow.pk]): "The node was shared.",
        reverse(
            "evidence:trace", args=[flow.pk, flow.evidence.get(name="trace.tar.gz").sha256]
        ): "Load balance",
        reverse("walks:summary", args=[flow.pk, "intra_node"]): "Seen in the profile.",
        reverse("results:page", args=[flow.pk]): "Threads wait at a barrier.",
        reverse("results:page", args=[lammps.pk]): "27 cores",
    }
    downloads = {
        reverse("evidence:download", args=[each.assessment_id, each.sha256]): each.sha256
        for each in [*flow.evidence.all(), *lammps.evidence.all()]
    } | {
        reverse("reporting:download", args=[flow.pk, each.pk, extension]): file["sha256"]
        for each in flow.reports.all()
        for extension, file in each.files.items()
    }
    return {
        "results": {str(each.pk): _outline(each) for each in (lammps, flow, own)},
        "pages": pages,
        "downloads": downloads,
        "token": tokens.make(assessor, "CI"),
        "pushed": str(_push(assessor, "8 GFLOP/s").pk),
    }


def _push(by, peak):
    assessment, _ = creating.create(by, {"name": "Nightly"}, "nightly", accepted=True)
    pushing.push(assessment, by, pushing.Folder({"core.peak": peak}, (), {}), overwrite=False)
    return assessment


def _fill_library(by):
    version = installed_graph("io").version
    text = installed_texts()["io"].replace(f"\nversion = {version}\n", "\nversion = 100\n")
    add_version(text.replace('title = "I/O"', 'title = "I/O at this centre"'), by)
    lscpu = ("lscpu.txt", (SAMPLES / "lscpu" / "two-sockets.txt").read_bytes())
    machine, _ = register(by, {"name": "Cluster"}, [lscpu])
    VideoLink.objects.create(concept="caches", title="Our course on caches", url="https://example.org/caches")
    invitations.invite("guest@example.org", "assessor", by)
    before = ContentFile(b"time\n10.1\n9.9\n10.0\n10.2\n9.8\n10.0\n", "before.csv")
    after = ContentFile(b"time\n5.1\n4.9\n5.0\n5.2\n4.8\n5.0\n", "after.csv")
    study = create_study(
        Study(kind="comparison", owner=by, title="New solver"), {"before": [before], "after": [after]}
    )
    return {
        reverse("graphs:list"): "I/O at this centre",
        machine.get_absolute_url(): "lscpu.txt",
        reverse("guide:concept", args=["caches"]): "Our course on caches",
        reverse("accounts:invitations"): "guest@example.org",
        study.get_absolute_url(): "50% less time",
    }


def _assess(owner, assessor):
    flow = intake.start_request(owner, REQUEST)
    intake.submit(flow, owner)
    casework.take(flow, assessor)
    casework.save_section(flow, assessor, "machine", {"name": "Cluster", "cores_per_node": "4"})
    casework.add_comment(flow, owner, "Is the cavity large enough?")
    casework.conclude(flow, assessor, Stage.ACCEPTED)
    files = [
        ContentFile(b"cores,time (s)\n1,100\n2,55\n4,50\n", "runs.csv"),
        ContentFile(b"cores,time (s)\n1,300\n2,290\n", "noisy.csv"),
        ContentFile((SAMPLES / "otf2" / "threads-contention.tar.gz").read_bytes(), "trace.tar.gz"),
    ]
    evidence.add_files(flow, assessor, files)
    run_jobs()
    evidence.set_aside(flow.evidence.get(name="noisy.csv"), assessor, "The node was shared.")
    evidence.type_figures(flow, assessor, {"core.peak": "10 GFLOP/s", "core.observed": "7 GFLOP/s"})
    core = result_of(flow).rubrics["core"]
    results.override_verdict(flow, assessor, core, Verdict.GOOD, "The kernel is bound by memory.")
    results.write_note(flow, assessor, "summary", "Threads wait at a barrier.")
    question = reverse("walks:question", args=[flow.pk, "intra_node", "T1"])
    assert client_of(assessor).post(question, {"action": "yes", "note": "Seen in the profile."}).url
    flow.refresh_from_db()
    return flow


def _assess_own_code(owner):
    """From what `diagnose` records, with every kind of edit to the summary."""
    recorded = sorted((EXAMPLES / "neighbours" / "before").iterdir())
    own = assess_dropped([ContentFile(path.read_bytes(), path.name) for path in recorded], owner).assessment
    run_jobs()
    cure = result_of(own).summary.kept[0].key
    for kind, subject, value in (
        ("wording", cure, "Deal the particles out in turn."),
        ("wording", "own-1", "Try more particles."),
        ("wording", "own-2", "Try fewer particles."),
        ("dropping", "own-2", True),
        ("order", "", ["own-1", cure]),
    ):
        decide(own, owner, "edited the summary", kind, subject, value)
    own.refresh_from_db()
    reporting.issue_report(own, owner, version=1, confirmed=reporting.fingerprint(result_of(own)))
    return own


def run_jobs():
    catch_up()
    while Job.objects.due().exists():
        run_due_jobs()
        catch_up()
    assert list(Job.objects.failing().values_list("kind", "error")) == []


def client_of(user):
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    return client


def _outline(assessment):
    """What a later release must still find. It may add to a result, and reword it."""
    result = result_of(assessment)
    return {
        "verdicts": {name: rubric.verdict.value for name, rubric in result.rubrics.items()},
        "scores": {name: rubric.score for name, rubric in result.rubrics.items()},
    }


def check(expected):
    copied = dict(Assessment.objects.values_list("pk", "overridden"))  # Before anything is scored again.
    client = Client(headers={"Host": "localhost"})
    assert client.login(username="administrator@example.org", password=PASSWORD)
    run_jobs()  # After an upgrade, the evidence is read again.
    for path, words in expected["pages"].items():
        assert words in client.get(path).text, path
    for path, checksum in expected["downloads"].items():
        assert sha256(client.get(path).getvalue()).hexdigest() == checksum, path
    for assessment_id, outline in expected["results"].items():
        found = _outline(Assessment.objects.get(pk=assessment_id))
        assert found["verdicts"] == outline["verdicts"]
        rubrics = result_of(row := Assessment.objects.get(pk=assessment_id)).ordered_rubrics
        assert copied[row.pk] == [rubric.name for rubric in rubrics if rubric.override]
        assert found["scores"] == pytest.approx(outline["scores"])
    if "token" in expected:
        assert tokens.find(expected["token"]).user.email == "assessor@example.org"
    if "pushed" in expected:  # Without its memory of the first push, the site would see a clash.
        again = _push(User.objects.get(email="assessor@example.org"), "9 GFLOP/s")
        assert (str(again.pk), again.figures) == (expected["pushed"], {"core": {"peak": "9 GFLOP/s"}})

"""An assessment with something of every kind, on a site with its own graph and machines."""

from io import BytesIO
from zipfile import ZipFile, ZipInfo

from django.core.files.base import ContentFile

from assessments.casework import services as casework
from assessments.evidence import services as evidence
from assessments.issuing.reports import services as reporting
from assessments.issuing.transfer.exporting import export_zip
from assessments.issuing.transfer.importing import import_zip
from assessments.machines import services as machines
from assessments.machines.snapshots import pick
from assessments.models import Assessment, Code, Stage
from assessments.results import services as results
from assessments.scoring import changes
from assessments.scoring.case import result_of
from assessments.walks.graphs import services as graphs
from decision_trees.loading import installed_texts
from perfclinic.files.folder import load_folder
from perfclinic.model.verdicts import Verdict
from tests.cases import CASES
from tests.jobs import run_due_jobs
from tests.small_graphs import small_text

SUMMARY = "Scaling ends at **27 cores**.\n\nΔt is “as measured”."
PORTING = {"porting.runtime": "100 s", "porting.memory": "30 GB"}


def zipped(files):
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content)
    return packed.getvalue()


def unzipped(data):
    archive = ZipFile(BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def exported(assessment):
    return b"".join(export_zip(assessment))


def imported(data, by):
    """From the bytes of a zip, or from its files."""
    return import_zip(ContentFile(zipped(data) if isinstance(data, dict) else data, "sent.zip"), by)


def issue(assessment, by, version=1):
    confirmed = reporting.fingerprint(result_of(assessment))
    return reporting.issue_report(assessment, by, version=version, confirmed=confirmed)


def rich_assessment(owner, assessor):
    """The LAMMPS example, from its request to its report."""
    typed = load_folder(CASES / "lammps").description
    assessment = Assessment.objects.create(
        code=Code.objects.create(name="LAMMPS"), stage=Stage.SUBMITTED, request=typed["code"]
    )
    assessment.memberships.create(user=owner, role="owner")
    casework.take(assessment, assessor)
    casework.add_comment(assessment, owner, "The input is `bench/in.lj`.")
    _add_machines(assessment, assessor)
    casework.conclude(assessment, assessor, Stage.ACCEPTED)
    sections = ("core", "intra_node", "gpu", "io")
    figures = {f"{name}.{key}": str(value) for name in sections for key, value in typed[name].items()}
    evidence.type_figures(assessment, assessor, figures | PORTING)
    _add_evidence(assessment, assessor)
    _decide(assessment, assessor)
    issue(assessment, assessor)
    casework.correct_comment(casework.add_comment(assessment, assessor, "Redy."), assessor, "It is ready.")
    run_due_jobs()
    return assessment


def _add_machines(assessment, by):
    home, _ = machines.register(by, {"name": "Cluster", "cores_per_node": "128", "memory_per_node": "256 GB"})
    pick(assessment, by, home)
    machines.add_preset(machines.register(by, {"name": "Booster"})[0], by, "NVIDIA H100 SXM")


def _add_evidence(assessment, by):
    other_code = {
        name: (CASES / "exagrype" / name).read_bytes() for name in ("openmp.csv", "assessment.toml")
    }
    files = {
        "runs/größe.csv": (CASES / "lammps" / "strong-scaling.csv").read_bytes(),
        "pasted.txt": (CASES / "hemelb" / "times.md").read_bytes(),
        "other.zip": zipped(other_code),
    }
    evidence.add_files(assessment, by, [ContentFile(content, name) for name, content in files.items()])
    run_due_jobs()
    for name in ("other.zip", "pasted.txt"):
        evidence.set_aside(assessment.evidence.get(name=name), by, "From another code")
    evidence.correct_columns(assessment.evidence.get(name="runs/größe.csv"), by, {"time_unit": "s"})


def _decide(assessment, by):
    graphs.add_version(small_text("build", B1=("b-fast", "b-slow")), by)
    changes.decide(assessment, by, "began a walk", "graph", "intra_node", installed_texts()["intra_node"])
    changes.decide(assessment, by, "answered", "answer", "intra_node/T1", {"answer": "no"}, reason="Pinned")
    result = result_of(assessment)
    results.override_verdict(assessment, by, result.rubrics["core"], Verdict.GOOD, "Bound by memory")
    results.dismiss_check(assessment, by, result.checks[0], "Known and accepted")
    results.write_note(assessment, by, "summary", "A first draft")
    results.write_note(assessment, by, "summary", SUMMARY)

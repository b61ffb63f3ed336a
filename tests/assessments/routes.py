"""Every route of the site, and something real for each of their arguments."""

import pytest
from django.core.files.base import ContentFile
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from assessments.evidence.services import add_files
from assessments.issuing.gallery.services import publish
from assessments.issuing.reports import making, services
from assessments.models import Assessment, Code, Invitation, Job, RegisteredMachine, Study, VideoLink
from assessments.scoring.case import result_of
from assessments.studies.services import create
from decision_trees.loading import installed_graph


def routes(patterns=None, namespace="", arguments=()):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        needed = (*arguments, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            prefix = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, prefix, needed)
        else:
            yield f"{namespace}{pattern.name}", needed


@pytest.fixture
def arguments(assessment, assessor, owner, outsider, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(making, "render_pdf", lambda result, edition: b"%PDF")
    (arrival,) = add_files(assessment, assessor, [ContentFile(b"cores,time\n1,100\n2,60\n", "runs.csv")])
    result = result_of(assessment)
    report = services.issue_report(assessment, assessor, version=1, confirmed=services.fingerprint(result))
    making.make_files(report.pk, lambda progress, step: None)
    machine = RegisteredMachine.objects.create(name="Cluster")
    runs = [ContentFile(b"time\n1\n", "runs.csv")]
    study = create(Study(kind="comparison", owner=owner, title="Runs"), {"before": runs, "after": runs})
    deleted = Assessment.objects.create(
        code=Code.objects.create(name="Gone"), stage="submitted", deleted_at=timezone.now(), deleted_by=owner
    )
    return {
        "deleted_id": deleted.pk,
        "study_id": study.pk,
        "history_id": create(Study(kind="history", owner=owner, title="Runs"), {"": runs}).pk,
        "input_id": study.inputs.first().pk,
        "machine_id": machine.pk,
        "output_id": machine.outputs.create(name="lscpu.txt", data=b"Socket(s): 2").pk,
        "assessment_id": assessment.pk,
        "comment_id": assessment.comments.create(author=owner, author_name="Owner", text="Why?").pk,
        "code_id": assessment.code_id,
        "user_id": outsider.pk,
        "token": "forged",
        "slug": "code",
        "checksum": arrival.evidence.sha256,
        "fact_id": result.rubrics["intra_node"].workings[-1].result.fact,
        "graph_id": "intra_node",
        "version": installed_graph("intra_node").version,
        "file_type": "toml",
        "concept_id": "caches",
        "tool_id": "perf",
        "video_id": VideoLink.objects.create(concept="caches", title="Caches", url="https://example.org").pk,
        "question_id": "T1",
        "outcome_id": "t-serial",
        "report_id": report.pk,
        "extension": "pdf",
        "uidb64": "forged",
        "invitation_id": Invitation.objects.create(email="invited@example.org", invited_by=assessor).pk,
        "publication_id": publish(report, owner).pk,
        "job_id": Job.objects.get(target=report.pk).pk,
        "token_id": owner.tokens.create(name="CI", sha256="0" * 64).pk,
    }

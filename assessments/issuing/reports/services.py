"""Asking for reports. The result is frozen here; a job makes the files."""

import json
from functools import partial
from hashlib import sha256

from django.db import transaction

from assessments.common.jobs.queue import enqueue
from assessments.common.refusal import RefusedError
from assessments.common.storage import Stored, discard
from assessments.models import Assessment, Job, Report, Stage, User
from assessments.scoring import changes
from assessments.scoring.case import Case, result_of
from perfclinic.files.stored_result import Content, estimates_of, findings_of, from_stored, to_stored
from perfclinic.model.diagnosis import Conclusion
from perfclinic.model.formatting import listed
from perfclinic.model.result import Result

JOB_KIND = "report"


class OutOfDateError(Exception):
    """What the assessor confirmed is no longer what would be issued."""


@transaction.atomic
def request_pre_assessment_report(assessment: Assessment, by: User) -> Report:
    """Each outcome releases the next version."""
    assessment.lock()
    result, last = result_of(assessment), last_released(assessment, Report.Kind.PRE_ASSESSMENT)
    if last and holds(last, result):
        return last
    return _create(assessment, by, Report.Kind.PRE_ASSESSMENT, version_after(last), result)


@transaction.atomic
def request_draft(assessment: Assessment, by: User) -> Report:
    """An assessment has one draft at most. Asking again for the same one changes nothing."""
    assessment.lock()
    result, draft = result_of(assessment), assessment.reports.drafts().first()
    failed = assessment.jobs.filter(kind=JOB_KIND, state=Job.State.FAILED)
    is_same = draft and draft.author == by and draft.result == to_stored(result)
    if draft and is_same and not failed.filter(target=draft.pk).exists():
        return draft
    _discard_drafts(assessment)
    return _create(assessment, by, Report.Kind.FINAL, None, result)


@transaction.atomic
def issue_report(assessment: Assessment, by: User, *, version: int, confirmed: str) -> Report:
    """Issue `version`, holding the result whose fingerprint was `confirmed`. Safe to repeat."""
    assessment.lock()
    case = Case(assessment)
    if unread := [each.evidence for each in case.readings.awaited]:
        raise RefusedError(f"Nothing was issued: the report would lack {listed(unread)}, not yet read.")
    result, last = case.result, last_released(assessment)
    if fingerprint(result) != confirmed:
        raise OutOfDateError
    if last and last.version == version and holds(last, result):
        return last
    if version != version_after(last):
        raise OutOfDateError
    _discard_drafts(assessment)
    report = _create(assessment, by, Report.Kind.FINAL, version, result)
    assessment.stage = Stage.ISSUED
    assessment.save(update_fields=["stage"])
    changes.record(assessment, by, f"issued version {version} of the report", owner_sees=True)
    return report


def last_released(assessment: Assessment, kind: Report.Kind = Report.Kind.FINAL) -> Report | None:
    return assessment.reports.released().filter(kind=kind).order_by("version").last()


def version_after(report: Report | None) -> int:
    return report.version + 1 if report and report.version else 1


def reports_with_jobs(assessment: Assessment, user: User) -> list[tuple[Report, Job | None]]:
    """Newest first. A report that has its files needs no job."""
    # Jobs first: one that finishes between the two queries then leaves a report with files.
    jobs = {job.target: job for job in assessment.jobs.filter(kind=JOB_KIND)}
    reports = assessment.reports.visible_to(user).defer("result")
    return [(report, None if report.files else jobs.get(report.pk)) for report in reports]


def holds(report: Report, result: Result) -> bool:
    """Nothing that it says would now be said otherwise. A machine that has come or gone changes nothing."""
    stored = to_stored(result)
    return _same_advice(report, stored) and findings_of(report.result) == findings_of(stored)


def is_only_reworded(report: Report, result: Result) -> bool:
    """An earlier release made it, and this one concludes the same from the same work."""
    then, stored = from_stored(report.result), to_stored(result)
    if (report.result["schema"], then.version) == (stored["schema"], result.version):
        return False
    return _same_advice(report, stored) and _substance(then) == _substance(from_stored(stored))


def _same_advice(report: Report, stored: Content) -> bool:
    then, now = estimates_of(report.result), estimates_of(stored)
    return all(then[target] == now[target] for target in then.keys() & now.keys())


def _substance(result: Result) -> tuple[object, ...]:
    """What is concluded and what people gave, without the sentences that Perfclinic puts round them."""
    diagnosis = result.diagnosis
    steps = ((walk.id, step) for walk in diagnosis.walks for step in walk.steps)
    return (
        result.description,
        result.summary_note,
        result.summary.edits,
        [(each.verdict, each.score_text, each.override, each.note) for each in result.ordered_rubrics],
        set(map(_claim, diagnosis.findings)),
        set(map(_claim, diagnosis.leads)),
        {
            (graph, step.subject, step.question.id): step.answer
            for graph, step in steps
            if step.answer and step.answer.origin == "assessor"
        },
        {check.dismissal for check in result.checks if check.dismissal},
        {(file.sha256, file.exclusion) for file in result.files},
    )


def _claim(found: Conclusion) -> tuple[object, ...]:
    gain = round(found.gain or 0, 2)
    return found.graph, found.outcome.id, found.subject, found.contradicted, gain


def additions(report: Report, result: Result) -> list[str]:
    """What the site has gained since, which a new version would print."""
    then = from_stored(report.result)
    known = estimates_of(report.result)
    targets = [name for name in estimates_of(to_stored(result)) if name not in known]
    versions = {(walk.id, walk.version) for walk in then.diagnosis.walks}
    graphs = [
        f"version {walk.version} of the graph “{walk.title}”"
        for walk in result.diagnosis.walks
        if walk.steps and (walk.id, walk.version) not in versions
    ]
    machines = [f"the porting target “{name}”" for name in targets]
    added = [*machines, *dict.fromkeys(graphs)]
    if result.since_last and result.since_last != then.since_last:
        added.append("the comparison with the last assessment as it now stands")
    return added


def fingerprint(result: Result) -> str:
    return sha256(json.dumps(findings_of(to_stored(result)), sort_keys=True).encode()).hexdigest()


def _create(assessment: Assessment, by: User, kind: str, version: int | None, result: Result) -> Report:
    report = assessment.reports.create(
        kind=kind, version=version, result=to_stored(result), author=by, author_name=str(by)
    )
    enqueue(assessment, JOB_KIND, report.pk)
    return report


def _discard_drafts(assessment: Assessment) -> None:
    for draft in assessment.reports.drafts().select_for_update().defer("result"):
        files = [Stored(**file) for file in draft.files.values()]
        assessment.jobs.filter(kind=JOB_KIND, target=draft.pk).delete()
        draft.delete()
        transaction.on_commit(partial(discard, files), robust=True)

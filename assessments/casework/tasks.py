"""Where an assessment stands, as the task list of an owner or an assessor."""

from typing import Literal, NamedTuple

from django.urls import reverse

from assessments.casework.intake.steps import STEPS, missing
from assessments.evidence.listing import listing
from assessments.models import Assessment, Report, Stage
from assessments.scoring.case import Case
from assessments.walks.topics import doubted, topics_of
from perfclinic.model.formatting import counted, listed
from perfclinic.model.verdicts import FLAWED, JUDGEMENTS, RUBRICS, Verdict

Status = Literal["Done", "Started", "To do", "Waiting", "Not yet", "Optional"]
WALK = "Walk a decision graph"


class Task(NamedTuple):
    title: str
    status: Status
    hint: str = ""
    url: str = ""


def _url(assessment: Assessment, name: str, *more: str) -> str:
    return reverse(name, args=[assessment.pk, *more])


def owner_tasks(assessment: Assessment) -> list[Task]:
    """Says nothing of the assessor's work that has not been released."""
    stage, request, reports = assessment.stage, _url(assessment, "intake:request"), "reporting:list"
    tasks = [_request_task(assessment)]
    if stage == Stage.DRAFT:
        ready = not missing(assessment.request)
        hint = "Until then, only you can see it."
        tasks.append(Task("Check and submit the request", "To do" if ready else "Not yet", hint, request))
    title, hint = "Get the pre-assessment", "An assessor builds the code and runs the benchmark once."
    if assessment.is_with_owner:
        tasks.append(Task(title, "Not yet", hint))
    elif stage == Stage.SUBMITTED:
        tasks.append(Task(title, "Waiting", hint))
    elif "outcome" in assessment.checklist:  # A dropped folder has had none.
        tasks.append(Task(title, "Done", "Its short report is yours to download.", _url(assessment, reports)))
    title = "Get the assessment report"
    if stage == Stage.ISSUED:
        tasks.append(Task(title, "Done", "Questions are welcome in the comments.", _url(assessment, reports)))
    elif stage != Stage.REJECTED:
        hint = "The assessor measures the code, scores it and looks into what holds it back."
        tasks.append(Task(title, "Waiting" if stage == Stage.ACCEPTED else "Not yet", hint))
    return tasks


def _request_task(assessment: Assessment) -> Task:
    request = _url(assessment, "intake:request")
    if assessment.stage == Stage.RETURNED:
        return Task("Change and resubmit the request", "To do", "Follow the assessor's reasons.", request)
    if assessment.stage != Stage.DRAFT:
        return Task("Submit the request", "Done", url=request)
    if gaps := missing(assessment.request):
        hint = f"{counted(len(gaps), 'required answer')} to go, in {len(STEPS)} short steps."
        return Task("Describe the code", "To do", hint, _url(assessment, "intake:step", gaps[0][0].slug))
    return Task("Describe the code", "Done", url=request)


def assessor_tasks(assessment: Assessment, *, is_mine: bool) -> list[Task]:
    tasks = pre_assessment_tasks(assessment, is_mine=is_mine)
    if assessment.stage == Stage.REJECTED:
        return [task for task in tasks if task.status == "Done"]
    later = _assessment_tasks(assessment)
    if is_mine and assessment.stage == Stage.ACCEPTED:
        hint = "Slurm scripts for what is missing or unsettled, with their cost in node-hours."
        later.insert(0, Task("Download measurement kit", "Optional", hint, _url(assessment, "kits:kit")))
    if not assessment.is_accepted:
        later = [Task(task.title, "Not yet") for task in later]
    return tasks + later


def pre_assessment_tasks(assessment: Assessment, *, is_mine: bool) -> list[Task]:
    def page(name: str) -> str:
        return _url(assessment, f"casework:{name if is_mine else 'pre_assessment'}")

    has_files = assessment.is_accepted  # None can be added before.
    knows_node = "cores_per_node" in assessment.machine or (has_files and _files_give_cores(assessment))
    machine_hint = (
        "" if knows_node else "The intra-node score needs the node's physical cores: paste lscpu's output."
    )
    tasks = [Task("Describe the machine", "Done" if knows_node else "To do", machine_hint, page("machine"))]
    # After the outcome an empty checklist is no longer what comes next.
    if assessment.checklist.keys() - {"outcome", "reasons"}:
        tasks.append(Task("Fill in the checklist", "Done", url=page("checklist")))
    elif not assessment.is_accepted:
        hint = "Build the code and run the benchmark as the request says."
        tasks.append(Task("Fill in the checklist", "To do", hint, page("checklist")))
    if assessment.is_accepted and "outcome" not in assessment.checklist:  # Nobody was asked.
        return tasks
    title, summary = "Decide the outcome", _url(assessment, "casework:pre_assessment")
    if assessment.stage == Stage.SUBMITTED:
        return [*tasks, Task(title, "To do", "Accept, return or reject the request.", page("outcome"))]
    if assessment.stage == Stage.RETURNED:
        return [*tasks, Task(title, "Waiting", "The owner is changing the request.", summary)]
    return [*tasks, Task(title, "Done", url=summary)]


def _files_give_cores(assessment: Assessment) -> bool:
    facts = (fact for file in listing(Case(assessment)) if file.counts for fact in file.reading.facts)
    return any(fact.metric == "cores_per_node" for fact in facts)


def _assessment_tasks(assessment: Assessment) -> list[Task]:
    def titles(*verdicts: Verdict) -> str:
        found = assessment.verdicts
        return ", ".join(t for v in verdicts for name, t in RUBRICS.items() if found.get(name) == v)

    scored, unscored, flawed = titles(*JUDGEMENTS), titles(Verdict.NOT_ASSESSED), titles(*FLAWED)
    has_walked = assessment.decisions.filter(kind__in=["answer", "figure"]).exists()
    case = Case(assessment) if assessment.is_accepted else None
    asking = [rubric.title for rubric in case.result.ordered_rubrics if rubric.question] if case else []
    has_note = assessment.decisions.filter(kind="note").exists()
    is_issued = assessment.stage == Stage.ISSUED
    has_draft = assessment.reports.filter(kind=Report.Kind.FINAL).exists()

    until_issued = "" if assessment.is_self_assessed else "The owner sees no result until then."

    def status(done: bool) -> Status:
        return "Done" if done or is_issued else "To do" if scored else "Not yet"

    return [
        *(_benchmark_tasks(case) if case else ()),
        Task(
            "Add evidence",
            # A rubric may stay unmeasured for good, so that alone does not hold up what comes next.
            "Done" if is_issued or (scored and not unscored) else "Started" if scored else "To do",
            f"Not yet assessed: {unscored}." if unscored else "",
            _url(assessment, "evidence:list"),
        ),
        Task(
            "Review the results",
            "To do" if asking and not is_issued else status(has_note or has_walked or has_draft),
            f"A question waits for your answer: {', '.join(asking)}."
            if asking
            else "Read the checks beside each score, and write your notes.",
            _url(assessment, "results:page"),
        ),
        (_doubts_task(case) or _walks_task(case, flawed))
        if case and (scored or has_walked)
        else Task(WALK, status(False), "No verdict calls for one so far.", _url(assessment, "walks:topics")),
        Task(
            "Issue the report",
            status(False),
            "A reissue makes a new version." if is_issued else until_issued,
            _url(assessment, "reporting:list"),
        ),
    ]


def _benchmark_tasks(case: Case) -> list[Task]:
    """Where every candidate gives the same verdicts, no rubric asks, yet the walks lack their evidence."""
    if not (titles := case.undecided_workloads):
        return []
    hint = f"The evidence holds different workloads: {listed(titles, 3)}."
    return [Task("Choose the benchmark", "To do", hint, _url(case.assessment, "evidence:list"))]


def _walks_task(case: Case, flawed: str) -> Task:
    """Done once every walk that a verdict calls for, or that was begun, has ended for all its kernels."""
    topics = [topic for topic in topics_of(case) if topic.is_due or topic.is_begun]
    url = _url(case.assessment, "walks:topics")
    hint = f"Flaws to look into: {flawed}." if flawed else "No verdict calls for one so far."
    if not (topics or flawed):
        return Task(WALK, "Optional", hint, url)
    if not any(topic.is_begun for topic in topics):
        explained = {found.graph for found in case.result.diagnosis.findings}
        if topics and all(topic.graph.id in explained for topic in topics):
            return Task(WALK, "Optional", f"The evidence has found a cause for: {flawed}.", url)
        return Task(WALK, "Optional" if case.assessment.stage == Stage.ISSUED else "To do", hint, url)
    states = [f"{each.graph.title}: {each.state.lower()}." for each in topics if each.state != "Finished"]
    return Task(WALK, "Started", " ".join(states), url) if states else Task(WALK, "Done", url=url)


def _doubts_task(case: Case) -> Task | None:
    diagnosis, url = case.result.diagnosis, _url(case.assessment, "walks:topics")
    if stops := doubted(topics_of(case)):
        names = listed(list(dict.fromkeys(stop.place.node for stop in stops)))
        hint = f"The evidence now contradicts, or no longer supports, what was answered at {names}."
        return Task(f"Look again at {counted(len(stops), 'answer')}", "To do", hint, stops[0].url)
    if diagnosis.unplaced:
        hint = f"Until then, the walk leaves out {listed(diagnosis.unplaced.given)}."
        return Task("Say which kernel was meant", "To do", hint, url)
    if refused := diagnosis.refused:
        return Task(f"Correct {counted(len(refused), 'typed figure')}", "To do", refused[0].why, url)
    return None

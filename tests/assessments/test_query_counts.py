"""No page asks the database more because there are more rows. A new route is tried without being named."""

from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from assessments import models
from assessments.accounts.tokens import services as tokens
from assessments.evidence.services import add_files
from assessments.models import Assessment, Code, Report, Stage, Study, User
from assessments.scoring.case import result_of
from assessments.studies.services import create
from tests.assessments.api.rules import API_RULES
from tests.assessments.routes import arguments, routes  # noqa: F401
from tests.assessments.test_access import RULES

# With these arguments they send the visitor on, so only that much of them is counted.
REDIRECTS = {
    "editing:resend",
    "intake:start",
    "accounts:confirm",
    "accounts:sign_up",
    "codes:pdf",
    "evidence:arrival",
    "evidence:trace",
    "gallery:publish",
    "histories:json",
    "transfer:follow",
    "walks:outcome",
}


class Site:
    """Grows by a row or more of every kind, beside and within what the routes' arguments name."""

    def __init__(self, named, owner, assessor):
        self.named, self.owner, self.assessor = named, owner, assessor
        self.assessment = Assessment.objects.get(pk=named["assessment_id"])
        self.report = Report.objects.get(pk=named["report_id"])

    def grow(self, number):
        person = self.add_people(number)
        self.add_assessments(number, person)
        self.add_work(number, person)
        self.add_machines(number)
        self.add_studies(number)
        models.VideoLink.objects.create(concept="caches", title="Caches", url=f"https://example.org/{number}")
        models.Worker.objects.create(name=f"node:{number}")

    def add_people(self, number):
        person = User.objects.create_user(f"person{number}@example.org", name="Person", role="assessor")
        models.Invitation.objects.create(
            email=f"invited{number}@example.org", sha256=number, invited_by=person
        )
        for user in (self.owner, self.assessor):
            tokens.make(user, f"Token {number}")
        return person

    def add_assessment(self, stage, assessor, **columns):
        assessment = Assessment.objects.create(stage=stage, request=self.assessment.request, **columns)
        assessment.memberships.create(user=self.owner, role="owner")
        if assessor:
            assessment.memberships.create(user=assessor, role="assessor")
        return assessment

    def add_assessments(self, number, person):
        for assessor in (None, person, self.assessor):
            other = self.add_assessment(Stage.SUBMITTED, assessor, code=Code.objects.create(name="Other"))
            other.jobs.create(kind="report", target=other.pk, state="failed", error="No room.")
            # A code's page scores three that are in progress at most, so the first round has three.
            self.add_assessment(Stage.ACCEPTED, assessor, code=self.assessment.code, previous=self.assessment)
        again = self.add_assessment(Stage.ISSUED, person, code=self.assessment.code, previous=self.assessment)
        self.add_report(again, 1, person)

    def add_report(self, assessment, version, author):
        report = assessment.reports.create(
            kind="final", version=version, result=self.report.result, files=self.report.files, author=author
        )
        assessment.jobs.create(kind="report", target=report.pk, state="done")
        models.Publication.objects.create(report=report, name="Flow", verdicts={"core": "good"})

    def add_work(self, number, person):
        table = ContentFile(f"cores,time\n1,10{number}\n2,60\n".encode(), f"runs-{number}.csv")
        add_files(self.assessment, person, [table])
        self.assessment.decisions.create(kind="note", subject="core", value=f"Note {number}", author=person)
        self.assessment.comments.create(author=person, author_name="Person", text="A comment")
        self.assessment.events.create(actor=person, actor_name="Person", summary="typed", owner_sees=True)
        self.add_report(self.assessment, number + 2, person)
        # The new file changes the working.
        self.named["fact_id"] = result_of(self.assessment).rubrics["intra_node"].workings[-1].result.fact

    def add_machines(self, number):
        models.RegisteredMachine.objects.create(name=f"Machine {number}")
        models.MachineOutput.objects.create(
            machine_id=self.named["machine_id"], name=f"{number}.txt", data=b"Socket(s): 2"
        )

    def add_studies(self, number):
        runs = [ContentFile(b"time\n1\n", "runs.csv")]
        for kind, sides in (("comparison", {"before": runs, "after": runs}), ("history", {"": runs})):
            create(Study(kind=kind, owner=self.owner, assessment=self.assessment, title="More"), sides)
        for study in Study.objects.filter(pk__in=[self.named["study_id"], self.named["history_id"]]):
            copy = study.inputs.first()
            copy.pk, copy.name = None, f"more-{number}.csv"
            copy.save()


def visitors(name, allowed):
    if "anonymous" in allowed and name != "home":
        return ["owner"]
    return sorted(allowed & {"owner", "assessor"}) or ["administrator"]


def pages(named):
    """Each GET route with its stage, for the visitors to whom it shows different things."""
    last = Report.objects.filter(assessment=named["assessment_id"]).latest("version")
    for name, needed in routes():
        if rule := API_RULES.get(name):
            allowed, stage = rule.allowed if rule.method == "GET" else None, rule.stage
        else:
            allowed, _, stage = RULES[name]
        for who in visitors(name, allowed) if allowed else ():
            url = reverse(name, kwargs={key: named[key] for key in needed})
            after = named["assessment_id"] if who == "assessor" else last.pk
            sides = {"before": named["report_id"], "after": after}
            yield name, who, stage, url, sides if name.startswith("codes:") else {}


def queries_of(client, url, query):
    with CaptureQueriesContext(connection) as made:
        response = client.get(url, query)
        response.getvalue()
    return response.status_code, [each["sql"] for each in made]


def counts(named, clients):
    found = {}
    for name, who, stage, url, query in pages(named):
        Assessment.objects.filter(pk=named["assessment_id"]).update(stage=stage)
        status, queries = queries_of(clients[who], url, query)
        if any(sql.startswith(("INSERT", "UPDATE")) for sql in queries):  # It filled a cache.
            status, queries = queries_of(clients[who], url, query)
        found[name, who] = status, len(queries)
    return found


def signed_in(user):
    client = Client(headers={"Authorization": f"Bearer {tokens.make(user, 'Test')}"})
    client.force_login(user)
    return client


def test_queries_do_not_grow_with_the_rows(arguments, owner, assessor, administrator):  # noqa: F811
    clients = {user.name.lower(): signed_in(user) for user in (owner, assessor, administrator)}
    site = Site(arguments, owner, assessor)
    site.grow(0)
    few = counts(arguments, clients)
    for number in (1, 2):
        site.grow(number)
    many = counts(arguments, clients)
    assert {page: (few[page], many[page]) for page in few if few[page] != many[page]} == {}
    assert {name for (name, _), (status, _) in many.items() if status != 200} <= REDIRECTS

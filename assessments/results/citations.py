"""Where each number on the results page comes from."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote
from uuid import UUID

from django.urls import reverse

from perfclinic.model.facts import Fact, Source, short_id
from perfclinic.model.fields import FIELDS
from perfclinic.model.formatting import figure
from perfclinic.model.result import Result
from perfclinic.model.verdicts import RUBRICS

# The sections whose forms have an anchor for each figure.
FORMS = dict.fromkeys(RUBRICS, ("evidence:figures", "the typed figures"))
FORMS["porting"] = ("porting:page", "the figures for the porting estimate")
# The other sections, each with a page that any assessor may read.
ENTRY_PAGES = {
    "code": ("intake:request", "the request"),
    "machine": ("casework:pre_assessment", "the machine's description"),
    "pre_assessment": ("casework:pre_assessment", "the pre-assessment"),
}
AT_A_QUESTION = "figure."


class Citation(NamedTuple):
    fact: Fact
    figure: str
    origin: str
    url: str
    parents: tuple["Citation", ...] = ()


@dataclass(frozen=True)
class Citations:
    assessment_id: UUID
    result: Result

    def cite(self, fact_id: str) -> Citation | None:
        if (fact := self.result.facts.get(fact_id)) is None:
            return None
        shown = self.result.figures.get(fact_id) or figure(fact)
        return Citation(fact, shown, _origin(fact.source), self._url(fact))

    def trace(self, fact_id: str, depth: int = 3) -> Citation | None:
        """With the figures that it was derived from, and theirs."""
        if (citation := self.cite(fact_id)) is None or not depth:
            return citation
        parents = (self.trace(parent, depth - 1) for parent in dict.fromkeys(citation.fact.source.parents))
        return citation._replace(parents=tuple(filter(None, parents)))

    def walk_url(self, graph: str, kernel: str = "", question: str = "") -> str:
        view, more = ("walks:question", [question]) if question else ("walks:summary", [])
        query = f"?kernel={short_id(kernel)}" if kernel else ""
        return reverse(view, args=[self.assessment_id, graph, *more]) + query

    def _question_url(self, fact: Fact) -> str:
        """Of the questions that compare a typed figure, one that a walk has reached."""
        for walk in self.result.diagnosis.walks:
            for step in (*walk.steps, *walk.open_questions):
                compares = step.question.when.comparisons if step.question.when else []
                if fact.scope in ("", step.subject) and any(each.fact == fact.metric for each in compares):
                    return self.walk_url(walk.id, step.subject, step.question.id)
        return reverse("walks:topics", args=[self.assessment_id])

    def _url(self, fact: Fact) -> str:
        source = fact.source
        if source.kind == "derived":
            return reverse("results:derivation", args=[self.assessment_id, fact.id])
        if source.kind == "file" and not source.line:
            is_trace = any(trace.sha256 == source.sha256 for trace in self.result.traces)
            page = reverse(
                "evidence:trace" if is_trace else "evidence:facts", args=[self.assessment_id, source.sha256]
            )
            return f"{page}?fact={fact.id}#F{fact.id}"
        if source.kind == "file":
            page = reverse("evidence:source", args=[self.assessment_id, source.sha256])
            return f"{page}?line={source.line}&fact={fact.id}#L{source.line}"
        if source.name.startswith(AT_A_QUESTION):
            return self._question_url(fact)
        section = source.name.split(".")[0]
        if section in FORMS:
            return reverse(FORMS[section][0], args=[self.assessment_id]) + f"#{source.name}"
        # A text fragment: the browser scrolls to the label and marks it.
        label = quote(FIELDS[source.name].label).replace("-", "%2D")
        return reverse(ENTRY_PAGES[section][0], args=[self.assessment_id]) + f"#:~:text={label}"


def _origin(source: Source) -> str:
    if source.kind != "entry":
        return str(source)
    if source.name.startswith(AT_A_QUESTION):
        return "typed at a question" + (f" ({source.place})" if source.place else "")
    section = source.name.split(".")[0]
    where = (FORMS | ENTRY_PAGES)[section][1]
    return f"“{FIELDS[source.name].label}” in {where}"

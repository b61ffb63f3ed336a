"""The report's sections on the Results page: numbers lead to their sources, and slots hold the forms."""

from collections.abc import Iterator
from html import escape
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from assessments.results.citations import Citations
from assessments.results.forms import ChoiceForm, DismissalForm, NoteForm, OverrideForm
from perfclinic.model.facts import Term
from perfclinic.model.result import Result
from reports import blocks
from reports.flames import chosen_flame
from reports.html import Written
from reports.html_writer import HtmlWriter
from reports.sections import sections


def zoomable_flame(request: HttpRequest, result: Result) -> str:
    flame = chosen_flame(result.time_spent, request.GET.get("profile", ""), request.GET.get("zoom", ""))
    return render_to_string("results/flame.html", {"result": result, "flame": flame})


class PageWriter(HtmlWriter):
    serves_phones = True

    def __init__(self, request: HttpRequest, citations: Citations, context: dict[str, Any]) -> None:
        """`context` is for the templates in results/slots/."""
        super().__init__(self._source_of)
        self._request, self._citations, self._context = request, citations, context

    def page(self) -> Iterator[Written]:
        for section in sections(self._citations.result):
            if html := self.blocks(section.blocks):
                yield Written(section.id, section.title, SafeString(html))

    def slot(self, slot: blocks.Slot, level: int) -> str:
        match slot.name:
            case "series" | "checks" | "figures":
                return self.blocks(slot.subject, level)
            case "measurements" if slot.subject:
                label = "What else the walks ask for"
                return self.workings(blocks.Workings("measurements", slot.subject, label), level)
            case "picked" | "request":  # The choices' forms, and the request's own page, have these.
                return ""
            case "measurements":
                return ""
        values = self._context | {"subject": slot.subject} | self._forms(slot)
        return render_to_string(f"results/slots/{slot.name}.html", values, self._request).strip()

    def flames(self, flames: blocks.Flames, level: int) -> str:
        return f"<h{level}>Flame graph</h{level}>{zoomable_flame(self._request, self._citations.result)}"

    def walk_link(self, link: blocks.WalkLink) -> str:
        address = self._citations.walk_url(link.graph, link.kernel, link.question)
        return f'<a href="{escape(address)}">{self.text(link.text)}</a>'

    def key(self, key: str) -> str:
        return f' <code class="key">{escape(key.partition(":")[0])}</code>'

    def _source_of(self, term: Term) -> tuple[str, str] | None:
        citation = self._citations.cite(term.fact)
        return (citation.url, f"{citation.fact.meaning}: {citation.origin}") if citation else None

    def _forms(self, slot: blocks.Slot) -> dict[str, Any]:
        about = slot.subject
        match slot.name:
            case "summary":
                return {"note_form": NoteForm("summary", about.summary_note)}
            case "rubric":
                return {"note_form": NoteForm(about.name, about.note), "override_form": OverrideForm(about)}
            case "choice":
                return {"choice": about[1], "choice_form": ChoiceForm(about[1])}
            case "check":
                return {"dismissal_form": DismissalForm(about)}
        return {}

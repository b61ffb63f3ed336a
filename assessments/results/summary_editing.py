"""The page on which the assessor rewords the summary, and reorders, drops or adds recommendations."""

from itertools import count
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from assessments.common import access
from assessments.common.editing import authors
from assessments.common.editing.forms import EditForm
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.models import Assessment, User
from assessments.scoring.case import result_of
from assessments.scoring.changes import decide
from perfclinic.model.decisions import Kind
from perfclinic.model.facts import short_id
from perfclinic.model.summary import LONGEST_WORDING, OWN, Recommendation, Summary

MOST_OWN = 20


class SummaryForm(EditForm):
    """Each text starts as what the report prints. Left as it is, or emptied, it stays Perfclinic's."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, summary: Summary, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.summary = summary
        self.initial["seen"] = seen = short_id(*(each.fingerprint for each in summary.replies))
        for reply in summary.replies:
            self._add_text(reply.topic, reply.question, reply.text)
        for rank, each in enumerate(summary.recommendations, start=1):
            name = _name(each)
            self._add_text(f"text-{name}", "What to do", each.text)
            self.fields[f"rank-{name}"] = forms.IntegerField(label="Place", min_value=0, max_value=999)
            self.fields[f"drop-{name}"] = forms.BooleanField(label="Leave it out", required=False)
            self.initial.update({f"rank-{name}": rank, f"drop-{name}": each.is_dropped})
        self._add_text("added", "A recommendation of your own", "")
        self.is_stale = data is not None and data.get("seen", seen) != seen
        self.orphans = _orphans(data, self.fields) if data is not None else []
        if data is not None and (self.is_stale or self.orphans):
            # It comes back beside the summary as it is now, so sending it again is about that.
            self.data = data.dict() | {
                "seen": seen,
                "added": "\n".join([data.get("added", ""), *self.orphans]).strip(),
            }

    @property
    def replies(self) -> list[tuple[Any, forms.BoundField]]:
        return [(reply, self[reply.topic]) for reply in self.summary.replies]

    @property
    def recommendations(self) -> list[tuple[Recommendation, list[forms.BoundField]]]:
        parts = ("text", "rank", "drop")
        return [
            (each, [self[f"{part}-{_name(each)}"] for part in parts]) for each in self.summary.recommendations
        ]

    def clean(self) -> None:
        if self.orphans:
            self.add_error(
                "added",
                "One that you reworded no longer applies. Your words are here: keep or delete them.",
            )
        elif self.is_stale:
            self.add_error(
                None,
                "The figures changed after you opened the page. Read them, then save again.",
            )
        if (
            self.cleaned_data.get("added")
            and sum(each.kind == "own" for each in self.summary.recommendations) >= MOST_OWN
        ):
            self.add_error("added", f"There are {MOST_OWN} of your own already. Empty one of them first.")

    def _add_text(self, name: str, label: str, text: str) -> None:
        longest = max(LONGEST_WORDING, len(text))
        self.fields[name] = forms.CharField(
            label=label, required=False, max_length=longest, widget=forms.Textarea({"rows": 4})
        )
        self.initial[name] = text


def _name(recommendation: Recommendation) -> str:
    return short_id(recommendation.key)


def _orphans(data: QueryDict, fields: dict[str, forms.Field]) -> list[str]:
    """What was typed for recommendations that have gone since."""
    gone = (name for name in data if name.startswith("text-") and name not in fields)
    return [
        _tidy(str(data[name]))
        for name in gone
        if _tidy(str(data[name])) not in ("", _tidy(data.get(f"initial-{name}", "")))
    ]


def _tidy(text: str) -> str:
    return " ".join(text.split())


@require_http_methods(["GET", "HEAD", "POST"])
@in_turn(Assessment)
def edit_summary(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment = access.editable(request, assessment_id)
    summary = result_of(assessment).summary
    keys = {
        f"{part}-{_name(each)}": each.key for each in summary.recommendations for part in ("text", "drop")
    }

    def author_of(field: str) -> authors.Author:
        kinds: dict[str, Kind] = {"rank": "order", "drop": "dropping"}
        kind = kinds.get(field.partition("-")[0], "wording")
        return authors.of_decision(assessment, kind, "" if kind == "order" else keys.get(field, field))

    form = SummaryForm(summary, posted(request), author_of=author_of)
    if not form.is_valid():
        return render(request, "results/summary_form.html", {"assessment": assessment, "form": form})
    _save(assessment, access.signed_in(request), summary, form.cleaned_data)
    messages.success(request, "Your changes are saved.")
    return redirect("results:page", assessment.pk)


def _save(assessment: Assessment, by: User, summary: Summary, typed: dict[str, Any]) -> None:
    def reword(subject: str, title: str, field: str, standard: str, now: str, seen: str = "") -> None:
        text = _tidy(typed[field]) or _tidy(standard)
        if text != _tidy(now):
            own = None if text == _tidy(standard) else text
            done = "reworded" if own else "withdrew their wording of"
            decide(assessment, by, f"{done} “{title}” in the summary", "wording", subject, own, seen=seen)

    for reply in summary.replies:
        reword(reply.topic, reply.question, reply.topic, reply.standard_text, reply.text, reply.fingerprint)
        if reply.lapsed and _tidy(typed[reply.topic]) in ("", _tidy(reply.standard_text)):
            decide(
                assessment, by, f"let their wording of “{reply.question}” go", "wording", reply.topic, None
            )
    for each in summary.recommendations:
        title, is_dropped = each.title or "a recommendation of their own", typed[f"drop-{_name(each)}"]
        reword(each.key, title, f"text-{_name(each)}", each.advice, each.text)
        if is_dropped != each.is_dropped:
            done = "left out" if is_dropped else "brought back"
            decide(
                assessment,
                by,
                f"{done} the recommendation “{title}”",
                "dropping",
                each.key,
                is_dropped or None,
            )
    ranks = {
        each.key: (typed[f"rank-{_name(each)}"], rank)
        for rank, each in enumerate(summary.recommendations, start=1)
    }
    # Of two in one place, the one that was moved there goes before the one above which it was moved.
    order = sorted(ranks, key=lambda key: (ranks[key][0], ranks[key][0] - ranks[key][1]))
    if order != list(ranks):
        decide(assessment, by, "reordered the recommendations", "order", "", order)
    added = _tidy(typed["added"])
    if added and all(added != each.text for each in summary.recommendations):  # As after Back and Save.
        used = set(assessment.decisions.filter(kind="wording").values_list("subject", flat=True))
        key = next(key for number in count(1) if (key := f"{OWN}{number}") not in used)
        decide(assessment, by, "added a recommendation", "wording", key, added)

"""A question is one form, so that no button loses what was typed or chosen beside it."""

from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.evidence.forms import UploadForm
from assessments.evidence.listing import listing
from assessments.evidence.services import add_files, copy_note
from assessments.models import Assessment
from assessments.walks import services
from assessments.walks.forms import EXPLORING, QuestionForm
from assessments.walks.pages import Stop, WalkPages
from assessments.walks.showing import find, fingerprint, show, shown_kernel
from decision_trees.answers import REPLIES
from decision_trees.graph import Side
from perfclinic.model.facts import short_id
from perfclinic.model.formatting import counted, listed

DRAFTS = "walk_notes"  # In the session: notes that have no answer to go with yet, by their page.


@require_http_methods(["GET", "HEAD", "POST"])
def question(request: HttpRequest, assessment_id: UUID, graph_id: str, question_id: str) -> HttpResponse:
    if request.method == "POST" and request.FILES:
        # First, since a browser cannot refill this field after an error, and no turn should wait for a file.
        pages = find(request, access.editable(request, assessment_id), graph_id)
        _upload(request, _stop(pages, question_id).pages)
    return _question(request, assessment_id=assessment_id, graph_id=graph_id, question_id=question_id)


@in_turn(Assessment)
def _question(request: HttpRequest, assessment_id: UUID, graph_id: str, question_id: str) -> HttpResponse:
    pages = find(request, access.for_form(request, assessment_id), graph_id)
    stop = _stop(pages, question_id)
    draft = _draft(request, stop)
    form = QuestionForm(stop, posted(request), draft, shown_kernel(request))
    if form.is_valid():
        return redirect(_save(request, stop, form))
    context = {
        "stop": stop,
        "step": stop.step,
        "form": form,
        "has_draft": draft is not None,
        "is_reached": stop.pages.walk.step_at(question_id) is not None,
        "arrivals": stop.pages.arrivals(question_id),
        "ruled_out": stop.pages.case.result.diagnosis.ruled_out,
        "support": stop.pages.case.result.diagnosis.support.get(f"{graph_id}/{question_id}"),
    }
    return show(request, "question", stop.pages, question_id, **context)


@require_POST
@in_turn(Assessment)
def branches(request: HttpRequest, assessment_id: UUID, graph_id: str, question_id: str) -> HttpResponse:
    """Opens a second branch from a page other than the question's own."""
    stop = _stop(find(request, access.editable(request, assessment_id), graph_id), question_id)
    sides = EXPLORING.get(request.POST.get("action", ""))
    is_meant = not stop.step.subject or stop.pages.is_about(shown_kernel(request))
    if sides is None or stop.step.answer is None or not (stop.step.confirmed and is_meant):
        messages.error(request, "No branch was opened. Answer the question, then choose a side to explore.")
        return redirect(stop.url)
    return redirect(_explore(request, stop, sides, stop.step.answer.note))


def _stop(pages: WalkPages, node: str) -> Stop:
    if (stop := pages.any_stop(node)) is None:
        raise Http404
    return stop


def _upload(request: HttpRequest, pages: WalkPages) -> None:
    form = UploadForm({}, request.FILES)
    if not form.is_valid():
        messages.error(request, "No file was added. Choose it again.")
        return
    for refusal in form.refusals():
        messages.error(request, refusal)
    arrivals = add_files(pages.case.assessment, access.signed_in(request), form.accepted())
    after, added = pages.renewed(), [each.evidence for each in arrivals if each.is_new]
    if added:
        messages.success(request, f"Added {listed(added)} to the evidence.")
    for copy in [each for each in arrivals if not each.is_new][:5]:
        messages.info(request, copy_note(copy))
    if odd := [
        file.evidence for file in listing(after.case, added) if file.needs_attention and not file.unread
    ]:
        messages.warning(request, f"Look at {listed(odd)} under Evidence: not everything could be used.")


def _save(request: HttpRequest, stop: Stop, form: QuestionForm) -> str:
    """Gives the address to go to."""
    action, note, by = form.cleaned_data["action"], form.cleaned_data["note"], access.signed_in(request)
    if figures := form.changed_figures():
        services.type_figures(by, stop, figures)
        messages.success(request, "Saved the figures." if any(figures.values()) else "Removed the figure.")
    given = stop.step.answer if stop.step.confirmed else None
    _keep_draft(request, stop, "")
    if action in REPLIES:
        services.answer(by, stop, form.answer())
        if not figures and action == form.answer().suggested == stop.step.suggestion.side:
            _drop_disputed(request, stop)
        return _after_answering(request, stop)
    if action == "accept":
        return _accept(request, _stop(stop.pages.renewed(), stop.place.node) if figures else stop, note)
    if given and action in EXPLORING:
        return _explore(request, stop, EXPLORING[action], note)
    if given and action == "withdraw":
        services.withdraw(by, stop)
        _keep_draft(request, stop, note)
        return _after_answering(request, stop)
    if given is None:
        _keep_draft(request, stop, note)
    elif note != given.note:
        services.record(by, stop, replace(given, note=note), "Changed the note on")
        messages.success(request, "The note is saved.")
    return stop.pages.renewed().url(stop.place.node)


def _drop_disputed(request: HttpRequest, stop: Stop) -> None:
    """The assessor has sided with the files, so no gain may rest on what was typed against them."""
    typed = {each.name: services.typed_figure(each.name, stop) for each in stop.step.suggestion.typed}
    if disputed := {metric: text for metric, text in typed.items() if text}:
        services.type_figures(access.signed_in(request), stop, dict.fromkeys(disputed, ""))
        messages.info(request, f"Removed what was typed against the files: {listed([*disputed.values()])}.")


def _accept(request: HttpRequest, stop: Stop, note: str) -> str:
    stops = stop.pages.suggested(stop.place.node)
    if not stop.is_suggested or request.POST.get("fingerprint") != fingerprint(stops):
        messages.warning(request, "Nothing was accepted: the suggestions have changed. Look at them again.")
        _keep_draft(request, stop, note)
        return stop.url
    services.accept(access.signed_in(request), stops, note)
    messages.success(request, f"Accepted {counted(len(stops), 'suggestion')}.")
    return _after_answering(request, stop)


def _explore(request: HttpRequest, stop: Stop, sides: tuple[Side, ...], note: str) -> str:
    services.explore(access.signed_in(request), stop, sides, note)
    opened = [way.target.id for way in stop.ways if way.side in sides and not way.followed]
    return stop.pages.renewed().url_beyond(opened[0]) if opened else stop.url


def _after_answering(request: HttpRequest, stop: Stop) -> str:
    after = stop.pages.renewed()
    if left := [name for name in after.walk.set_aside if name not in stop.pages.walk.set_aside]:
        messages.info(
            request, f"Now off the path: {', '.join(left)}. Those answers count again if you return."
        )
    return after.url_beyond(stop.place.node)


def _draft_keys(stop: Stop) -> list[str]:
    """One for each name of the kernel, since a note may be older than the profile."""
    path = stop.url.partition("?")[0]
    return [f"{path}?kernel={short_id(place.subject)}" if place.subject else path for place in stop.places]


def _draft(request: HttpRequest, stop: Stop) -> str | None:
    drafts = request.session.get(DRAFTS, {})
    return next((drafts[key] for key in _draft_keys(stop) if key in drafts), None)


def _keep_draft(request: HttpRequest, stop: Stop, note: str) -> None:
    keys = _draft_keys(stop)
    drafts = request.session.get(DRAFTS, {}) | dict.fromkeys(keys, "") | {keys[0]: note}
    request.session[DRAFTS] = {url: text for url, text in drafts.items() if text}

"""An assessment's comments, which their authors may correct or remove."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from assessments.casework import services
from assessments.casework.forms import CommentForm, CorrectionForm
from assessments.common import access, limits
from assessments.common.editing.authors import Author
from assessments.common.editing.basis import has_changed
from assessments.common.editing.turns import in_turn
from assessments.common.forms import posted
from assessments.common.refusal import RefusedError
from assessments.models import Assessment, Comment, Stage

ON_A_PAGE = 25
COMMENTS = limits.Limit("comments from your account", 60, 60)


def comments(request: HttpRequest, assessment_id: UUID) -> HttpResponse:
    assessment, by = access.visible(request, assessment_id), access.signed_in(request)
    if assessment.stage == Stage.DRAFT:
        raise Http404
    if request.method != "POST" and "comment" in request.GET:
        return _find(request, assessment, request.GET["comment"])
    form = CommentForm(posted(request))
    if form.is_valid():
        try:
            limits.spend(COMMENTS, str(by.pk))
            comment = services.add_comment(assessment, by, form.cleaned_data["text"])
        except limits.LimitError as error:
            form.add_error(None, str(error))
            return error.mark(_page(request, assessment, form))
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(_address(comment))
    return _page(request, assessment, form)


def _find(request: HttpRequest, assessment: Assessment, comment_id: str) -> HttpResponse:
    """For links in e-mail: a comment moves to another page as later ones are written."""
    try:
        return redirect(_address(assessment.comments.get(pk=UUID(comment_id))))
    except (ValueError, Comment.DoesNotExist):
        messages.info(request, "That comment has been removed, or the link is incomplete.")
        return redirect("casework:comments", assessment.pk)


def _page(request: HttpRequest, assessment: Assessment, form: CommentForm) -> HttpResponse:
    page = Paginator(assessment.comments.reverse(), ON_A_PAGE).get_page(request.GET.get("page"))
    context = {"assessment": assessment, "form": form, "page": page, "comments": list(page)[::-1]}
    return render(request, "casework/comments.html", context)


def _address(comment: Comment) -> str:
    pages_before = comment.assessment.comments.filter(written_at__gt=comment.written_at).count() // ON_A_PAGE
    query = {"page": pages_before + 1} if pages_before else {}
    return reverse(
        "casework:comments", args=[comment.assessment_id], query=query, fragment=f"comment-{comment.pk}"
    )


def _own(request: HttpRequest, assessment_id: UUID, comment_id: UUID) -> Comment:
    assessment = access.visible(request, assessment_id)
    return get_object_or_404(assessment.comments, pk=comment_id, author=access.signed_in(request))


@in_turn(Assessment)
def correct(request: HttpRequest, assessment_id: UUID, comment_id: UUID) -> HttpResponse:
    comment = _own(request, assessment_id, comment_id)
    form = CorrectionForm(
        posted(request), initial={"text": comment.text}, author_of=lambda _: Author("You", comment.edited_at)
    )
    if form.is_valid():
        services.correct_comment(comment, access.signed_in(request), form.cleaned_data["text"])
        return redirect(_address(comment))
    page = {"title": "Correct your comment", "button": "Save the comment", "back": _address(comment)}
    return render(request, "casework/again.html", {"assessment": comment.assessment, "form": form, **page})


@in_turn(Assessment)
def remove(request: HttpRequest, assessment_id: UUID, comment_id: UUID) -> HttpResponse:
    comment = _own(request, assessment_id, comment_id)
    if request.method != "POST":
        context = {"assessment": comment.assessment, "comment": comment, "back": _address(comment)}
        return render(request, "casework/remove_comment.html", context)
    if has_changed(request, comment.text):
        messages.error(request, "You corrected this comment after you opened the page. It was not removed.")
        return redirect(_address(comment))
    services.remove_comment(comment, access.signed_in(request))
    messages.success(request, "Your comment is removed.")
    return redirect("casework:comments", assessment_id)

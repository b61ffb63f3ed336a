"""Who calls, and what they may do. The permissions are the pages'; only the refusals say more."""

from collections.abc import Callable
from uuid import UUID

from django.http import Http404, HttpRequest
from ninja.security import HttpBearer

from assessments.accounts.tokens.services import find
from assessments.api.errors import ApiError
from assessments.common import access, limits, quota
from assessments.common.access import signed_in, visible
from assessments.models import Assessment, User

__all__ = ["assessed", "editable", "owned", "readable", "signed_in", "visible"]

Finder = Callable[[HttpRequest, UUID], Assessment]


class Token(HttpBearer):
    """Never the session's cookie, so no other site can make a browser call the API."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if found := find(token.strip()):
            request.user = found.user
        return found.user if found else None


def _explained(finder: Finder, why: str) -> Finder:
    def find_or_explain(request: HttpRequest, assessment_id: UUID) -> Assessment:
        try:
            return finder(request, assessment_id)
        except Http404:
            visible(request, assessment_id)  # An outsider does not learn that it exists.
            raise ApiError(403, why) from None

    return find_or_explain


owned = _explained(access.owned, "Only an owner of the request can do this.")
readable = _explained(access.readable, "Only assessors can do this, once the request is submitted.")
assessed = _explained(access.assessed, "Only its assessor can do this. An assessor must take it first.")
editable = _explained(access.editable, "Only its assessor can do this, after taking and accepting it.")


def assessor(request: HttpRequest) -> User:
    if not (user := signed_in(request)).is_assessor:
        raise ApiError(403, "Only assessors can do this. Ask an administrator for that role.")
    return user


def count_upload(request: HttpRequest) -> None:
    limits.spend(limits.UPLOADS, str(request.user.pk))
    quota.check(signed_in(request), quota.size_of_files(request))


def lock_unchanged(assessment: Assessment, edits: int) -> None:
    """Call it in a transaction."""
    assessment.lock()
    if assessment.edits != edits:
        cure = "Read it again, check it, and send its new `edits`."
        raise ApiError(409, f"The assessment has changed since you read it. {cure}", "edits")

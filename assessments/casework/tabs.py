"""An assessment's pages, in the few groups that its tabs show."""

from typing import NamedTuple

from django.urls import ResolverMatch, reverse

from assessments.models import Assessment, Stage, User


class Page(NamedTuple):
    label: str
    route: str
    areas: tuple[str, ...]  # The namespaces and routes that lie within it.


class Tab(NamedTuple):
    label: str
    address: str
    is_current: bool
    inner: tuple["Tab", ...] = ()  # Empty for a group of one page.


TASKS = Page("Tasks", "casework:tasks", ("casework:tasks", "casework:assign", "deleting", "transfer"))
COMMENTS = Page(
    "Comments",
    "casework:comments",
    ("casework:comments", "casework:correct_comment", "casework:remove_comment"),
)
HISTORY = Page("History", "casework:history", ("casework:history",))
ANSWERS = Page("Answers", "intake:request", ("intake",))
PRE_ASSESSMENT = Page(
    "Pre-assessment",
    "casework:pre_assessment",
    ("casework:pre_assessment", "casework:machine", "casework:checklist", "casework:outcome", "machines"),
)
EVIDENCE = Page("Evidence", "evidence:list", ("evidence", "kits"))
SCORES = Page("Scores and findings", "results:page", ("results",))
WALKS = Page("Walks", "walks:topics", ("walks",))
PORTING = Page("Would it pay?", "porting:page", ("porting",))
REPORTS = Page("Reports", "reporting:list", ("reporting", "gallery"))
GROUPS = {
    "Overview": (TASKS, COMMENTS, HISTORY),
    "Request": (ANSWERS, PRE_ASSESSMENT),
    "Evidence": (EVIDENCE,),
    "Results": (SCORES, WALKS, PORTING),
    "Reports": (REPORTS,),
}


def tabs_of(assessment: Assessment, user: User, here: ResolverMatch) -> list[Tab]:
    """A group leads to its first page."""

    def tab(page: Page) -> Tab:
        is_current = here.namespace in page.areas or here.view_name in page.areas
        return Tab(page.label, reverse(page.route, args=[assessment.pk]), is_current)

    shown, tabs = _pages_for(assessment, user), []
    for label, pages in GROUPS.items():
        if inner := tuple(tab(page) for page in pages if page in shown):
            is_current = any(each.is_current for each in inner)
            tabs.append(Tab(label, inner[0].address, is_current, inner if len(inner) > 1 else ()))
    return tabs


def _pages_for(assessment: Assessment, user: User) -> list[Page]:
    pages = [TASKS, HISTORY, ANSWERS]
    if assessment.stage != Stage.DRAFT:
        pages += [COMMENTS, REPORTS]
    if assessment.is_open_to(user):
        pages.append(PRE_ASSESSMENT)
        if assessment.is_accepted:
            pages += [EVIDENCE, SCORES, WALKS, PORTING]
    return pages

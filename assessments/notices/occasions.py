"""Who is told of what."""

from assessments.models import Assessment, Comment, Report, User


def submitted(assessment: Assessment, by: User) -> None: ...


def concluded(assessment: Assessment, by: User) -> None: ...


def commented(comment: Comment, by: User) -> None: ...


def issued(report: Report, by: User) -> None: ...

"""Import models and querysets from here, and only a helper from the module of its model."""

from assessments.models.account import Allowance, Identity, Invitation
from assessments.models.assessment import Assessment, AssessmentQuerySet, Code, Due, Membership, Stage
from assessments.models.decision import Decision
from assessments.models.evidence import Evidence
from assessments.models.graph import GraphVersion
from assessments.models.history import Comment, Event, Receipt
from assessments.models.installation import Installation
from assessments.models.job import Job, JobQuerySet, Worker
from assessments.models.machine import MachineOutput, RegisteredMachine
from assessments.models.notice import Notice
from assessments.models.publication import Publication
from assessments.models.reading import StoredReading
from assessments.models.removal import Removal
from assessments.models.report import Report, SideBySideReport
from assessments.models.study import Study, StudyInput, StudyResult
from assessments.models.token import ApiToken, IdempotencyKey, PushedFolder
from assessments.models.user import User
from assessments.models.video import VideoLink

__all__ = [
    "Allowance",
    "ApiToken",
    "Assessment",
    "AssessmentQuerySet",
    "Code",
    "Comment",
    "Decision",
    "Due",
    "Event",
    "Evidence",
    "GraphVersion",
    "IdempotencyKey",
    "Identity",
    "Installation",
    "Invitation",
    "Job",
    "JobQuerySet",
    "MachineOutput",
    "Membership",
    "Notice",
    "Publication",
    "PushedFolder",
    "Receipt",
    "RegisteredMachine",
    "Removal",
    "Report",
    "SideBySideReport",
    "Stage",
    "StoredReading",
    "Study",
    "StudyInput",
    "StudyResult",
    "User",
    "VideoLink",
    "Worker",
]

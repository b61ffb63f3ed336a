"""A site always keeps an administrator."""

from django.db.models import QuerySet

from assessments.common.editing.turns import one_at_a_time
from assessments.models import User


def needs_administrator() -> bool:
    return not administrators().exists()


def hold_administrators() -> None:
    """Changes of role take turns, until the transaction ends. Row locks would let two of them deadlock."""
    one_at_a_time("roles")


def administrators() -> QuerySet[User]:
    return User.objects.filter(role=User.Role.ADMINISTRATOR, is_active=True)

from uuid import UUID, uuid4

from django.db import models


class Installation(models.Model):
    """The one row that tells this site from another, such as one restored from its backup."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    mark = models.UUIDField(default=uuid4)

    def __str__(self) -> str:
        return str(self.mark)

    @classmethod
    def own_mark(cls) -> UUID:
        return cls.objects.get_or_create(pk=1)[0].mark

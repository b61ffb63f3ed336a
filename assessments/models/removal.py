from django.db import models


class Removal(models.Model):
    """The stored files of an erased assessment, until a job has removed the last of them."""

    id = models.UUIDField(primary_key=True, editable=False)  # That of the assessment.
    keys = models.JSONField()

    def __str__(self) -> str:
        return f"Removal {self.pk}"

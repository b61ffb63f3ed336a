from typing import Any

from django.db import migrations, models


def mark_overrides(apps: Any, editor: Any) -> None:
    """An override that has lapsed has left another verdict in the row's copy."""
    database = editor.connection.alias
    assessments = apps.get_model("assessments", "Assessment").objects.using(database)
    overrides = apps.get_model("assessments", "Decision").objects.using(database).filter(kind="override")
    latest: dict[Any, dict[str, Any]] = {}
    for made in overrides.order_by("id"):
        latest.setdefault(made.assessment_id, {})[made.subject] = made.value
    for pk, given in latest.items():
        row = assessments.filter(pk=pk)
        row.update(
            overridden=[name for name, shown in row.get().verdicts.items() if given.get(name) == shown]
        )
    # Indexed again after migrating, now by each assessment's own name.
    assessments.filter(code__assessments__previous__isnull=False).update(keywords="")


class Migration(migrations.Migration):
    dependencies = [("assessments", "0010_installation")]

    operations = [
        migrations.AddField("assessment", "overridden", models.JSONField(blank=True, default=list)),
        migrations.RunPython(mark_overrides, migrations.RunPython.noop),
    ]

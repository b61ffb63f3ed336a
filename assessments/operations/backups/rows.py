"""Copies tables between databases, value for value. No model's defaults, save() or signals take part."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connections
from django.db.models import F, Field, JSONField, Model, TextField
from django.db.models.functions import Cast

BATCH = 50  # A report's row may hold megabytes.

# These mean nothing on a restored site, and sessions and unsent e-mails hold secrets.
PASSING = {
    "sessions.Session",
    *(f"assessments.{name}" for name in ("Allowance", "Installation", "Notice", "Receipt", "Worker")),
}


def lasting(models: Iterable[type[Model]]) -> list[type[Model]]:
    return [model for model in models if model._meta.label not in PASSING]


def copy(models: list[type[Model]], source: str, target: str) -> None:
    """Call it in a transaction of the target, which checks foreign keys only at its end."""
    connection = connections[target]
    with connection.cursor() as cursor:
        for model in models:
            fields = list(model._meta.local_concrete_fields)
            table = connection.ops.quote_name(model._meta.db_table)
            columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
            insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            found = model._base_manager.using(source).order_by().values_list(*map(_selected, fields))
            rows = found.iterator(BATCH)
            while batch := list(islice(rows, BATCH)):
                cursor.executemany(insert, [_prepared(fields, row, target) for row in batch])
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def clear(models: Iterable[type[Model]], database: str) -> None:
    connection = connections[database]
    with connection.cursor() as cursor:
        for model in models:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")


def _selected(field: "Field[Any, Any]") -> Cast | F:
    """JSON travels as text, so that its null stays apart from SQL's."""
    return Cast(field.attname, TextField()) if isinstance(field, JSONField) else F(field.attname)


def _prepared(fields: "list[Field[Any, Any]]", row: tuple[Any, ...], database: str) -> list[Any]:
    connection = connections[database]
    return [
        value if isinstance(field, JSONField) else field.get_db_prep_save(value, connection)
        for field, value in zip(fields, row, strict=True)
    ]

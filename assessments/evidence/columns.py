"""The form that corrects how a table was understood."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from django import forms
from django.http import QueryDict

from assessments.common.editing.forms import EditForm
from perfclinic.readers.tables.correction import ROLES, Correction
from perfclinic.readers.tables.preview import Preview

AS_FOUND = ("", "As the file says")
TIME_UNITS = [
    ("s", "Seconds"),
    ("ms", "Milliseconds"),
    ("us", "Microseconds"),
    ("ns", "Nanoseconds"),
    ("min", "Minutes"),
    ("h", "Hours"),
    ("d", "Days"),
]


class ColumnsForm(EditForm):
    time_unit = forms.ChoiceField(
        label="Unit of time",
        required=False,
        choices=[AS_FOUND, *TIME_UNITS],
        help_text="For cells without one.",
    )
    decimal_mark = forms.ChoiceField(
        required=False,
        choices=[AS_FOUND, (".", "Point: 1,234.5"), (",", "Comma: 1.234,5")],
        help_text="Settles what 1,234 means.",
    )
    header_row = forms.IntegerField(
        label="Line of the header",
        required=False,
        min_value=0,
        max_value=10_000,
        help_text="0 if there is none; empty to find it.",
    )
    leave_out = forms.CharField(label="Lines to leave out", required=False, help_text="Such as 7, 12.")

    def __init__(
        self,
        preview: Preview | None,
        stored: Mapping[str, Any] | None,
        data: QueryDict | None,
        **options: Any,
    ) -> None:
        self.preview, self.stored = preview, stored or {}
        left_out = ", ".join(map(str, self.stored.get("leave_out", ())))
        super().__init__(data, initial={**self.stored, "leave_out": left_out}, **options)
        self.option_names = list(self.fields)
        if preview and len(preview.sheets) > 1:
            sheets = [(sheet, sheet) for sheet in preview.sheets]
            self.fields["sheet"] = forms.ChoiceField(
                choices=sheets, initial=preview.sheet, help_text="One sheet of a workbook counts."
            )
            self.option_names.insert(0, "sheet")
        self.columns = {f"role_{column.number}": column for column in (preview.columns if preview else ())}
        for name, column in self.columns.items():
            label = column.header or f"Column {column.number}"
            self.fields[name] = forms.ChoiceField(label=label, choices=ROLES.items(), initial=column.role)

    @property
    def layout(self) -> list[object]:
        """What the roles and lines are about."""
        return [self.preview and self.preview.sheet, [column.header for column in self.columns.values()]]

    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in self.option_names]

    def headings(self) -> list[tuple[forms.BoundField, str, str]]:
        """Each column's field, with the role and unit that it has now."""
        return [
            (self[name], ROLES[column.role], column.unit or ("seconds" if column.role == "time" else ""))
            for name, column in self.columns.items()
        ]

    def clean_leave_out(self) -> tuple[int, ...]:
        words = self.cleaned_data["leave_out"].replace(",", " ").split()
        for word in words:
            if not re.fullmatch(r"[1-9][0-9]{0,8}", word):
                raise forms.ValidationError(f"“{word}” is not a line number. List each line, such as 7, 12.")
        return tuple(sorted(set(map(int, words))))

    def correction(self) -> dict[str, Any]:
        """In the form that a decision stores."""
        data = self.cleaned_data
        if "sheet" in self.changed_data:
            # The rest of the form was about the other sheet.
            return {"sheet": data["sheet"]}
        correction = Correction(
            roles=self._roles(),
            time_unit=data["time_unit"] or None,
            decimal_mark=data["decimal_mark"] or None,
            sheet=data.get("sheet"),
            header_row=data["header_row"],
            leave_out=data["leave_out"],
        )
        return dict(msgspec.json.decode(msgspec.json.encode(correction)))

    def _roles(self) -> dict[str, str]:
        """Roles sent back unchanged are confirmed, unless they were in doubt or the header moves."""
        in_doubt = not self.preview or self.preview.error or not self.preview.recognised
        if self.columns.keys().isdisjoint(self.changed_data) and (
            in_doubt or "header_row" in self.changed_data
        ):
            return {str(number): role for number, role in self.stored.get("roles", {}).items()}
        return {str(column.number): self.cleaned_data[name] for name, column in self.columns.items()}

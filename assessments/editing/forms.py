"""A form that carries what it showed, and merges what was typed with what is saved now."""

import json
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django import forms
from django.template.defaultfilters import date
from django.utils.safestring import SafeString

LONGEST_QUOTED = 80  # A longer value is shown below its field, not in the error.


class Author(NamedTuple):
    name: str = "Someone else"
    time: datetime | None = None

    def did(self, what: str) -> str:
        when = f" ({date(self.time, 'j M Y, H:i T')})" if self.time else ""
        return f"{self.name} {what} after you opened this page{when}."


class MergedField(forms.BoundField):
    """Knows three values: the one shown, the one typed, and the one saved now."""

    form: "EditForm"

    def __str__(self) -> SafeString:
        # Always the value saved now: a page that comes back has merged it, or has told of the clash.
        kept = {key: value for key, value in self.field.widget.attrs.items() if key == "hx-preserve"}
        attrs = {"id": self.html_initial_id, **kept} if kept else {}
        return self.as_widget() + forms.HiddenInput(attrs).render(
            self.html_initial_name, self._text(self.saved)
        )

    @property
    def saved(self) -> Any:
        return self.form.saved.get(self.name, self.initial)

    @cached_property
    def data(self) -> Any:
        return self.saved if self._is_overtaken and self._is_left_alone else super().data

    @cached_property
    def clashes(self) -> bool:
        return (
            self._is_overtaken
            and self._text(self.data) != self._text(self.saved)
            and self.field.has_changed(self.saved, self.data)
        )

    @property
    def saved_in_words(self) -> str:
        value = self.field.prepare_value(self.saved)
        labels = {str(key): str(label) for key, label in getattr(self.field.widget, "choices", ()) if key}
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if not isinstance(value, list):
            return labels.get(_plain(value), _plain(value))
        if all(isinstance(each, dict) for each in value):
            return "\n".join(", ".join(f"{key} {cell}" for key, cell in row.items()) for row in value)
        return ", ".join(labels.get(each, each) for each in value)

    @property
    def is_long(self) -> bool:
        return len(self.saved_in_words) > LONGEST_QUOTED or "\n" in self.saved_in_words

    @property
    def template_name(self) -> str:
        return "parts/clash.html" if self.clashes and self.is_long else super().template_name

    @property
    def _is_overtaken(self) -> bool:
        return self.form.shown_in(self) not in (None, self._text(self.saved))

    @property
    def _is_left_alone(self) -> bool:
        return self.form.merges and self.form.shown_in(self) == self._text(super().data)

    def _text(self, value: Any) -> str:
        return _plain(self.field.prepare_value(value))


class EditForm(forms.Form):
    """Build it in the row's turn, with what is saved now as its initial values.

    A field that was left alone takes the value saved now. One that two people changed differently gets an
    error, and sending the form again replaces the other's value.
    """

    bound_field_class = MergedField
    merges = True  # False where pressing the button states the value, even one that was left alone.

    @cached_property
    def saved(self) -> dict[str, Any]:
        """For the fields whose initial value is not the saved one."""
        return {}

    def shown_in(self, field: MergedField) -> str | None:
        """None if the sender does not say, as a script would not."""
        return _plain(self.data[field.html_initial_name]) if field.html_initial_name in self.data else None

    def author_of(self, name: str) -> Author:
        """Who last changed a field. Override it where the history knows."""
        return Author()

    @property
    def clashes(self) -> list[MergedField]:
        return [field for field in self if isinstance(field, MergedField) and field.clashes]

    def full_clean(self) -> None:
        super().full_clean()
        for field in self.clashes:
            now = field.saved_in_words
            change = (
                "rewrote this" if field.is_long else f"changed this to “{now}”" if now else "cleared this"
            )
            self.add_error(field.name, f"{self.author_of(field.name).did(change)} Save again to replace it.")


def _plain(value: Any) -> str:
    """The same for a value before and after its trip through a browser."""
    if isinstance(value, list | tuple) and value:
        rows = [{key: _plain(cell) for key, cell in row.items()} for row in value if isinstance(row, dict)]
        return json.dumps(rows or sorted(map(str, value)), sort_keys=True)
    if value is None or value is False or isinstance(value, list | tuple):
        return ""
    return str(value).replace("\r\n", "\n").replace("\r", "\n").strip()

"""A form that carries what it showed, and merges what was typed with what is saved now."""

import json
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Model
from django.utils.safestring import SafeString

from assessments.common.editing.authors import Author
from assessments.common.editing.basis import digest
from assessments.common.editing.fields import UncutField
from assessments.common.editing.pages import Saves

LONGEST_QUOTED = 80  # A longer value is shown below its field, not in the error.


class MergedField(UncutField):
    """Knows three values: the one shown, the one typed, and the one saved now."""

    form: "EditForm"

    def __str__(self) -> SafeString:
        if self.is_hidden:
            return self.as_widget()
        # Always the value saved now: a page that comes back has merged it, or has told of the clash.
        kept = {"id": self.html_initial_id, "hx-preserve": "true"}
        shown = forms.HiddenInput(kept if "hx-preserve" in self.field.widget.attrs else {})
        # After Back or Reload a browser would refill the field, but not what it showed. unsaved.js does both.
        widget = self.as_widget(attrs={"autocomplete": "off"})
        return widget + shown.render(self.html_initial_name, self._text(self.saved))

    @property
    def saved(self) -> Any:
        return self.form.saved.get(self.name, self.initial)

    @cached_property
    def data(self) -> Any:
        if self._is_omitted or (self._is_overtaken and self._is_left_alone):
            return self.saved
        return super().data

    @cached_property
    def clashes(self) -> bool:
        return (
            self._is_overtaken
            and self._text(self.data) != self._text(self.saved)
            and self.field.has_changed(self.saved, self.data)
        )

    @property
    def saved_in_words(self) -> str:
        if isinstance(self.saved, Model):
            return str(self.saved)
        value = self.field.prepare_value(self.saved)
        labels = {str(key): str(label) for key, label in getattr(self.field.widget, "choices", ()) if key}
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if not isinstance(value, list):
            return labels.get(_plain(value), _plain(value))
        if all(isinstance(each, dict) for each in value):
            return "\n".join(", ".join(f"{key} {cell}" for key, cell in row.items()) for row in value)
        return ", ".join(labels.get(each, each) for each in map(str, value))

    @property
    def is_long(self) -> bool:
        return len(self.saved_in_words) > LONGEST_QUOTED or "\n" in self.saved_in_words

    @property
    def template_name(self) -> str:
        return "parts/clash.html" if self.clashes and self.is_long else super().template_name

    def note_as_saved(self, cleaned: Any) -> None:
        if self._known and not (self._is_omitted or self._is_left_alone):
            self.form.saves.now[self.auto_id] = [digest(self._text(each)) for each in (self.data, cleaned)]

    @cached_property
    def _known(self) -> list[str]:
        """Digests of what its page has saved, latest first, and showed. A script says neither."""
        if self.html_initial_name not in self.form.data:
            return []
        shown = digest(_plain(self.form.data[self.html_initial_name]))
        return [*self.form.saves.earlier.get(self.auto_id, []), shown]

    @property
    def _is_omitted(self) -> bool:
        widget: forms.Widget = self.field.widget
        return widget.value_omitted_from_data(self.form.data, self.form.files, self.html_name)

    @property
    def _is_overtaken(self) -> bool:
        return bool(self._known) and digest(self._text(self.saved)) not in self._known

    @property
    def _is_left_alone(self) -> bool:
        return self.name not in self.form.stated and digest(self._text(super().data)) == self._known[0]

    def _text(self, value: Any) -> str:
        return _plain(self.field.prepare_value(value))


class EditForm(forms.Form):
    """Build it in the row's turn, with what is saved now as its initial values.

    A field that was left alone takes the value saved now. One that two people changed differently gets an
    error, and sending the form again replaces the other's value.
    """

    bound_field_class = MergedField
    stated: Collection[str] = ()  # Fields whose value the button states, even one that was left alone.

    def __init__(
        self, data: Any = None, *, author_of: Callable[[str], Author] = lambda name: Author(), **options: Any
    ) -> None:
        """`author_of` says who last changed a field. It is asked only after a clash."""
        super().__init__(data, **options)
        self.author_of = author_of
        self.saved: dict[str, Any] = {}  # For the fields whose initial value is not the saved one.
        self.saves: Saves = getattr(data, "saves", Saves({}, {}))

    @property
    def clashes(self) -> list[MergedField]:
        return [field for field in self._merged() if field.clashes]

    def full_clean(self) -> None:
        super().full_clean()
        if not self.is_bound:
            return
        for field in self._merged():
            field.note_as_saved(self.cleaned_data.get(field.name))
        for field in self.clashes:
            now = field.saved_in_words
            change = f"changed this to “{now}”" if now else "cleared this"
            told = self.author_of(field.name).did("rewrote this" if field.is_long else change)
            self.add_error(field.name, f"{told} Send yours again to replace it.")

    def _merged(self) -> list[MergedField]:
        return [field for field in self if isinstance(field, MergedField)]


def _plain(value: Any) -> str:
    """The same for a value before and after its trip through a browser."""
    if isinstance(value, list | tuple) and value:
        rows = [{key: _plain(cell) for key, cell in row.items()} for row in value if isinstance(row, dict)]
        return json.dumps(rows or sorted(map(str, value)), sort_keys=True)
    if value is None or value is False or isinstance(value, list | tuple):
        return ""
    return str(value).replace("\r\n", "\n").replace("\r", "\n").strip()

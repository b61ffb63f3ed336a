"""A browser cannot refill a file field, so a form that comes back with an error carries the files itself."""

from base64 import b64decode, b64encode
from functools import cached_property

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from assessments.common.editing.fields import UncutField
from perfclinic.model.formatting import listed

MOST_FILES, MOST_BYTES = 20, 500_000  # Django takes 2.5 MB for all of a form's text.


class NotCarried(SimpleUploadedFile):
    """Stands for files that were too large to carry, so that the form is not taken without them."""

    def __init__(self, names: str) -> None:
        super().__init__("not-carried", b"-")
        self.names = names


class CarriedFiles(UncutField):
    """Each file is a ticked box, whose value is NAME/CONTENT. Files that are chosen anew replace them."""

    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        super().__init__(form, field, name)
        field.validators.append(self._refuse_not_carried)
        self.box_name = f"carried-{self.html_name}"

    def __str__(self) -> SafeString:
        if not (self.form.errors and self.files):
            return self.as_widget()
        return self.as_widget() + render_to_string("parts/carried.html", {"field": self})

    @property
    def data(self) -> list[UploadedFile] | UploadedFile | None:
        if self.takes_several:
            return self.files
        return self.files[0] if self.files else None

    @property
    def takes_several(self) -> bool:
        return getattr(self.field.widget, "allow_multiple_selected", False)

    @cached_property
    def files(self) -> list[UploadedFile]:
        if chosen := super().data:
            return list(chosen) if self.takes_several else [chosen]
        ticked = forms.CheckboxSelectMultiple().value_from_datadict(
            self.form.data, self.form.files, self.box_name
        )
        return [_unpacked(value) for value in (ticked or [])[:MOST_FILES]]

    @property
    def not_carried(self) -> str:
        for file in self.files:
            if isinstance(file, NotCarried):
                return file.names
        if len(self.files) > MOST_FILES or sum(file.size or 0 for file in self.files) > MOST_BYTES:
            return listed([str(file.name) for file in self.files], 5)
        return ""

    def boxes(self) -> list[tuple[str, str]]:
        return [(str(file.name), _packed(file)) for file in self.files]

    def _refuse_not_carried(self, file: UploadedFile) -> None:
        if isinstance(file, NotCarried):
            otherwise = "" if self.field.required else ", or untick the box to go on without"
            raise forms.ValidationError(f"Choose {file.names} again{otherwise}.")


class OneFileField(forms.FileField):
    bound_field_class = CarriedFiles


def _packed(file: UploadedFile) -> str:
    file.seek(0)
    return f"{file.name}/{b64encode(file.read()).decode()}"


def _unpacked(value: str) -> UploadedFile:
    name, slash, content = value.partition("/")
    if slash and name.strip(".") and name.isprintable():
        try:
            return SimpleUploadedFile(name, b64decode(content, validate=True))
        except ValueError:
            pass
    return NotCarried(name)

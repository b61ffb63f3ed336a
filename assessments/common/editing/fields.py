"""How every field of every form is drawn."""

from django import forms
from django.forms.renderers import TemplatesSetting


class UncutField(forms.BoundField):
    """Has no `maxlength`, at which a browser cuts a paste without a word. The server states the limit."""

    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        super().__init__(form, field, name)
        field.widget.attrs.pop("maxlength", None)
        if isinstance(field, forms.CharField):
            too_long = "This has %(show_value)d characters. Shorten it to %(limit_value)d."
            field.error_messages.setdefault("max_length", too_long)


class Renderer(TemplatesSetting):
    bound_field_class = UncutField


class MarkdownArea(forms.Textarea):
    """With a button that shows how the text will look."""

    template_name = "parts/markdown_area.html"

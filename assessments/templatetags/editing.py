from django import forms, template
from django.utils.safestring import SafeString

from assessments.common.editing.basis import digest

register = template.Library()


@register.simple_tag
def basis(thing: object, name: str = "basis") -> SafeString:
    """A hidden field, by which `has_changed` tells whether the thing is still as this page showed it."""
    return forms.HiddenInput().render(name, digest(thing))

"""Users' text in plain-text e-mail."""

from textwrap import wrap

from django import template

register = template.Library()
WIDTH = 76


@register.filter
def quoted(text: str) -> str:
    """Every line is marked, so that nobody's text can pass for the site's own. Links stay whole."""
    lines = (wrap(line, WIDTH, break_long_words=False, break_on_hyphens=False) for line in text.splitlines())
    return "\n".join(f"> {part}".rstrip() for parts in lines for part in parts or [""])


@register.filter
def one_line(text: object) -> str:
    return " ".join(str(text).split())

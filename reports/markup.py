"""People's Markdown as HTML that can load nothing and run nothing."""

import re

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString

TAGS = {
    "a", "blockquote", "br", "code", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li", "ol", "p", "pre",
    "strong", "table", "tbody", "td", "th", "thead", "tr", "ul",
}  # fmt: skip
ATTRIBUTES = {"a": {"href"}, "ol": {"start"}, "td": {"align"}, "th": {"align"}}
# The parser reads on to the end for each of these, so thousands would hold up a page.
UNCLOSED = re.compile(r"""\[(?![^\[\]]*\])|\]\((?![^()'"]*\))|^(?:`{3,}|~{3,})[^`~\n]""", re.MULTILINE)
MOST_UNCLOSED = 100


def render_markdown(text: str, top_heading: int = 3) -> SafeString:
    """Sanitised HTML whose headings start at `top_heading`, so that they nest within the page's own."""
    if not text.strip():
        return SafeString("")
    if len(UNCLOSED.findall(text)) > MOST_UNCLOSED:
        return _verbatim(text)
    from reports import dialect  # Slow to import, and many reports have no notes.

    try:
        html = dialect.to_html(text)
    except (RecursionError, dialect.TooLargeError):
        return _verbatim(text)
    clean = nh3.clean(
        html,
        tags=TAGS,
        attributes=ATTRIBUTES,
        attribute_filter=lambda tag, name, value: (
            value if name != "href" or dialect.is_absolute(value) else None
        ),
        url_schemes=dialect.SCHEMES,
        link_rel="nofollow noopener noreferrer",
    )
    return SafeString(_demote_headings(clean, top_heading))


def _verbatim(text: str) -> SafeString:
    return format_html("<pre>{}</pre>", text)


def _demote_headings(html: str, top: int) -> str:
    used = sorted(set(re.findall(r"<h([1-6])>", html)))
    levels = {level: min(top + rank, 6) for rank, level in enumerate(used)}
    return re.sub(r"<(/?)h([1-6])>", lambda tag: f"<{tag[1]}h{levels.get(tag[2], 6)}>", html)

"""Markdown for people who write about code: what looks like a script, a formula or a log stays as typed."""

import re
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.tables import TableProcessor
from markdown.inlinepatterns import LINK_RE, LinkInlineProcessor, SimpleTextInlineProcessor

SCHEMES = {"http", "https", "mailto"}
MOST_CELLS = 5000  # In all the tables of one text.
# Without these rules, raw HTML and images stay as the text that was typed.
INLINE_RULES_OFF = (
    "html",
    "image_link",
    "image_reference",
    "short_image_ref",
    "reference",
    "short_reference",
)
NOT_EMPHASIS = r"""(?x)(
    (?<=[^\W_]|[)\]]) \*{1,2} (?=[^\W_]|[(\[])  # (a+b)*(c+d), x**2
    | (?<=/) \* | \* (?=\.\w)                   # src/*, *.o
    | \b (?:void|char|int|long|float|double) [ ] \*+ (?=\w)  # char **argv
    | \b __ [a-z]\w{0,40} __ \b                 # __global__
)"""


class TooLargeError(Exception):
    pass


class Tables(TableProcessor):
    """The parser fills short rows up, so a few kilobytes could ask for millions of cells."""

    cells = 0

    def run(self, parent: Element, blocks: list[str]) -> None:
        self.cells += len(self.separator) * blocks[0].count("\n")
        if self.cells > MOST_CELLS:
            raise TooLargeError
        super().run(parent, blocks)


class Links(LinkInlineProcessor):
    """Only to the web or to a mailbox, so that `table[i](x)` keeps its brackets and its argument."""

    def getLink(self, data: str, index: int) -> tuple[str, str | None, int, bool]:  # noqa: N802
        address, title, end, is_link = super().getLink(data, index)
        return address, title, end, is_link and is_absolute(address)


def is_absolute(address: str) -> bool:
    scheme = re.match(r"(\w+):", address)
    return scheme is not None and scheme[1].lower() in SCHEMES


def to_html(text: str) -> str:
    """Not yet sanitised."""
    parser = Markdown(
        extensions=[
            "fenced_code",
            "nl2br",
            "sane_lists",
            "tables",
            "pymdownx.betterem",
            "pymdownx.saneheaders",
        ],
        extension_configs={"pymdownx.betterem": {"smart_enable": "all"}},
    )
    blocks, inline = parser.parser.blockprocessors, parser.inlinePatterns
    parser.preprocessors.deregister("html_block")
    blocks.deregister("reference")  # It would swallow a log's line such as "[rank0]: Killed".
    blocks.register(Tables(parser.parser, {"use_align_attribute": True}), "table", 75)
    for rule in INLINE_RULES_OFF:
        inline.deregister(rule)
    inline.register(Links(LINK_RE, parser), "link", 160)
    inline.register(SimpleTextInlineProcessor(NOT_EMPHASIS), "not_emphasis", 70)
    return parser.convert(text)

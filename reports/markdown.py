"""The report as Markdown. It is written from the HTML, so every section is in both and says the same."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from urllib.parse import quote
from xml.etree.ElementTree import Element, TreeBuilder

from perfclinic.model.result import Result
from reports.document import Edition
from reports.html import render_html

VOID = {"br", "col", "hr", "meta", "wbr"}
INLINE = {"a", "br", "code", "em", "span", "strong"}
LEFT_OUT = {"colgroup", "head", "nav"}
# Whatever could start markup, a formula or an automatic link in the common dialects.
SPECIAL = re.compile(r"[\\`*\[\]|#]|(?<![^\W_])_|_(?![^\W_])")
AS_ENTITY = re.compile(r"[&<>~$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def render_markdown_report(result: Result, edition: Edition) -> str:
    parser = _Parser()
    parser.feed(render_html(result, edition))
    return "\n\n".join(_blocks(parser.tree.close())) + "\n"


class _Parser(HTMLParser):
    """Enough for the report's own HTML, in which every element is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tree.start(tag, {name: value or "" for name, value in attrs})
        if tag in VOID:
            self.tree.end(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag not in VOID:
            self.tree.end(tag)

    def handle_data(self, data: str) -> None:
        self.tree.data(data)


def _blocks(parent: Element) -> Iterator[str]:
    """The children as paragraphs and other blocks; loose text between blocks is a paragraph too."""
    words = _escaped(parent.text)
    for child in parent:
        if child.tag in INLINE:
            words += _inline(child)
        else:
            yield from filter(None, [_paragraph(words), _block(child)])
            words = ""
        words += _escaped(child.tail)
    yield from filter(None, [_paragraph(words)])


def _block(element: Element) -> str:
    match element.tag:
        case tag if tag in LEFT_OUT:
            return ""
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return f"{'#' * int(element.tag[1])} {_one_line(element)}"
        case "hr":
            return "---"
        case "pre":
            code = "".join(element.itertext()).strip("\n")
            return f"{_fence(code, 3)}\n{code}\n{_fence(code, 3)}"
        case "svg":
            return f"*Picture: {_escaped(element.get('aria-label') or element.findtext('title')).strip()}*"
        case "ul" | "ol":
            items = list(_list_items(element))
            return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)
        case "table":
            return _table(element)
    content = "\n\n".join(_blocks(element))
    return re.sub(r"(?m)^", "> ", content) if element.tag == "blockquote" else content


def _list_items(element: Element) -> Iterator[str]:
    for number, item in enumerate(element, start=int(element.get("start", 1))):
        bullet = f"{number}. " if element.tag == "ol" else "- "
        tight = all(child.tag in (*INLINE, "ul", "ol") for child in item)
        content = ("\n" if tight else "\n\n").join(_blocks(item))
        yield bullet + re.sub(r"\n(?=.)", "\n" + " " * max(4, len(bullet)), content)


def _table(table: Element) -> str:
    rows = list(table.iter("tr"))
    if table.find("thead") is None:  # Labels and values, which may be whole scripts.
        return "\n\n".join(_labelled(*row) for row in rows)
    rule = [
        "--:" if "num" in cell.get("class", "") or cell.get("align") == "right" else "---" for cell in rows[0]
    ]
    head, *body = ([re.sub(r"(?<!\\)\|", r"\\|", _one_line(cell)) for cell in row] for row in rows)
    lines = "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *body))
    return "\n\n".join([*map(_one_line, table.findall("caption")), lines])


def _labelled(label: Element, value: Element) -> str:
    gap = " " if all(child.tag in INLINE for child in value) else "\n\n"
    return f"**{_one_line(label)}:**{gap}" + "\n\n".join(_blocks(value))


def _one_line(element: Element) -> str:
    return " ".join(" ".join(_blocks(element)).split())


def _inline(element: Element) -> str:
    if element.tag == "br":
        return "\n"
    if element.tag == "code":
        code = " ".join("".join(element.itertext()).split())
        if "|" in code:  # In a table it would end the cell, and the rest would no longer be code.
            return _escaped(code)
        pad = " " if "`" in code else ""
        return code and f"{_fence(code, 1)}{pad}{code}{pad}{_fence(code, 1)}"
    content = _escaped(element.text) + "".join(_inline(child) + _escaped(child.tail) for child in element)
    if element.tag == "a" and not (address := element.get("href", "#")).startswith("#"):
        return f"[{content}]({quote(address, safe='%/:?#=&@+,;')})"
    mark = {"strong": "**", "em": "*"}.get(element.tag, "")
    return f"{mark}{content.strip()}{mark}" if mark and content.strip() else content


def _paragraph(words: str) -> str:
    lines = (" ".join(line.split()) for line in words.split("\n"))
    # A line must not turn into a list item or an underline, nor a link after "!" into an image.
    text = "  \n".join(re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", line) for line in lines if line)
    return re.sub(r"(?m)^[-+=:]|!(?=\[)", _entity, text)


def _escaped(text: str | None) -> str:
    return AS_ENTITY.sub(_entity, SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", text or "")))


def _entity(found: re.Match[str]) -> str:
    return {"&": "&amp;", "<": "&lt;", ">": "&gt;"}.get(found[0], f"&#{ord(found[0])};")


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])

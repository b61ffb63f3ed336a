"""The three layouts of perf stat (text, -x and -j), brought to one shape."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from perfclinic.readers.cpu.labelled import TASK_LABEL
from perfclinic.readers.document import Document
from perfclinic.readers.reading import Cell

ABSENT = r"<not (?:supported|counted)>"
HEADING = re.compile(r"Performance counter stats for (.*?)(?: \((\d{1,9}) runs\))?:")
TEXT_ROW = re.compile(
    rf"(?P<value>{ABSENT}|\d(?:[\d.,'’]|\s(?=\d)){{0,40}})\s+(?:(?P<unit>msec|ns) +)?(?P<event>[A-Za-z]\S*)"
)
CSV_ROW = re.compile(
    r"(?P<part>(?:\d+\.\d{9}|CPU\d+|[SN]\d[-\w]*[,;|\t]\d+)[,;|\t])?"
    rf"(?P<value>{ABSENT}|\d{{1,30}}(?:[.,]\d{{1,9}})?)(?P<by>[,;|\t :])(?P<unit>[A-Za-z]*)(?P=by)"
    r"(?P<event>[A-Za-z][-\w./:]{0,99})(?P=by)(?:[\d.,]{1,9}%(?P=by))?\d+(?P=by)(?P<share>\d{1,3}[.,]\d\d)"
)
JSON_PAIR = re.compile(r'"([-\w]{1,20})" ?: ?(?:"([^"]*)"|(\d+(?:[.,]\d+)?))')
JSON_PARTS = {"interval", "cpu", "core", "socket", "die", "node", "thread", "cache", "cluster"}
TIME = re.compile(r"(\d{1,12}([.,])\d{1,12})(?: \+- [\d.,]+)? +seconds (time elapsed|user|sys)\b")
RUNNING = re.compile(r"[(\[] ?(\d{1,3}[.,]\d\d)%[)\]]$")
PERCENTAGE = re.compile(
    r"(?:^|# +|[,;|\t])(\d{1,3}(?:[.,]\d{1,6})?)[ ,;|\t]?% +(?:tma_)?([a-z_]+(?: [a-z]+)?)"
)
METRIC_GROUP = re.compile(r"\w \((cpu_\w+)\)")  # As in “TopdownL1 (cpu_atom)”.
EVENT = re.compile(r"(?:(\w+)/)?([^/:]*)[/:]*(.*)")


class Count(NamedTuple):
    line: int
    event: str  # In lower case, without its modifiers or kind of core.
    core_kind: str  # Such as cpu_atom, on a hybrid processor.
    text: str
    unit: str
    running: float  # The share of the time for which it was counted; perf scales it up to the whole.


@dataclass
class Block:
    """One output of perf stat."""

    line: int
    is_text: bool = False
    subject: str = ""
    repeats: int | None = None
    decimal_mark: str = ""  # Only text groups its digits, so only text needs it.
    in_parts: bool = False  # By interval, CPU or socket.
    counts: dict[str, Count] = field(default_factory=dict)  # By the event's name as printed.
    times: dict[str, tuple[int, str]] = field(default_factory=dict)
    # By name, then by kind of core: the cell and the share.
    percentages: dict[str, dict[str, tuple[Cell, float]]] = field(default_factory=dict)
    core_kind: str = ""  # That of the latest row or group of metrics.

    def count(self, line: int, name: str, text: str, unit: str, running: str) -> None:
        match = EVENT.fullmatch(name.lower().replace("fp_arith_inst_retired:", "fp_arith_inst_retired."))
        if match and ("k" not in match[3] or "u" in match[3]):  # Not the kernel's share alone.
            share = decimal(running or "100") / 100
            self.counts.setdefault(name, Count(line, match[2], match[1] or "", text, unit, share))
        self.core_kind = match[1] if match and (match[1] or "").startswith("cpu_") else ""

    def comment(self, line: int, text: str) -> None:
        """A metric stands beside a count, beside its group's name, or on a line of its own."""
        if group := METRIC_GROUP.search(text):
            self.core_kind = group[1]
        if '"metric-value"' in text:
            pairs = _pairs(text)
            text = f"{pairs.get('metric-value')} {pairs.get('metric-unit')}"
        if match := PERCENTAGE.search(text):
            by_kind = self.percentages.setdefault(match[2].replace(" ", "_"), {})
            by_kind.setdefault(
                self.core_kind, (Cell(line, f"{match[2]} (%)", match[1]), decimal(match[1]) / 100)
            )


def decimal(text: str) -> float:
    return float(text.replace(",", "."))


def blocks(document: Document) -> list[Block]:
    found = [Block(0)]
    for number, raw in document.lines():
        label = TASK_LABEL.match(raw)
        line, block = raw[label.end() if label else 0 :].strip(), found[-1]
        if heading := HEADING.fullmatch(line):
            found.append(Block(number, True, heading[1], int(heading[2]) if heading[2] else None))
        elif line.startswith("# started on"):
            found.append(Block(0))
        elif row := _separated_row(line):
            if block.is_text or (row["event"] in block.counts and not row["part"]):
                found.append(block := Block(0))
            block.line, block.in_parts = block.line or number, block.in_parts or bool(row["part"])
            block.count(number, row["event"], row["value"], row["unit"], row["share"])
            block.comment(number, line)
        elif block.is_text:
            _text_line(block, number, line)
        elif block.line:
            block.comment(number, line)
    return [block for block in found if block.line]


def _pairs(line: str) -> dict[str, str]:
    return {key: text or figure for key, text, figure in JSON_PAIR.findall(line)}


def _separated_row(line: str) -> dict[str, str] | None:
    if match := CSV_ROW.match(line):
        return match.groupdict("")
    if not (line.startswith("{") and '"counter-value"' in line):
        return None
    pairs = _pairs(line)
    value, share = pairs.get("counter-value", ""), pairs.get("pcnt-running", "")
    if not (re.fullmatch(rf"{ABSENT}|\d+([.,]\d+)?", value) and re.fullmatch(r"\d+([.,]\d+)?", share)):
        return None
    return {
        "part": "".join(JSON_PARTS & set(pairs)),
        "value": re.sub(r"[.,]0{6}$", "", value),
        "unit": pairs.get("unit", ""),
        "event": pairs.get("event", ""),
        "share": share,
    }


def _text_line(block: Block, number: int, line: str) -> None:
    if time := TIME.match(line):
        block.times.setdefault(time[3], (number, time[1]))
        block.decimal_mark = time[2]
    elif block.times:  # Whatever follows the times is another program's.
        return
    elif row := TEXT_ROW.match(line):
        running = RUNNING.search(line)
        unit = row["unit"] or ("msec" if "(msec)" in line else "")
        block.count(number, row["event"], row["value"], unit, running[1] if running else "")
        block.comment(number, line)
    elif re.match(r"(CPU|S|N)\d[-\w]*\s+[\d<]", line):
        block.in_parts = True
    elif "#" in line or METRIC_GROUP.search(line):
        block.comment(number, line)

"""One x86-64 instruction as objdump prints it in Intel's syntax: what it reads, writes and computes."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

# Every width of a register has perf's name for it.
REGISTERS = {
    **{name: f"{x.upper()}X" for x in "abcd" for name in (f"r{x}x", f"e{x}x", f"{x}x", f"{x}l", f"{x}h")},
    **{name: x.upper() for x in ("si", "di", "bp", "sp") for name in (f"r{x}", f"e{x}", x, f"{x}l")},
    **{f"r{n}{width}": f"R{n}" for n in range(8, 16) for width in ("", "d", "w", "b")},
    **{f"{width}mm{n}": f"V{n}" for n in range(32) for width in "xyz"},
    **{f"k{n}": f"K{n}" for n in range(8)},
}
SIZES = {
    "BYTE": 1,
    "WORD": 2,
    "DWORD": 4,
    "QWORD": 8,
    "TBYTE": 10,
    "XMMWORD": 16,
    "YMMWORD": 32,
    "ZMMWORD": 64,
}
PREFIXES = re.compile(r"^((lock|rep\w*|notrack|bnd|data16|addr32|[cdes]s|rex\S*|\{\w+\}) +)+")
ARITHMETIC = re.compile(r"v?(add|sub|mul|div|sqrt|min|max|addsub|fn?m(?:add|sub)+\d*)([sp])([sd])")
SLOW = re.compile(r"v?(div|sqrt)[sp][sd]|i?div|fi?divr?p?|fsqrt")
COMPARES = re.compile(r"cmp|test|bt|v?u?comis[sd]|v?ptest|vtestp[sd]|k(or)?test.")
WRITES_NOTHING = re.compile(r"j\w+|nop|push|call|ret|prefetch\w*|endbr64")
# These leave nothing of the destination that matters. So does nearly all that begins with v.
REPLACES = re.compile(r"mov(?![hl]).*|lea|pop|set\w+|cvt\w+|sqrt\w+|round\w+|pshuf\w+|v(?!fn?m).*|k\w+|s..x")
CALLER_SAVED = ("AX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", *(f"V{n}" for n in range(32)))


class Memory(NamedTuple):
    terms: tuple[tuple[str, int], ...]  # Registers, each with its factor.
    offset: int
    size: int


Operand = str | int | Memory


@dataclass(frozen=True)
class Instruction:
    address: int
    name: str
    operands: tuple[Operand, ...]
    target: int | None = None  # Of a jump.

    @cached_property
    def is_branch(self) -> bool:
        return self.name.startswith("j") and self.name != "jmp"

    @cached_property
    def is_compare(self) -> bool:
        return bool(COMPARES.fullmatch(self.name))

    @cached_property
    def is_slow(self) -> bool:
        return bool(SLOW.fullmatch(self.name))

    @cached_property
    def memory(self) -> Memory | None:
        if self.name in ("lea", "nop") or self.name.startswith("prefetch"):
            return None
        return next((operand for operand in self.operands if isinstance(operand, Memory)), None)

    @cached_property
    def is_wide(self) -> bool:
        """It works on DX and AX without naming them."""
        return self.name in ("div", "idiv", "mul", "imul") and len(self.operands) == 1

    @cached_property
    def destinations(self) -> tuple[Operand, ...]:
        if self.name == "call":
            return CALLER_SAVED
        if self.is_wide:
            return ("AX", "DX")
        if self.name in ("cdq", "cqo"):
            return ("DX",)
        return () if self.is_compare or WRITES_NOTHING.fullmatch(self.name) else self.operands[:1]

    @cached_property
    def sources(self) -> tuple[Operand, ...]:
        name, operands = self.name, self.operands
        if name == "call":
            return ("DI", "SI", "V0")
        if self.is_wide or name in ("cdq", "cqo"):
            return ("AX", *operands)
        if ("xor" in name or name == "sub") and len(operands) > 1 and operands[-1] == operands[-2]:
            return ()  # The idiom for zero.
        if self.is_compare or not self.destinations:
            return operands
        if re.fullmatch(r"v?(cvt\w+2s[sd]|sqrts[sd]|rounds[sd]|movs[sd])", name):
            return tuple(each for each in operands[1:] if not isinstance(each, int))[-1:]
        return operands[1:] if REPLACES.fullmatch(name) or (name == "imul" and operands[2:]) else operands


class Arithmetic(NamedTuple):
    operation: str
    is_packed: bool
    size: int  # Bytes in a number.


@cache
def arithmetic_of(name: str) -> Arithmetic | None:
    match = ARITHMETIC.fullmatch(name)
    return Arithmetic(match[1], match[2] == "p", 4 if match[3] == "s" else 8) if match else None


def parse(address: int, words: str, shift: int = 0) -> Instruction:
    """`shift` is added to the addresses that objdump printed."""
    words, _, comment = words.partition("#")
    name, _, rest = PREFIXES.sub("", words).partition(" ")
    if name.startswith("j") or name == "call":
        direct = re.match(r" *(?:0x)?([0-9a-f]+)\b", rest)
        return Instruction(address + shift, name, (), int(direct[1], 16) + shift if direct else None)
    if comment:
        rest = re.sub(r"rip[+-]\w+", hex(int(comment.split()[0], 16) + shift), rest)
    return Instruction(
        address + shift, name, tuple(_operand(each) for each in rest.split(",") if each.strip())
    )


@cache
def _operand(text: str) -> Operand:
    text = re.sub(r"\{.*", "", text).strip()
    if "[" not in text and ":" not in text:
        return _signed(text) if text[:1].isdigit() else REGISTERS.get(text, text)
    terms, offset = [], 0
    inside = re.split(r"[\[:]", text)[-1]
    for sign, word, factor in re.findall(r"([+-]?)(\w+)(?:\*(\d))?", inside):
        if word[0].isdigit():
            offset += -_signed(word) if sign == "-" else _signed(word)
        elif word in REGISTERS:
            terms.append((REGISTERS[word], int(factor or 1)))
    return Memory(tuple(terms), offset, SIZES.get(text.split()[0], 8))


def _signed(text: str) -> int:
    value = int(text, 16)
    if value >> 31 == 1:
        return value - 2**32
    return value - 2**64 if value >> 63 else value

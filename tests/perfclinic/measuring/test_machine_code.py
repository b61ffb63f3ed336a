"""The listings are objdump's, of small programs of our own, with instructions numbered for addresses."""

import re
import subprocess

import pytest

from perfclinic.measuring.machine_code import inspect
from perfclinic.measuring.machine_code.describing import describe
from perfclinic.measuring.machine_code.instructions import parse

GCC = "GNU C17 12.2.0 -mtune=generic -march=x86-64 -g"
# m[j * n + i] = m[j * n + i] * by + 1, over j
COLUMN = """movsd xmm1,QWORD PTR [rdx]; add eax,0x1; mulsd xmm1,xmm0; addsd xmm1,xmm2
    movsd QWORD PTR [rdx],xmm1; add rdx,r8; cmp esi,eax; jne 0x0; ret"""
# The same at -O0, cut short.
UNOPTIMISED = """push rbp; mov rbp,rsp; mov QWORD PTR [rbp-0x18],rdi; mov DWORD PTR [rbp-0x4],0x0; jmp 0x8
    mov rax,QWORD PTR [rbp-0x18]; movsd xmm0,QWORD PTR [rax]; add DWORD PTR [rbp-0x4],0x1
    mov eax,DWORD PTR [rbp-0x4]; cmp eax,DWORD PTR [rbp-0x1c]; jl 0x5; pop rbp; ret"""
NEXT = "add rax,0x8; cmp rax,rdx; jne 0x0; ret"


def described(listing, hits=None, registers=None, producer=""):
    function = [parse(n, words.strip()) for n, words in enumerate(re.split("[;\n]", listing))]
    return [code for _, code in describe(function, producer, hits or {1: 10}, registers or {}, 32)]


def loop(listing, *given, **named):
    return described(listing, *given, **named)[0]


def test_a_stride_in_a_register_is_unknown_until_a_sample_shows_it():
    unseen = loop(COLUMN)
    assert (unseen.stride, unseen.strided.addresses, unseen.turns) == (0, (0, 4), None)
    states = [{"AX": j, "SI": 2000, "R8": 16000, "DX": 2**40 + 16000 * j} for j in (9, 700, 1500)]
    seen = loop(COLUMN, registers={1: states})
    assert (seen.stride, seen.turns, seen.spread) == (16000, 1991, 16000 * 1491)
    assert not seen.could_be_packed


def test_the_same_loop_is_contiguous_where_the_register_holds_one_element():
    seen = loop(COLUMN, registers={1: [{"AX": 9, "SI": 2000, "R8": 8, "DX": 2**40}]})
    assert (seen.strided, seen.could_be_packed, seen.lanes, seen.bytes_moved) == (None, True, 4, 8)


def test_a_fixed_stride_and_its_turns_need_no_registers():
    found = loop(
        """lea rax,[rdx-0x8000000]; movsd xmm1,QWORD PTR [rax]; add rax,0x8000; addsd xmm0,xmm1
        cmp rax,rdx; jne 0x1; ret""",
        {2: 7, 4: 3},
    )
    assert (found.stride, found.turns, found.strided.samples) == (32768, 4096, 7)


def test_an_index_that_is_multiplied_in_the_loop_is_a_stride_too():
    listing = """mov ecx,eax; imul ecx,ecx,0x400; movsxd rcx,ecx; addsd xmm0,QWORD PTR [rdi+rcx*8]
        inc eax; cmp eax,esi; jl 0x0; ret"""
    assert loop(listing).stride == 8192


def test_an_unrolled_stride_touches_several_lines_in_a_turn():
    reads = "; ".join(f"addsd xmm0,QWORD PTR [rax+{offset}]" for offset in ("0x0", "0x8", "0x4000"))
    found = loop(f"{reads}; add rax,0x8000; cmp rax,rdx; jne 0x0; ret")
    assert (found.stride, found.strided_lines) == (32768, 2)


def test_an_unrolled_loop_that_uses_all_it_passes_has_no_stride():
    listing = "vaddpd ymm0,ymm0,YMMWORD PTR [rax]; vaddpd ymm1,ymm1,YMMWORD PTR [rax+0x20]; add rax,0x40"
    found = loop(f"{listing}; cmp rax,rdx; jne 0x0; ret")
    assert (found.strided, found.is_packed, found.could_be_packed, found.is_for_node) == (
        None,
        True,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("listing", "indirect"),
    [
        (f"movsxd rcx,DWORD PTR [rax]; addsd xmm0,QWORD PTR [rdi+rcx*8]; {NEXT}", {1}),
        ("addsd xmm0,QWORD PTR [rdi+0x8]; mov rdi,QWORD PTR [rdi]; test rdi,rdi; jne 0x0; ret", {0, 1}),
        # A vector's start, fetched from the same place in each turn.
        (f"mov rcx,QWORD PTR [rsi]; addsd xmm0,QWORD PTR [rcx+rax*1]; {NEXT}", set()),
    ],
)
def test_it_finds_reads_through_indices_and_pointers(listing, indirect):
    found = loop(listing).indirect
    assert set(found.addresses if found else ()) == indirect


@pytest.mark.parametrize(
    ("body", "could_be_packed"),
    [
        ("movsd xmm1,QWORD PTR [rax]; mulsd xmm1,xmm1; addsd xmm0,xmm1", True),
        ("vmovsd xmm1,QWORD PTR [rax]; vfmadd231sd xmm0,xmm1,xmm1", True),
        ("mulsd xmm0,xmm1; addsd xmm0,xmm2", False),
        ("vfmadd132sd xmm0,xmm2,xmm1", False),
        ("addsd xmm0,QWORD PTR [rax]; movsd QWORD PTR [rax],xmm0", False),  # A running sum.
        ("movsd xmm0,QWORD PTR [rax-0x8]; mulsd xmm0,xmm1; movsd QWORD PTR [rax],xmm0", False),
        ("movsd xmm0,QWORD PTR [rax+0x8]; mulsd xmm0,xmm1; movsd QWORD PTR [rax],xmm0", True),
        ("movsd xmm0,QWORD PTR [rax+rax*2]; mulsd xmm0,xmm0; addsd xmm1,xmm0", False),  # One field of three.
        ("imul rcx,rsi; add rcx,0x1; pxor xmm1,xmm1; cvtsi2sd xmm1,rcx; addsd xmm0,xmm1", False),
        ("movsd xmm0,QWORD PTR [rbx]; mulsd xmm0,xmm0; call 0x999", False),
    ],
)
def test_only_independent_turns_could_be_packed(body, could_be_packed):
    assert loop(f"{body}; {NEXT}").could_be_packed == could_be_packed


def test_a_division_gets_the_samples_of_the_next_instruction():
    listing = f"movsd xmm1,QWORD PTR [rax]; divsd xmm1,xmm2; addsd xmm0,xmm1; {NEXT}"
    assert loop(listing, {1: 5, 2: 80, 3: 15}).at_slow_operations == 80


def test_only_a_branch_on_data_is_suspected():
    listing = (
        f"movsd xmm1,QWORD PTR [rax]; comisd xmm1,xmm3; jbe 0x5; mulsd xmm1,xmm1; addsd xmm0,xmm1; {NEXT}"
    )
    found = loop(listing, {1: 4, 4: 30, 6: 40}).branches
    assert (found.addresses, found.samples) == ((2,), 70)


def test_the_inner_loop_and_the_rest_add_up():
    listing = "xor eax,eax; inc eax; cmp eax,esi; jne 0x1; dec edi; jne 0x0; ret"
    assert [code.samples for code in described(listing, {0: 1, 2: 20, 3: 5, 4: 2})] == [25, 3]


@pytest.mark.parametrize(
    ("listing", "producer", "level"),
    [
        (UNOPTIMISED, "", 0),
        (UNOPTIMISED, GCC, 0),
        (COLUMN, "", None),
        (COLUMN, f"{GCC} -O3 -O2", 2),
        (COLUMN, f"{GCC} -Ofast", 3),
        (COLUMN, "Debian clang version 14.0.6", None),
        (COLUMN, GCC, None),  # A pragma has optimised it.
        (
            "push rbp; mov rbp,rsp; add rax,QWORD PTR [rbp-0x8]; dec DWORD PTR [rbp-0xc]; jne 0x2; ret",
            "",
            None,
        ),
    ],
)
def test_the_optimisation_level(listing, producer, level):
    assert loop(listing, {4: 5, 5: 5}, producer=producer).optimisation == level


def built(tmp_path, *flags):
    """A library, and the first address of its function."""
    source, library = tmp_path / "sum.c", tmp_path / "sum.so"
    source.write_text("double sum(double *a, int n) { double s = 0; while (n--) s += a[n]; return s; }")
    subprocess.run(["gcc", "-shared", "-fPIC", *flags, source, "-o", library], check=True)
    symbols = subprocess.run(["nm", "-D", library], capture_output=True, text=True, check=True).stdout
    return library, int(re.search(r"(\w+) T sum", symbols)[1], 16)


def test_it_reads_the_flags_of_a_real_binary(tmp_path):
    library, start = built(tmp_path, "-g", "-O2")
    assert [
        (at, code.samples, code.optimisation) for at, code in inspect(library, {start: 9, 2**40: 1}, {})
    ] == [
        (start, 9, 2),
        (2**40, 1, None),
    ]


def test_without_binutils_or_a_binary_nothing_is_known(tmp_path, monkeypatch):
    library, start = built(tmp_path, "-g")
    found = inspect(tmp_path / "sum.c", {start: 9}, {})
    monkeypatch.setenv("PATH", "")
    found += inspect(library, {start: 9}, {})
    assert [(code.samples, code.is_read, code.optimisation) for _, code in found] == [(9, False, None)] * 2

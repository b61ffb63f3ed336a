"""The event callbacks as machine code, which the library calls without Python's lock.

Importing numba takes longer than reading twenty million events, even with its own cache. So the
object code is kept, and later runs load it with llvmlite alone.
"""

import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm  # type: ignore[import-untyped]

from perfclinic.readers.traces.otf2.layout import KIND_COUNT

HERE = Path(__file__).parent
SOURCES = ("compiling", "counting", "definitions", "layout", "library", "loops", "native", "tables")
NAMES = ("enter", "leave", "send", "receive", "collective", "metric")
CHECKSUM_BYTES = 32
TRAP = "declare void @llvm.trap() define void @NAME() { call void @llvm.trap() unreachable }"


class Native:
    """The addresses are valid while this object lives."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.addresses = {name: int(self._engine.get_function_address(f"on_{name}")) for name in NAMES}


def load(*, compile_if_needed: bool) -> Native | None:
    paths = _cache_paths()
    for path in paths:
        with suppress(OSError):
            kept = path.read_bytes()
            if hashlib.sha256(kept[CHECKSUM_BYTES:]).digest() == kept[:CHECKSUM_BYTES]:
                return Native(kept[CHECKSUM_BYTES:])
    if not compile_if_needed:
        return None
    code = _object_code()
    for path in paths:
        with suppress(OSError):
            _keep(path, hashlib.sha256(code).digest() + code)
            break
    return Native(code)


def _cache_paths() -> list[Path]:
    """Where numba would keep it: beside the source or, if that is read-only, in the user's cache."""
    edition = hashlib.sha256(f"{llvm.get_process_triple()} {llvm.llvm_version_info} {KIND_COUNT}".encode())
    for name in SOURCES:
        edition.update((HERE / f"{name}.py").read_bytes())
    folders = [HERE / "__pycache__"]
    with suppress(RuntimeError):  # An account may have no home.
        folders.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "perfclinic"))
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        folders = [Path(chosen)]
    return [folder / f"otf2-callbacks-{edition.hexdigest()[:20]}.bin" for folder in folders]


def _keep(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.replace(path)


def _machine() -> Any:
    """The architecture's plainest processor, as a cluster's nodes share a cache and may differ."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=3, jit=True)


def _object_code() -> bytes:
    os.environ |= {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_DISABLE_JIT": "0"}
    sys.modules["scipy"] = None  # type: ignore[assignment]  # numba would load its linear algebra.
    from perfclinic.readers.traces.otf2.compiling import compile_callbacks

    module = llvm.parse_assembly("")
    for name, (symbol, code) in compile_callbacks().items():
        part = llvm.parse_assembly(code)
        part.get_function(symbol).name = f"on_{name}"
        module.link_in(part)
    # numba's wrappers refer to its helpers for exceptions, which these callbacks never raise.
    for name in [each.name for each in module.functions if each.is_declaration]:
        if name.startswith("numba_"):
            module.link_in(llvm.parse_assembly(TRAP.replace("NAME", name)))
    return bytes(_machine().emit_object(module))

"""Perfclinic's Python API. Only the names listed here are kept stable."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from perfclinic.assessing import assess
    from perfclinic.files.method_file import load_method
    from perfclinic.model.errors import InputError
    from perfclinic.model.method import Method
    from perfclinic.model.result import Result
    from perfclinic.model.verdicts import Verdict

__all__ = ["InputError", "Method", "Result", "Verdict", "assess", "load_method"]
_MODULES = {
    "InputError": "model.errors",
    "Method": "model.method",
    "Result": "model.result",
    "Verdict": "model.verdicts",
    "assess": "assessing",
    "load_method": "files.method_file",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands and child processes that score nothing start quickly.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

"""recipes.sh: the tools' flags as `measure` and `diagnose` use them, so that a kit's cannot drift."""

import re
import shlex
from collections.abc import Iterable, Mapping

from perfclinic.measuring import binding, counter_tools, file_tools, gpu_tools, message_tools, tools
from perfclinic.measuring.benchmark import PYTHON
from perfclinic.measuring.circumstances import VARIABLES
from perfclinic.measuring.own_logs import PRINTED
from perfclinic.measuring.sampling import samplers, symbols
from perfclinic.readers.applications.collecting import TIMED_ELSEWHERE
from perfclinic.readers.profiles.ompi_monitoring import COMMAND
from perfclinic.readers.recognising import MARK
from perfclinic.readers.registry import READERS
from perfclinic.readers.samples import binaries, frames, kit_profile, perf_script
from perfclinic.readers.stated_setup import SETUP_MARK
from perfclinic.version import VERSION

# The kit's own variables, which the shell fills in where a recipe is used.
OUT, RATE = "${OUT}", "${RATE}"
VARIABLE = re.compile(r"(\$\{[A-Z]+\})")
PROCESSORS = ({"AuthenticAMD"}, {"GenuineIntel", "avx512f"}, {"GenuineIntel"})


def recipes_script(threads: int) -> str:
    """`threads` are those of a rank that fills its share of a node."""
    lines = [
        "#!/bin/bash",
        MARK,
        "# The tools' flags, written from those of perfclinic diagnose. recipe NAME sets the array words.",
        "# shellcheck disable=SC2034,SC2016",
        *(f"{name}={shlex.quote(str(value))}" for name, value in _constants().items()),
        "",
        "recipe() {",
        "  local OUT=${2:-} RATE=${3:-}",
        "  case $1 in",
        *(f"  {name}) words=({' '.join(map(_quoted, words))}) ;;" for name, words in _words(threads).items()),
        "  esac",
        "}",
    ]
    return "\n".join(lines) + "\n"


def _constants() -> dict[str, object]:
    return {
        "SAMPLES": samplers.SAMPLES,
        "SAMPLES_EACH": samplers.SAMPLES_EACH,
        "FASTEST": samplers.FASTEST,
        "FASTEST_PYTHON": samplers.FASTEST_PYTHON,
        "PYTHON_SAMPLES": samplers.PYTHON_SAMPLES,
        "PYTHON_NAME": PYTHON.pattern,
        "WITH_KERNEL": samplers.WITH_KERNEL,
        "WITHOUT_KERNEL": samplers.WITHOUT_KERNEL,
        "NO_BPF": samplers.NO_BPF,
        "LIBRARY_PATH_PATTERN": "|".join(
            [f"^(?:{frames.INSTALLED.pattern})", *(f"/(?:{r.pattern})[^/]*$" for r in frames.LIBRARIES)]
        ),
        "MOST_CALL_SITES": binaries.MOST_CALL_SITES,
        "PROFILE_OPENING": kit_profile.OPENING,
        "LARGEST_PROFILE": kit_profile.LARGEST,
        "LARGEST_EVIDENCE": tools.LARGEST_EVIDENCE,
        "MOST_LAUNCHES": gpu_tools.MOST_LAUNCHES,
        "MESSAGES_OPENING": COMMAND,
        "TIMED_ELSEWHERE": TIMED_ELSEWHERE,
        "SETUP_MARK": SETUP_MARK,
        "SETUP_VARIABLES": VARIABLES,
        "PERFCLINIC_VERSION": VERSION,
    }


def _words(threads: int) -> dict[str, Iterable[str]]:
    top_down = (group for flags in PROCESSORS for group in counter_tools.top_down_groups(flags))
    return {
        "log_marks": [mark for name in PRINTED for mark in READERS[name].marks],
        "unwanted": binding.UNWANTED,
        "threads_within_rank": _assigned(binding.THREADS_WITHIN_RANK),
        "ranks_inherit_mask": _assigned(binding.RANKS_INHERIT_MASK),
        "ranks_as_children": _assigned(binding.RANKS_AS_CHILDREN),
        "bind_ranks": _assigned(binding.cores_for_each_rank(1, 1)),
        "bind_hybrid_ranks": _assigned(
            binding.cores_for_each_rank(threads, 1) | {"I_MPI_PIN_DOMAIN": "omp:compact"}
        ),
        "core_peak": tools.CORE_PEAK,
        "flop_groups": counter_tools.FLOP_GROUPS,
        "flop_events": [",".join(counter_tools.flop_events(flags)) for flags in PROCESSORS],
        "top_down_groups": dict.fromkeys(top_down),
        "darshan_mpi": _assigned(file_tools.darshan_variables(OUT, is_mpi=True)),
        "darshan_serial": _assigned(file_tools.darshan_variables(OUT, is_mpi=False)),
        "ncu": gpu_tools.ncu_words(OUT),
        "nsys": gpu_tools.nsys_words(OUT),
        "nsys_whole": gpu_tools.nsys_export_words(OUT),
        "nsys_summaries": gpu_tools.nsys_export_words(OUT, gpu_tools.NSYS_SUMMARIES),
        "monitoring": _assigned(message_tools.monitoring_variables(OUT)),
        "mpip": _assigned(message_tools.mpip_variables(OUT)),
        "talp": _assigned(message_tools.talp_variables(OUT)),
        "perf_record": samplers.PERF_RECORD,
        "perf_script": [*samplers.PERF_SCRIPT, "--fields", perf_script.FIELDS, "--input", OUT],
        "gperftools": _assigned(samplers.libprofiler_variables(OUT, RATE)),
        "py_spy": samplers.py_spy_options(OUT, RATE, with_compiled=False),
        "py_spy_compiled": samplers.py_spy_options(OUT, RATE, with_compiled=True),
        "readelf": symbols.READELF,
        "nm": symbols.NM,
        "addr2line": symbols.ADDR2LINE,
        "objdump": symbols.OBJDUMP,
    }


def _assigned(variables: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in variables.items()]


def _quoted(word: str) -> str:
    parts = filter(None, VARIABLE.split(word))
    return "".join(f'"{part}"' if VARIABLE.fullmatch(part) else _literal(part) for part in parts)


def _literal(text: str) -> str:
    """In an array, shellcheck takes a bare comma or equals sign for a mistake."""
    return f"'{text}'" if re.search("[,=]", text) and shlex.quote(text) == text else shlex.quote(text)

"""Every key of assessment.toml. Forms ask for these, the folder reader checks them, reports label them."""

from typing import Literal, NamedTuple

from perfclinic.model.verdicts import RUBRICS

Kind = Literal[
    "line", "prose", "commands", "flag", "choice", "choices", "runs",
    "count", "number", "ratio", "duration", "size", "rate", "operations",
]  # fmt: skip


class Field(NamedTuple):
    key: str
    label: str
    kind: Kind = "line"
    options: tuple[str, ...] = ()
    metric: str = ""  # The fact that a value becomes.
    may_be_zero: bool = False


PARALLEL_MODELS = ("MPI", "OpenMP", "CUDA", "HIP", "SYCL", "other", "none")

# One entry of code.example_runs.
EXAMPLE_RUN = (
    Field("runtime", "Runtime", "duration"),
    Field("hardware", "Hardware"),
    Field("nodes", "Nodes", "count"),
    Field("ranks", "Ranks", "count"),
    Field("threads", "Threads per rank", "count"),
    Field("gpus", "GPUs", "count", may_be_zero=True),
)

# The [code] section, in the groups in which the owner is asked.
REQUEST = {
    "Code": (
        Field("name", "Name of the code"),
        Field("contact", "Contact"),
        Field("description", "What it does", "prose"),
        Field("repository", "Repository or archive"),
        Field("revision", "Frozen tag or commit"),
    ),
    "Benchmark": (
        Field("benchmark", "Benchmark case", "prose"),
        Field("benchmark_input", "Where its input is", "prose"),
        Field("expected_output", "Expected output", "prose"),
        Field("science_routines", "Routines that do the science", "prose"),
    ),
    "Build": (
        Field("dependencies", "Dependencies and versions", "prose"),
        Field("compilers", "Compilers"),
        Field("compiler_flags", "Compiler flags"),
        Field("parallel_models", "Parallel models", "choices", PARALLEL_MODELS),
        Field("build_instructions", "Build instructions", "commands"),
    ),
    "Run": (
        Field("run_instructions", "Run instructions", "commands"),
        Field("example_runs", "Example runtimes", "runs"),
        Field("job_script", "Job script", "commands"),
    ),
    "Scaling": (
        Field("size_parameter", "Parameter that changes the problem size", "prose"),
        Field("work_growth", "How work grows with it", "prose"),
        Field("peak_memory", "Expected peak memory on a node", "size", metric="node_peak_memory"),
        Field("storage", "Expected storage", "size", may_be_zero=True),
        Field("io_switch", "How to switch I/O off", "prose"),
    ),
    "Scope": (
        Field("rubrics", "Rubrics that apply", "choices", tuple(RUBRICS)),
        Field("may_publish", "The report may be published", "flag"),
    ),
}

SECTIONS: dict[str, tuple[Field, ...]] = {
    "code": tuple(field for group in REQUEST.values() for field in group),
    "machine": (
        Field("name", "Machine"),
        Field("processor", "Processor"),
        Field("sockets", "Sockets per node", "count"),
        Field("cores_per_node", "Physical cores per node", "count", metric="cores_per_node"),
        Field("numa_domains", "NUMA domains per node", "count"),
        Field("caches", "Caches"),
        Field("last_level_cache", "Last-level cache per node", "size", metric="last_level_cache"),
        Field("memory_per_node", "Memory per node", "size", metric="memory_per_node"),
        Field("accelerators", "Accelerators"),
        Field("interconnect", "Interconnect"),
        Field("queue", "Queue"),
        Field("exclusive", "Nodes were used exclusively", "flag"),
    ),
    "pre_assessment": (
        Field("modules", "Modules really loaded", "commands"),
        Field("built_as_instructed", "The build worked as instructed", "flag"),
        Field("ran_unattended", "The benchmark ran unattended", "flag"),
        Field("runtime", "Runtime", "duration", metric="elapsed"),
        Field("peak_memory", "Measured peak memory on a node", "size", metric="node_peak_memory"),
        Field("file_output", "Output written to files", "size", may_be_zero=True),
        Field("terminal_output", "Output written to the terminal"),
        Field("tools", "Tools chosen", "prose"),
        Field("outcome", "Outcome", "choice", ("accepted", "returned", "rejected")),
        Field("reasons", "Reasons", "prose"),
    ),
    "core": (
        Field("peak", "Peak rate of one core", "rate", metric="core_peak"),
        Field("observed", "Observed rate per core", "rate", metric="flop_rate_per_core", may_be_zero=True),
    ),
    "intra_node": (Field("serial_time", "Runtime of a serial build", "duration", metric="serial_time"),),
    "inter_node": (
        Field("scaling", "Kind of scaling", "choice", ("weak", "strong")),
        Field("complexity", "Exponent of work in the problem size", "number", metric="complexity"),
    ),
    "gpu": (
        Field("occupancy", "Achieved occupancy", "ratio", metric="gpu_occupancy"),
        Field("operations", "Operations, weighted by precision", "operations", (), "gpu_flops", True),
        Field("runtime", "Runtime without a profiler", "duration", metric="gpu_runtime"),
        Field("peak", "Single-precision peak of the GPU", "rate", metric="gpu_peak"),
    ),
    "io": (
        Field("read_time", "Read time of the slowest rank", "duration", metric="read_time", may_be_zero=True),
        Field(
            "write_time", "Write time of the slowest rank", "duration", metric="write_time", may_be_zero=True
        ),
        Field(
            "metadata_time", "Metadata time of that rank", "duration", metric="meta_time", may_be_zero=True
        ),
        Field("runtime", "Runtime of the same run", "duration", metric="io_runtime"),
        Field("read_fraction", "Share spent reading", "ratio", metric="read_fraction", may_be_zero=True),
        Field("write_fraction", "Share spent writing", "ratio", metric="write_fraction", may_be_zero=True),
        Field("metadata_fraction", "Share spent on metadata", "ratio", (), "meta_fraction", True),
    ),
    "porting": (
        Field("runtime", "Runtime of the whole run", "duration", metric="porting_runtime"),
        Field("cores", "Cores that it used", "count", metric="porting_cores"),
        Field("operations", "Floating-point operations", "operations", (), "porting_flops", True),
        Field("bytes_moved", "Data moved to and from memory", "size", metric="porting_bytes"),
        Field("intensity", "Arithmetic intensity (FLOP per byte)", "number", metric="intensity"),
        Field("precision", "Precision", "choice", ("double", "single")),
        Field("offload_share", "Share of the time that can be offloaded", "ratio", (), "offload_share", True),
        Field("transferred", "Data transferred to and from the device", "size", (), "transferred", True),
        Field("memory", "Memory needed", "size", metric="memory_needed"),
    ),
}

FIELDS = {f"{section}.{field.key}": field for section, fields in SECTIONS.items() for field in fields}

"""TALP, of the DLB library: the POP efficiencies of each region."""

from itertools import chain

from perfclinic.model.facts import Run
from perfclinic.readers.document import Document
from perfclinic.readers.profiles.talp_json import MARK, Figures, Region, executions_in_json
from perfclinic.readers.profiles.talp_text import executions_in_text
from perfclinic.readers.reader import Collector, Reader
from perfclinic.readers.reading import Cell

WHOLE_RUN = ("global", "application", "mpi execution")
MOST_PROCESSES = 10_000  # Over all regions. A region keeps all of its processes or none.
GENERAL = {
    "elapsedTime": "elapsed",
    "usefulTime": "useful_time",
    "numCpus": "cores",
    "numNodes": "nodes",
    "numMpiRanks": "ranks",
    "instructions": "useful_instructions",
    "cycles": "useful_cycles",
    "IPC": "useful_ipc",
    "frequency": "useful_clock",
}
MPI = {
    "mpiTime": "mpi_time",
    "numMpiCalls": "mpi_calls",
    "mpiParallelEfficiency": "mpi_efficiency",
    "mpiCommunicationEfficiency": "communication_efficiency",
    "mpiLoadBalance": "load_balance",
    "mpiLoadBalanceIn": "load_balance_in",
    "mpiLoadBalanceOut": "load_balance_out",
}
OPENMP = {
    "numOmpParallels": "omp_regions",
    "numOmpTasks": "omp_tasks",
    "ompLoadImbalanceTime": "omp_imbalance_time",
    "ompSchedulingTime": "omp_scheduling_time",
    "ompSerializationTime": "omp_serialisation_time",
    "ompParallelEfficiency": "omp_efficiency",
    "ompLoadBalance": "omp_load_balance",
    "ompSchedulingEfficiency": "omp_scheduling_efficiency",
    "ompSerializationEfficiency": "omp_serialisation_efficiency",
}
DEVICE = {
    "deviceOffloadEfficiency": "offload_efficiency",
    "gpuParallelEfficiency": "device_efficiency",
    "gpuLoadBalance": "device_load_balance",
    "gpuCommunicationEfficiency": "device_communication_efficiency",
    "gpuOrchestrationEfficiency": "device_orchestration_efficiency",
}
# TALP prints 1.00 for what it did not watch. Where the output has these figures, one must be above zero.
MODELS = (
    (MPI, ("numMpiCalls",)),
    (OPENMP, ("numOmpParallels", "numOmpTasks")),
    (DEVICE, ("numGpuRuntimeCalls", "gpuParallelEfficiency")),
)
# An efficiency that is printed only together with the others of its kind, so that its absence shows a cut.
LAST_OF = {
    "mpiParallelEfficiency": "mpiLoadBalanceOut",
    "ompParallelEfficiency": "ompSerializationEfficiency",
    "deviceOffloadEfficiency": "gpuOrchestrationEfficiency",
}
HEADLINES = ("elapsed", "ranks", "cores", "parallel_efficiency", "load_balance", "communication_efficiency")


def read(document: Document, collector: Collector) -> None:
    room = MOST_PROCESSES
    for execution in chain(executions_in_json(document, collector), executions_in_text(document, collector)):
        if not execution:
            collector.warn("TALP recorded no regions. Run with --talp-summary=pop-metrics.")
        for name in sorted(execution, key=lambda name: name.lower() not in WHOLE_RUN):
            region = execution[name]
            if len(region.processes) > room:
                collector.warn(f"Figures for single processes are kept for at most {MOST_PROCESSES:,}.")
                region.processes.clear()
            room -= len(region.processes)
            _add_region(collector, name, region)
        if execution and not any(name.lower() in WHOLE_RUN for name in execution):
            collector.warn("TALP's figures cover only named regions, and not the whole run.")


def _add_region(collector: Collector, name: str, region: Region) -> None:
    figures, is_whole = region.figures, name.lower() in WHOLE_RUN
    if not (_positive(figures, "elapsedTime") or region.processes):
        collector.warn(f"TALP has no data for the region “{name[:100]}”.", region.line)
        return
    cores, nodes, ranks = (
        round(_positive(figures, k)) or None for k in ("numCpus", "numNodes", "numMpiRanks")
    )
    label = "whole run" if is_whole else f"region {name}"
    counts = {"cores": cores, "nodes": nodes, "ranks": ranks}
    run = collector.run("profile", region.line, label, label=label, region="" if is_whole else name, **counts)
    measured = _measured(figures)
    overall = {"parallelEfficiency": "parallel_efficiency"} if measured.keys() & figures.keys() else {}
    _add_figures(collector, run, figures, GENERAL | measured | overall)
    _add_rates(collector, run, figures)
    times = {key: metric for key, metric in (GENERAL | measured).items() if key.endswith("Time")}
    del times["elapsedTime"]
    for scope, process in region.processes.items():
        _add_figures(collector, run, process, times | {"IPC": "useful_ipc"}, scope)
    if any(first in figures and last not in figures for first, last in LAST_OF.items()):
        collector.warn("This TALP summary lacks some efficiencies, so it may be cut short.", region.line)
    if is_whole and not overall:
        collector.warn(
            "TALP gives no MPI or OpenMP efficiency. Keep its pop-metrics summary, preload libdlb_mpi.so "
            "for MPI, and use an OpenMP runtime with OMPT (not GCC's).",
            region.line,
        )
    if is_whole and not collector.values:
        collector.headline(run, *HEADLINES)


def _positive(figures: Figures, key: str) -> float:
    return max(0, figures[key].value) if key in figures else 0


def _measured(figures: Figures) -> dict[str, str]:
    return {
        key: metric
        for model, signs in MODELS
        if not figures.keys() & signs or any(_positive(figures, sign) for sign in signs)
        for key, metric in model.items()
    }


def _add_figures(
    collector: Collector, run: Run, figures: Figures, metrics: dict[str, str], scope: str = ""
) -> None:
    for key, metric in metrics.items():
        if (figure := figures.get(key)) and not (key in GENERAL and figure.value < 0):  # Counters not read.
            value = figure.value / 1e9 if key.endswith("Time") else figure.value
            collector.add(run, metric, value, figure.line, text=figure.text, scope=scope)


def _add_rates(collector: Collector, run: Run, figures: Figures) -> None:
    """The JSON has only the counts from which the printed summary works these out."""
    cycles, instructions, useful = (
        _positive(figures, key) for key in ("cycles", "instructions", "usefulTime")
    )
    if cycles and instructions and useful:
        cells = {key: Cell(figure.line, key, figure.text) for key, figure in figures.items()}
        collector.add(
            run,
            "useful_ipc",
            instructions / cycles,
            place="instructions ÷ cycles",
            cells=[cells["instructions"], cells["cycles"]],
        )
        collector.add(
            run,
            "useful_clock",
            cycles / useful * 1e9,
            place="cycles ÷ useful time",
            cells=[cells["cycles"], cells["usefulTime"]],
        )


READER = Reader(
    "talp",
    "TALP",
    'mpirun -np 64 env DLB_ARGS="--talp --ompt --talp-openmp --talp-output-file=run.json" '
    "LD_PRELOAD=libdlb_mpi.so ./app",
    "Load balance, communication and OpenMP efficiencies",
    read,
    marks=(MARK, "# Monitoring Region "),
)

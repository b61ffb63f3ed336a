"""From an assessment's facts and the registered machines to porting advice."""

from collections.abc import Sequence

from perfclinic.model.decisions import Decision
from perfclinic.model.formatting import percent
from perfclinic.model.machines.decided import assessed_machine, machines_of
from perfclinic.model.machines.machine import Machine
from perfclinic.model.porting import Outlook, Porting, Target
from perfclinic.porting.citing import Sheet
from perfclinic.porting.demands import Demands, demands_of
from perfclinic.porting.devices import devices_of, own_device, share_reached
from perfclinic.porting.judging import judged
from perfclinic.porting.roofline import Device, points, roof
from perfclinic.porting.speed_up import Move
from perfclinic.porting.workload import COUNT, Workload, workload_of
from perfclinic.selection.selection import Selection

NO_BASELINE = "No run has both a time and a count of operations or memory traffic."
REGISTER = "Register a machine or GPU to compare with."


def advise(pool: Selection, decisions: Sequence[Decision], more: Sequence[Machine] = ()) -> Porting | None:
    """`more` are further targets; each replaces a registered machine of its name."""
    machines = list({machine.name: machine for machine in (*machines_of(decisions), *more)}.values())
    named = (machine for machine in machines if machine.name == pool.typed.get("machine.name"))
    home = assessed_machine(decisions) or next(named, None)
    sheet = Sheet(pool)
    workload = workload_of(sheet)
    devices = [d for m in machines for d in devices_of(pool, m, workload, bool(home and m.name == home.name))]
    typed = any(key.startswith("porting.") for key in pool.typed)
    worthwhile, marginal = map(pool.method.porting, ("worthwhile", "marginal"))
    if not workload:
        unjudged = tuple(
            Target(d.name, d.machine, d.kind, Outlook.NOT_ENOUGH_EVIDENCE, NO_BASELINE) for d in devices
        )
        advice = Porting(
            NO_BASELINE, targets=unjudged, to_measure=(COUNT,), worthwhile=worthwhile, marginal=marginal
        )
        return advice if devices or typed else None
    placed = tuple(points(sheet, workload))
    if not (placed or devices or typed):
        return None
    demands, own = demands_of(sheet, workload), own_device(pool, workload, home)
    reached, whole_node = share_reached(sheet, workload, own), _cores_per_node(pool, home)
    sure = bool(own and own.peaks)
    moves = (Move(Sheet(pool, device.name), workload, demands, device, reached, sure) for device in devices)
    targets = tuple(judged(move, whole_node) for move in moves)
    roofs = (roof(pool, device, workload.precision) for device in (*filter(None, [own]), *devices))
    return Porting(
        baseline=_baseline(workload, demands),
        precision=workload.precision,
        points=placed,
        roofs=tuple(filter(None, roofs)),
        targets=targets,
        workings=tuple(sheet.workings),
        assumptions=(*sheet.assumptions, *_assumptions(pool, workload, devices)),
        to_measure=tuple(sheet.to_measure) if devices else (*sheet.to_measure, REGISTER),
        worthwhile=worthwhile,
        marginal=marginal,
    )


def _cores_per_node(pool: Selection, home: Machine | None) -> int | None:
    fact = pool.entry("cores_per_node") or max(
        pool.all("cores_per_node"), key=lambda f: f.value, default=None
    )
    return round(fact.value) if fact else home.cores_per_node if home else None


def _baseline(workload: Workload, demands: Demands) -> str:
    run = workload.run
    if not run:
        return f"Speed-ups are relative to the run whose figures were typed, on {workload.hardware}."
    if workload.on_gpu and demands.share:
        return f"Speed-ups are of the whole run; its offloaded share is {run.title}."
    if workload.on_gpu:
        return f"Speed-ups are of the kernels alone, from {run.title}; the whole program gains less."
    region = " They and the offload share are of that region alone." if run.region else ""
    return f"Speed-ups are relative to {run.title}, on {workload.hardware}.{region}"


def _assumptions(pool: Selection, workload: Workload, devices: Sequence[Device]) -> list[str]:
    if not devices:
        return []
    offloads = not workload.on_gpu and any(device.kind == "gpu" for device in devices)
    counted = bool(workload.run) and not workload.on_gpu
    share = percent(pool.method.porting("roof_share"))
    stated = {
        "The port does the same operations and moves the same data. A new algorithm, tensor cores, or caches "
        "that hold the whole problem could beat the upper end.": True,
        "The upper end has the ported part running on the target's roofs.": True,
        f"The lower end has it at {share} of the roofs, or at the share of its present roofs that the code "
        "reaches, if that is less.": True,
        "The problem has enough parallel work to fill the target, and launching it costs nothing.": True,
        "The part that moves does the same share of the operations and traffic as of the time, and the rest "
        "takes as long as it does now.": not workload.on_gpu,
        f"Transfers overlap with the kernels at the upper end. At the lower they do not, and get "
        f"{share} of the host link's one-way bandwidth.": offloads,
        "Transfers to and from the host take as long as they do now.": workload.on_gpu,
        "The counters saw all floating-point work, though MEM_DP may count one precision only.": counted,
    }
    return [assumption for assumption, holds in stated.items() if holds]

"""Porting advice and break-even sizes as the JSON that scripts rely on; the manual lists the keys."""

from typing import Any

from perfclinic.model.porting import Porting, Target
from perfclinic.porting.break_even import BreakEven

SCHEMA = 1


def porting_document(porting: Porting) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "estimate": True,
        "baseline": porting.baseline,
        "precision": porting.precision or None,
        "points": [{"name": p.name, "intensity": p.intensity, "rate": p.rate} for p in porting.points],
        "roofs": [
            {
                "name": roof.name,
                "peak": roof.peak,
                "scalar_peak": roof.scalar_peak,
                "bandwidth": roof.bandwidth,
                "assessed": roof.assessed,
            }
            for roof in porting.roofs
        ],
        "targets": [_target(target) for target in porting.targets],
        "assumptions": list(porting.assumptions),
        "to_measure": list(porting.to_measure),
    }


def _target(target: Target) -> dict[str, Any]:
    return {
        "name": target.name,
        "machine": target.machine,
        "kind": target.kind,
        "verdict": target.verdict.value,
        "rule": target.rule,
        "compares": target.compares or None,
        "speed_up": [target.low, target.high],
        "limit": target.limit,
        "fits": target.fits,
        "best_time": target.best_time,
        "assumptions": list(target.assumptions),
        "to_measure": list(target.to_measure),
    }


def break_even_document(found: BreakEven) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "estimate": True,
        "kind": found.kind,
        "pays": found.size is not None,
        "size": found.size,
        "unit": found.unit,
        "best_speed_up": found.best_speed_up,
        "message": found.sentence,
        "points": [{"size": p.size, "without": p.without, "with": p.with_it} for p in found.points],
        "assumptions": list(found.assumptions),
    }

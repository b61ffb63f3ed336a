"""Each check, just raised and just not."""

from pathlib import Path

import pytest

from perfclinic.rubrics.checks import TITLES
from tests.folders import assess, cores, node, raised, table


def toml(text):
    return {"toml": text}


def runs(*rows, of=4):
    return {"toml": node(of), "runs": cores(*rows)}


def memory(peak):
    return toml(
        f'[code]\npeak_memory = "{peak}"\n[machine]\nmemory_per_node = "100 GB"\nlast_level_cache = "512 MB"'
    )


def core(observed):
    return toml(f'[core]\npeak = "1 GFLOP/s"\nobserved = "{observed} GFLOP/s"')


def gpu(operations):
    return toml(
        f'[gpu]\noccupancy = 0.9\noperations = "{operations} TFLOP"\nruntime = "1 s"\npeak = "10 TFLOP/s"'
    )


def io(metadata):
    return toml(f"[io]\nread_fraction = 0.05\nwrite_fraction = 0.05\nmetadata_fraction = {metadata}")


def stated(efficiency):
    return {"runs": table("cores,time,efficiency (%)", (1, 100, 1), (2, 62.5, efficiency))}


def measured_memory(peak):
    return toml(f'[code]\npeak_memory = "10 GB"\n[pre_assessment]\npeak_memory = "{peak} GB"')


def state(word):
    return {"runs": table("cores,time,state", (1, 100, "COMPLETED"), (2, 50, "COMPLETED"), (2, 50, word))}


WEAK = table("nodes,time", (1, 100), (2, 100))
PAIRS = [
    ("unfrozen-revision", toml('[code]\nrevision = "Main"'), toml('[code]\nrevision = "main-2.1"')),
    (
        "unfrozen-revision",
        toml('[code]\nrevision = "dev branch"'),
        toml('[code]\nrevision = "dev branch, 3fa9c1e"'),
    ),
    ("runtime-length", runs((1, 100), (2, 59.9)), runs((1, 100), (2, 60))),
    ("runtime-length", runs((1, 900), (2, 601)), runs((1, 900), (2, 600))),
    ("memory-footprint", memory("19.9 GB"), memory("20 GB")),
    ("memory-footprint", memory("80.1 GB"), memory("80 GB")),
    ("fits-in-cache", memory("512 MB"), memory("513 MB")),
    ("not-exclusive", toml("[machine]\nexclusive = false"), toml("[machine]\nexclusive = true")),
    ("no-serial-baseline", runs((2, 100), (4, 50)), runs((1, 100), (4, 50))),
    ("unknown-node-size", {"runs": cores((1, 100), (4, 50))}, runs((1, 100), (4, 50))),
    ("node-not-filled", runs((1, 100), (3, 50)), runs((1, 100), (4, 50))),
    ("oversubscribed", runs((1, 100), (5, 50)), runs((1, 100), (4, 50))),
    ("superlinear", runs((1, 111), (2, 50)), runs((1, 110), (2, 50))),
    ("efficiency-recovers", runs((1, 96), (2, 61), (4, 30)), runs((1, 96), (2, 60), (4, 30))),
    ("unsettled-verdict", runs((1, 96), (2, 48), (4, 48)), runs((1, 96), (2, 48), (3, 60), (4, 48))),
    ("near-threshold", core(0.78), core(0.779)),
    ("near-threshold", core(0.62), core(0.621)),
    (
        "noisy-runs",
        runs((1, 200), (2, 97), (2, 100), (2, 102.1)),
        runs((1, 200), (2, 97), (2, 100), (2, 102)),
    ),
    ("failed-runs", state("TIMEOUT"), state("COMPLETED")),
    ("stated-differs", stated(0.821), stated(0.82)),
    ("scaling-kind", {"runs": WEAK}, {"runs": WEAK, "toml": '[inter_node]\nscaling = "weak"'}),
    ("implausible-rate", core(32.1), core(32)),
    ("implausible-rate", gpu(10.1), gpu(10)),
    ("silent-counters", core(0), core(0.001)),
    ("gpu-measures-disagree", gpu(7.9), gpu(8)),
    ("io-metadata", io(0.11), io(0.1)),
    ("sources-disagree", measured_memory(10.6), measured_memory(10.5)),
]


@pytest.mark.parametrize(("check", "faulty", "sound"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_a_check_is_raised_on_one_side_only(check, faulty, sound):
    (found,) = raised(assess(**faulty), check)
    assert found.message
    assert found.advice
    assert not raised(assess(**sound), check)


def test_every_check_is_documented():
    manual = (Path(__file__).parents[2] / "docs/look-up/method.md").read_text()
    assert [check for check in TITLES if f"| `{check}` |" not in manual] == []


@pytest.mark.parametrize(
    ("flags", "faults"),
    [
        ("-O3 -g -march=native", []),
        ("-Ofast -ggdb3", []),
        ("-DCMAKE_BUILD_TYPE=RelWithDebInfo", []),
        ("-O3 -lineinfo", []),
        ("-O3 -DNDEBUG -gencode arch=compute_90,code=sm_90", ["symbols"]),
        ("-O2 -g -g0", ["symbols"]),
        ("-DCMAKE_BUILD_TYPE=Release", ["symbols"]),
        ("-O3 -g -O0", ["optimisation"]),
        ("-fopenmp -DOPENMP", ["optimisation", "symbols"]),
    ],
)
def test_compiler_flags(flags, faults):
    message = "".join(
        c.message for c in raised(assess(f'[code]\ncompiler_flags = "{flags}"'), "compiler-flags")
    )
    assert [word for word in ("optimisation", "symbols") if word in message] == faults


def test_the_counts_that_decide_a_verdict_are_named():
    result = assess(node(128), runs=cores((1, 6400), (64, 100), (128, 100)))
    assert "77 and 103 cores" in raised(result, "unsettled-verdict")[0].advice
    assert "77 and 103 cores" in result.rubrics["intra_node"].next_step


def test_a_process_counts_once_for_each_rank_on_the_node():
    rows = table("ranks,threads,time,MaxRSS (GB)", (1, 1, 100, 12), (8, 1, 20, 11))
    (check,) = raised(assess('[machine]\nmemory_per_node = "100 GB"', runs=rows), "memory-footprint")
    assert "88 GB" in check.message


def test_a_typed_serial_time_outranks_a_tables_and_says_so():
    result = assess('[intra_node]\nserial_time = "80 s"', runs=cores(("serial", 100), (1, 100), (2, 50)))
    assert result.rubrics["intra_node"].series[0].points[0].efficiency == 0.8
    assert "80 s (typed as intra_node.serial_time) is used" in raised(result, "sources-disagree")[0].message

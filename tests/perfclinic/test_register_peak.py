from hashlib import sha256
from io import BytesIO

import pytest

from perfclinic.assessing import assess_inputs
from perfclinic.model.decisions import Decision
from perfclinic.model.inputs import EvidenceFile, Inputs
from tests.machine_output import PEAK, bench

VECTOR = bench("peakflops_avx", 1, 16000, mflops=40000)


def result(typed=(), output=b"", assessed=True):
    machine = Decision("machine", "Own", {"scalar_peak": "4 GFLOP/s", "source": "Test", "assessed": assessed})
    file = EvidenceFile("bench.txt", sha256(output).hexdigest(), len(output), lambda: BytesIO(output))
    description = {"core": {"observed": "2 GFLOP/s", **dict(typed)}}
    return assess_inputs(Inputs(description, (file,) * bool(output), (machine,)))


@pytest.mark.parametrize("output", [b"", VECTOR])
def test_the_registers_peak_serves_where_there_is_no_other(output):
    scored = result(output=output)
    assert scored.rubrics["core"].score == 0.5
    assert "from the register of machines: Own (Test)" in [str(f.source) for f in scored.facts.values()]


def test_the_assessments_own_peak_outranks_it():
    assert result(output=PEAK).rubrics["core"].score == 0.25
    assert result({"peak": "10 GFLOP/s"}).rubrics["core"].score == 0.2


def test_a_porting_target_lends_no_peak():
    assert result(assessed=False).rubrics["core"].score is None

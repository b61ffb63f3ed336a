import pytest

from perfclinic import assess
from perfclinic_site.cli import main
from tests.perfclinic.tables import read, times


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("ns/day", 86400), ("Performance (ns/day)", 86400), ("ns_per_day", 86400), ("SYPD", 86400),
     ("steps/s", 1), ("Time steps/s", 1), ("iter_s", 1), ("timesteps per hour", 3600)],
)  # fmt: skip
def test_a_rate_is_the_time_for_one_piece_of_work(header, seconds):
    reading = read(f"cores,{header}\n1,2\n8,10\n")
    assert (times(reading), reading.warnings) == ([(1, seconds / 2), (8, seconds / 10)], ())


def test_a_time_outranks_a_rate_and_one_rate_in_two_units_counts_once():
    assert times(read("cores,ns/day,time\n1,2,9\n8,10,3\n")) == [(1, 9), (8, 3)]
    assert times(read("cores,steps/s,ns/day\n1,2,1\n8,10,5\n")) == [(1, 0.5), (8, 0.1)]
    assert "could each" in read("cores,ns/day,mean ns/day\n1,2,1\n8,10,5\n").error


def test_a_throughput_counts_only_when_chosen_and_never_beside_a_size():
    assert times(read("cores,MLUPS\n1,2\n8,10\n", roles={2: "rate"})) == [(1, 0.5), (8, 0.1)]
    assert "grows" in read("cores,MLUPS,cells\n1,2,10\n8,10,80\n", roles={2: "rate"}).error


def test_rates_score_like_times_but_are_not_taken_for_a_runs_length(tmp_path):
    (tmp_path / "rates.csv").write_text("cores,steps/s\n1,10\n8,76\n16,112\n32,128\n")  # E: 0.95, 0.7, 0.4.
    (tmp_path / "assessment.toml").write_text("[machine]\ncores_per_node = 32\n")
    assert not [check for check in assess(tmp_path).checks if check.id == "runtime-length"]
    (tmp_path / "assessment.toml").write_text(
        "[machine]\ncores_per_node = 32\n[intra_node]\nserial_time = 90\n"
    )
    rubric = assess(tmp_path).rubrics["intra_node"]
    assert [point.efficiency for point in rubric.series[0].points] == pytest.approx([1, 0.95, 0.7, 0.4])
    assert rubric.score == 0.5


def test_the_cost_of_rates_is_said_to_be_that_of_their_piece_of_work(tmp_path, capsys):
    (tmp_path / "rates.csv").write_text("cores,ns/day\n1,12\n2,24\n")  # An hour on two cores for each ns.
    assert main(["assess", str(tmp_path)]) == 0
    assert "3600 s per ns, at a cost of 2 core-hours" in " ".join(capsys.readouterr().out.split())

import json

import pytest

from perfclinic_site.cli import main

MACHINE = """name = "There"
[[accelerator]]
name = "G"
double_peak = "10 TFLOP/s"
bandwidth = "1 TB/s"
host_link = "10 GB/s"
"""
CODE = """[porting]
runtime = "100 s"
operations = "1 TFLOP"
bytes_moved = "3 TB"
precision = "double"
offload_share = "90 %"
transferred = "6 GB"
"""
OFFLOAD = ["break-even", "gpu", "--overhead", "200ms", "--transfer", "5ms", "--compute", "0.5ms"]


@pytest.fixture
def port(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "assessment.toml").write_text(CODE)
    (tmp_path / "there.toml").write_text(MACHINE)
    return ["port", str(tmp_path / "code"), "--machine", str(tmp_path / "there.toml")]


def test_port_prints_the_range_for_people_and_scripts(port, capsys):
    assert main([*port, "--json"]) == 0
    (target,) = json.loads(capsys.readouterr().out)["targets"]
    assert target["speed_up"] == pytest.approx([100 / 21, 100 / 12.7])
    assert main(port) == 0
    printed = capsys.readouterr().out
    assert "There: one G  ● Worth porting  4.8× to 7.9×" in printed
    assert "estimates" in printed


def test_port_refuses_two_machines_of_one_name(port, capsys):
    assert main([*port, *port[2:]]) == 2
    assert "two machines are called “There”" in capsys.readouterr().err


def test_break_even_gives_a_size_or_says_never(capsys):
    assert main([*OFFLOAD, "--cost", "10ms", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["size"] == pytest.approx(44.444, abs=1e-3)
    assert main([*OFFLOAD, "--cost", "4ms"]) == 0
    assert "never pays" in capsys.readouterr().out


def test_break_even_names_the_flag_whose_time_has_no_unit(capsys):
    assert main([*OFFLOAD, "--cost", "10"]) == 2
    assert "--cost: “10” has no unit" in capsys.readouterr().err

import json
import subprocess
import sys

import pytest

from perfclinic_site.cli import main
from tests.cases import CASES


def test_json_has_the_promised_names(capsys):
    assert main(["assess", str(CASES / "lammps"), "--json", "--method", "workbook"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["schema"], document["method"]) == (1, "workbook")
    intra = document["rubrics"]["intra_node"]
    assert (intra["score"], intra["verdict"], intra["p80"], intra["p60"]) == (
        24 / 128,
        "serious_flaw",
        24,
        27,
    )
    assert document["rubrics"]["inter_node"]["score"] is None
    assert {check["id"] for check in document["checks"]} == {"node-not-filled", "runtime-length"}
    assert [(f["name"], f["format"], f["error"]) for f in document["files"]] == [
        ("strong-scaling.csv", "table", None)
    ]


def test_people_get_a_table_and_the_next_step(capsys):
    assert main(["assess", str(CASES / "unsettled")]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert "Intra-node Do more cores speed it up? 0.500 ■ Serious flaw" in output
    assert "Run on 77 and 103 cores" in output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere: this is not a folder"),
        (["."], "nothing to assess"),
        ([str(CASES / "lammps"), "--method", "poster"], "poster: there is no such method"),
        ([str(CASES / "lammps"), "--pdf", "nowhere/report.pdf"], "nowhere/report.pdf"),
    ],
)
def test_unusable_input_gives_one_line_and_status_2(arguments, words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["assess", *arguments, "--json"]) == 2
    output, errors = capsys.readouterr()
    assert (output, errors.count("\n")) == ("", 1)
    assert words in errors


def test_scoring_imports_nothing_heavy():
    script = (
        "import sys; from perfclinic_site.cli import main; main(sys.argv[1:]);"
        "print({'django', 'celery', 'weasyprint', 'openpyxl'} & set(sys.modules), file=sys.stderr)"
    )
    command = [sys.executable, "-c", script, "assess", CASES / "lammps", "--json"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == "set()\n"

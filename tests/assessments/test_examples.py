import re

import pytest
from django.urls import reverse

from assessments.examples import program
from assessments.examples.importing import import_folder
from assessments.examples.services import add_examples
from assessments.models import Assessment
from assessments.scoring.case import result_of
from assessments.studies.codes.sides import link_to_previous
from perfclinic import assess
from perfclinic_site.cli import main
from tests.assessments.evidence_pages import cited_links, leads_to_its_place, url, words
from tests.cases import CASES


def test_every_case_becomes_an_example_that_scores_as_its_folder_does(client, assessor):
    client.force_login(assessor)
    examples = {str(example).lower(): example for example in add_examples(assessor)[2:]}
    assert set(examples) == {folder.name for folder in CASES.iterdir()}
    for name, example in examples.items():
        response = client.get(url("results:page", example))
        shown, expected = response.context["result"], assess(CASES / name)
        assert shown.rubrics == expected.rubrics
        assert example.verdicts == {name: rubric.verdict for name, rubric in expected.rubrics.items()}
        credits = {"unsettled": "made up", "zigzag": "made up", "gpu-classify": "measured for this project"}
        assert credits.get(name, "SHAREing") in shown.summary_note
        assert "Assessor recorded it" in words(response)
        assert "There is a problem" not in words(client.get(url("evidence:figures", example)))
    assert result_of(examples["lammps"]).rubrics["intra_node"].score == pytest.approx(27 / 128)
    assert Assessment.objects.filter(is_example=True).owned_by(assessor).editable_by(assessor).count() == 10


def test_one_runs_from_a_cause_to_a_cure_and_its_gain(client, assessor):
    after, before = add_examples(assessor)[:2]
    assert (after.previous, after.code, before.stage) == (before, before.code, "issued")
    (found,) = result_of(before).diagnosis.findings
    place = found.where[0]
    assert (found.outcome.id, place.function, place.file) == ("t-imbalance", "count_triples", "neighbours.c")
    source = program.SOURCE.read_text().splitlines()
    assert "dx * dx" in source[place.line - 1]
    assert all(source[line.number - 1] == line.text for line in place.source)
    assert result_of(after).diagnosis.findings == ()

    client.force_login(assessor)
    gone, gain = result_of(after).since_last
    assert gone == "Gone since the last assessment: “Workers have unequal work” in count_triples."
    # The busier thread had 7/8 of a pyramid's work, and now has 1/2.
    predicted, came = map(float, re.findall(r"([\d.]+)×", gain)[:2])
    assert (predicted, came) == pytest.approx((1.75, 1.75), abs=0.11)
    assert gone + gain in words(client.get(link_to_previous(after, assessor)))
    assert "perfclinic compare before after" in words(client.get(url("results:page", after)))


def test_the_recorded_folders_name_no_place_on_the_machine():
    texts = [path.read_text() for path in program.FOLDER.glob("*/*.jsonl")]
    assert len(texts) >= 6
    assert re.findall(r"/(?:tmp|home|root|work)\b", " ".join(texts)) == []


def test_the_command_writes_the_program_and_keeps_an_edited_one(tmp_path, capsys):
    written = tmp_path / "new" / "neighbours.c"
    assert [main(["example", str(written.parent)]) for _ in range(2)] == [0, 0]
    assert written.read_text().count("schedule(static)") == 1
    assert "  perfclinic compare before after" in capsys.readouterr().out
    written.write_text("mine")
    assert (main(["example", str(written.parent)]), written.read_text()) == (2, "mine")
    assert main(["example", str(written)]) == 2


def test_adding_them_again_adds_nothing(assessor, colleague):
    add_examples(assessor)
    assert add_examples(colleague) == []
    assert Assessment.objects.count() == 10


def test_an_import_invents_nothing_but_a_name(assessor):
    stencil = import_folder(CASES / "stencil", assessor)
    assert (stencil.request, stencil.machine, stencil.checklist) == ({"name": "stencil"}, {}, {})
    assert stencil.figures == {}
    assert not stencil.is_example


def test_a_colleague_can_follow_links_to_the_request_and_the_machine(client, assessor, colleague):
    hemelb = import_folder(CASES / "hemelb", assessor)
    client.force_login(colleague)
    links = cited_links(client.get(url("results:page", hemelb)).text)
    typed = [link for link in links if "/results/" not in link and "/files/" not in link]
    assert len(typed) == 5  # Peak and observed rate, peak memory, and the node's cores and memory.
    assert [link for link in typed if not leads_to_its_place(client, link)] == []


def test_lists_show_a_good_score_with_a_flaw_as_such(client, assessor):
    client.force_login(assessor)
    example = import_folder(CASES / "gpu-classify", assessor)
    assert example.qualified == ["gpu"]
    for address in ("/", reverse("casework:queue"), url("walks:topics", example)):
        page = client.get(address).text
        assert "▲</span> Good score, flaw found" in page, address
        assert "●</span> Good" not in page, address

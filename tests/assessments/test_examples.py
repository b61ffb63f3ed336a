import pytest
from django.urls import reverse

from assessments.examples.importing import import_folder
from assessments.examples.services import add_examples
from assessments.models import Assessment
from assessments.scoring.case import result_of
from perfclinic import assess
from tests.assessments.evidence_pages import cited_links, leads_to_its_place, url, words
from tests.cases import CASES


def test_every_case_becomes_an_example_that_scores_as_its_folder_does(client, assessor):
    client.force_login(assessor)
    examples = {str(example).lower(): example for example in add_examples(assessor)}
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
    assert Assessment.objects.filter(is_example=True).owned_by(assessor).editable_by(assessor).count() == 8


def test_adding_them_again_adds_nothing(assessor, colleague):
    add_examples(assessor)
    assert add_examples(colleague) == []
    assert Assessment.objects.count() == 8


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

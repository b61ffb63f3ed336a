import pytest
from django.urls import reverse

from assessments.machines.porting.figures import HINTS
from assessments.scoring import changes
from perfclinic.model.fields import SECTIONS
from tests.assessments.evidence_pages import MARKUP, cited_links, leads_to_its_place, type_figures, url, words
from tests.reports.ported import FIGURES, MACHINES


@pytest.fixture(autouse=True)
def signed_in(client, assessor):
    client.force_login(assessor)


def save(client, assessment, figures):
    typed = {f"porting.{key}": text for key, text in figures.items()}
    return client.post(url("porting:page", assessment), typed, follow=True)


def stored(assessment):
    assessment.refresh_from_db()
    return assessment.figures


def test_the_empty_page_leads_to_the_register_and_the_calculator(client, assessment):
    response = client.get(url("porting:page", assessment))
    assert "No machine to compare with" in words(response)
    assert all(f'href="{reverse(name)}"' in response.text for name in ("machines:list", "porting:break_even"))


def test_typed_figures_give_a_range_whose_numbers_lead_to_their_sources(client, assessment, assessor):
    changes.decide(assessment, assessor, "added a machine", "machine", MARKUP, MACHINES["Booster"])
    response = save(client, assessment, FIGURES)
    assert "× to 10× ● Worth porting" in words(response)
    assert "Understood as 33.5 TB · typed by Assessor on" in words(response)
    assert MARKUP not in response.text
    links = cited_links(response.text)
    assert url("porting:page", assessment) + "#porting.bytes_moved" in links
    assert all(leads_to_its_place(client, link) for link in links)


def test_a_machine_without_figures_of_the_code_says_what_to_measure(client, assessment, assessor):
    changes.decide(assessment, assessor, "added a machine", "machine", "Booster", MACHINES["Booster"])
    page = words(client.get(url("porting:page", assessment)))
    assert "No machine to compare with" not in page
    assert "likwid-perfctr" in page.split("Figures for the estimate")[0]


def test_both_forms_keep_each_others_figures_and_the_history_has_them(client, assessment):
    type_figures(client, assessment, {"core.peak": "8 GFLOP/s"})
    save(client, assessment, {"memory": "30 GB"})
    type_figures(client, assessment, {"gpu.occupancy": "0.3"})
    assert stored(assessment) == {
        "core": {"peak": "8 GFLOP/s"},
        "gpu": {"occupancy": "0.3"},
        "porting": {"memory": "30 GB"},
    }
    assert "Memory needed" in words(client.get(url("casework:history", assessment)))


@pytest.mark.parametrize("faulty", [{"offload_share": "130 %"}, {"memory": "30"}, {"runtime": MARKUP}])
def test_an_error_saves_nothing_and_keeps_what_was_typed(client, assessment, faulty):
    response = save(client, assessment, {"transferred": "12 GB"} | faulty)
    assert list(response.context["form"].errors) == [f"porting.{key}" for key in faulty]
    assert 'value="12 GB"' in response.text
    assert MARKUP not in response.text
    assert stored(assessment) == {}


def test_a_colleague_reads_the_figures_without_a_form(client, assessment, colleague):
    save(client, assessment, {"memory": "30 GB"})
    client.force_login(colleague)
    response = client.get(url("porting:page", assessment))
    assert "30 GB" in words(response)
    assert 'name="porting.memory"' not in response.text


def test_every_field_has_a_hint_whose_example_is_understood(client, assessment):
    examples = {
        field.key: HINTS[f"porting.{field.key}"].example for field in SECTIONS["porting"] if not field.options
    }
    save(client, assessment, examples)
    assert stored(assessment) == {"porting": examples}

"""Two people with one form open, and one person with several."""

import re

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from assessments.casework.intake.services import start_request, submit
from assessments.casework.intake.steps import NEEDED
from assessments.casework.services import assign, conclude
from assessments.evidence.services import add_files, restore, set_aside
from assessments.machines import services as register
from assessments.machines.snapshots import pick
from assessments.models import Assessment, Stage
from assessments.results.services import override_verdict
from assessments.scoring.case import result_of
from assessments.studies.comparisons.analysis import add_example
from perfclinic.model.verdicts import Verdict
from tests.assessments.editing.tabs import opened
from tests.assessments.evidence_pages import MARKUP, TIMES, url, words


def add(assessment, content=TIMES, name="runs.csv"):
    return add_files(assessment, assessment.assessor, [ContentFile(content, name)])[0].evidence


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def told(tab, response):
    """The page to which a refused button leads."""
    return words(tab.client.get(response.url))


EDITS = [
    ("casework:machine", "cores_per_node", "64", "32", "64"),
    ("casework:checklist", "built_as_instructed", "true", "false", "Yes"),
    ("evidence:figures", "core.peak", "8 GFLOP/s", "9 GFLOP/s", "8 GFLOP/s"),
    ("porting:page", "porting.cores", "64", "32", "64"),
    ("results:page", "text", MARKUP, "Mine", MARKUP),
]


@pytest.mark.parametrize(("page", "name", "theirs", "mine", "quoted"), EDITS)
def test_a_clash_names_the_other_and_keeps_both_values(both, assessment, page, name, theirs, mine, quoted):
    tab = both(url(page, assessment), name, {name: theirs})
    refused = tab.send({name: mine})
    assert f"Colleague changed this to “{quoted}” after you opened the page" in words(refused)
    assert MARKUP not in refused.text
    assert opened(assessment.assessor, url(page, assessment), name)[name] == theirs
    again = tab.after(refused)
    assert again[name] == mine
    assert again.send().status_code == 302
    assert opened(assessment.assessor, url(page, assessment), name)[name] == mine


def test_different_fields_merge_and_the_same_change_is_no_clash(both, assessment):
    theirs = {"name": "", "cores_per_node": "64", "processor": "EPYC"}
    tab = both(url("casework:machine", assessment), "processor", theirs)
    assert tab.send(processor="EPYC", memory_per_node="256 GB").status_code == 302
    assert fresh(assessment).machine == {
        "cores_per_node": "64",
        "processor": "EPYC",
        "memory_per_node": "256 GB",
    }


def test_a_long_text_is_shown_whole_beside_ones_own(both, assessment):
    tab = both(url("results:page", assessment), "text", {"text": "First line.\r\nSecond line."})
    page = words(tab.send(text="Mine"))
    assert "Colleague rewrote this" in page
    assert "What is saved now First line. Second line." in page


def test_going_back_to_a_page_and_saving_again_is_no_clash(assessment, assessor):
    tab = opened(assessor, url("casework:machine", assessment), "processor")
    for cores in ("64", "32", "64", "128"):  # The last is what the page first showed.
        assert tab.send(cores_per_node=cores).status_code == 302
        assert fresh(assessment).machine["cores_per_node"] == cores


def test_going_back_does_not_undo_what_another_saved_since(assessment, assessor):
    address = url("casework:machine", assessment)
    tab = opened(assessor, address, "processor")
    tab.send(cores_per_node="64")
    opened(assessor, address, "processor").send(cores_per_node="32", name="Renamed")
    tab.send(processor="EPYC")
    tab.send(processor="Xeon")
    assert fresh(assessment).machine == {"name": "Renamed", "cores_per_node": "32", "processor": "Xeon"}
    assert "Assessor changed this to “32”" in words(tab.send(cores_per_node="16"))


def test_a_step_saves_what_does_not_clash_and_may_then_be_changed_again(owner):
    draft = start_request(owner, {"name": "Flow", "repository": "r", "revision": "v1"})
    first, second = (opened(owner, url("intake:step", draft, "code"), "revision") for _ in range(2))
    first.send(revision="v2")
    refused = second.send(revision="v3", description="Solves flows")
    assert "changed this to “v2” after you opened the page. The last edit was by Owner" in words(refused)
    assert "empty it" not in words(refused)  # That would wipe the other's answer.
    assert (fresh(draft).request["revision"], fresh(draft).request["description"]) == ("v2", "Solves flows")
    assert second.after(refused).send(description="Solves fast flows").status_code == 302
    assert fresh(draft).request["revision"] == "v3"


def test_rows_of_runs_that_were_emptied_elsewhere_stay_empty(owner):
    draft = start_request(owner, {"run_instructions": "./run", "example_runs": [{"runtime": "5 s"}]})
    first, second = (opened(owner, url("intake:step", draft, "run"), "run_instructions") for _ in range(2))
    first.send({"example_runs-0-runtime": ""})
    assert second.send(run_instructions="./go").status_code == 302
    assert fresh(draft).request == {"run_instructions": "./go"}


def test_an_assignment_made_meanwhile_is_not_undone_unseen(assessment, assessor, colleague, administrator):
    tab = opened(administrator, assessment.get_absolute_url(), "assessor")
    assign(assessment, colleague, assessor)
    refused = tab.send()  # Even with the name that the page showed.
    assert "Assessor changed this to “Colleague”" in words(refused)
    assert fresh(assessment).assessor == colleague
    tab.after(refused).send()
    assert fresh(assessment).assessor == assessor


def test_a_former_assessor_gets_back_what_was_typed(assessment, assessor, colleague):
    tab = opened(assessor, url("results:page", assessment), "text")
    assign(assessment, colleague, colleague)
    page = tab.send(text="An hour of work")
    assert page.status_code == 404
    assert "Colleague is now the assessor" in page.text
    assert "An hour of work" in page.text


def test_an_outcome_is_about_the_request_that_was_read(assessment, assessor, owner):
    Assessment.objects.update(stage=Stage.SUBMITTED, request=dict.fromkeys(NEEDED, "Given"))
    tab = opened(assessor, url("casework:outcome", assessment), "outcome")
    conclude(assessment, assessor, Stage.RETURNED, "Name the compiler.")
    submit(assessment, owner)
    refused = tab.send(outcome="accepted")
    assert "returned and submitted again" in words(refused)
    assert fresh(assessment).stage == Stage.SUBMITTED
    tab.after(refused).send()
    assert fresh(assessment).stage == Stage.ACCEPTED


def test_counts_merge_cell_by_cell(both, client, assessment, assessor):
    add(assessment, b"real 100.00\nuser 1.00\nsys 0.00\n", "a.txt")
    client.force_login(assessor)
    (run,) = re.findall(
        r' name="(\w+)-cores"', client.get(address := url("evidence:counts", assessment)).text
    )
    tab = both(address, "counts/", {f"{run}-cores": "4", f"{run}-size": "1000"})
    refused = tab.send({f"{run}-cores": "8", f"{run}-nodes": "2"})
    assert "Colleague changed this to “4”" in words(refused)
    tab.after(refused).send()
    assert assessment.decisions.filter(kind="run").last().value == {"cores": 8, "nodes": 2, "size": 1000}


def test_corrections_to_a_table_merge_but_are_not_undone_unseen(both, assessment):
    tab = both(url("evidence:columns", assessment, add(assessment).sha256), "leave_out", {"leave_out": "4"})
    assert tab.send(time_unit="ms").status_code == 302
    assert "corrected this table" in words(tab.send(undo="1"))
    correction = assessment.decisions.filter(kind="columns").last().value
    assert (correction["leave_out"], correction["time_unit"]) == ([4], "ms")


def test_roles_chosen_for_another_header_are_not_saved(both, assessment):
    tab = both(url("evidence:columns", assessment, add(assessment).sha256), "leave_out", {"header_row": "0"})
    assert "Colleague corrected this table" in words(tab.send(role_1="nodes"))


def test_a_file_set_aside_for_a_new_reason_is_not_restored_unseen(assessment, assessor, colleague):
    set_aside(file := add(assessment), assessor, "Noisy")
    tab = opened(assessor, url("evidence:list", assessment), "restore/")
    restore(file, colleague)
    set_aside(file, colleague, "Wrong binary")
    assert "Colleague set runs.csv aside anew" in told(tab, tab.send())
    assert result_of(assessment).files[0].exclusion


def test_an_override_is_neither_replaced_nor_withdrawn_unseen(both, assessment, assessor, colleague):
    address = url("results:page", assessment)
    tab = both(address, "override-core-reason", {"verdict": "good", "reason": "Theirs"})
    assert "Colleague changed this to “Good”" in words(tab.send(verdict="potential_flaw", reason="Mine"))
    tab = opened(assessor, address, "withdraw/")
    override_verdict(assessment, colleague, result_of(assessment).rubrics["core"], Verdict.GOOD, "Newer")
    assert "Colleague overrode the" in told(tab, tab.send(subject="core"))
    assert result_of(assessment).rubrics["core"].override.reason == "Newer"
    opened(assessor, address, "withdraw/").send(subject="core")
    assert result_of(assessment).rubrics["core"].override is None


def test_a_choice_made_meanwhile_is_shown(both, assessment):
    add(assessment)
    add(assessment, b"cores,time (s)\n1,200\n2,150\n4,140\n", "slow.csv")
    (choice,) = result_of(assessment).rubrics["intra_node"].choices
    tab = both(url("results:page", assessment), "option", {"option": choice.options[0].id})
    assert f"Colleague changed this to “{choice.options[0].label}”" in words(tab.send())


def answers(assessment):
    return [(row.value["answer"], row.reason) for row in assessment.decisions.filter(kind="answer")]


def test_a_walks_answer_clashes_with_anothers(both, assessment):
    tab = both(url("walks:question", assessment, "gpu", "G1"), "note", {"action": "yes", "note": "Timeline"})
    refused = tab.send(action="no", note="Idle mostly")
    assert "Answer: Colleague changed this to “Yes”" in words(refused)
    assert "Note: Colleague changed this to “Timeline”" in words(refused)
    tab.after(refused).send(action="no")
    assert answers(assessment) == [("yes", "Timeline"), ("no", "Idle mostly")]


def test_a_walks_answer_is_changed_by_going_back(assessment, assessor):
    tab = opened(assessor, url("walks:question", assessment, "gpu", "G1"), "note")
    tab.send(action="save", note="Seen")
    for reply in ("yes", "no", "yes"):
        tab.send(action=reply)
    assert answers(assessment) == [("yes", "Seen"), ("no", "Seen"), ("yes", "Seen")]


def test_a_figure_that_was_corrected_is_not_removed_unseen(both, assessment, assessor):
    address, figure = url("walks:question", assessment, "gpu", "G1"), "figure-gpu_running_share"
    opened(assessor, address, "note").send({figure: "40 %"})
    assert "Colleague changed this to “45 %”" in words(
        both(address, "note", {figure: "45 %"}).send(remove=figure)
    )


def test_an_accelerator_is_not_removed_or_lost_unseen(assessor, colleague):
    machine, _ = register.register(assessor, {"name": "Big", "accelerator": [{"name": "Card", "count": "2"}]})
    tab = opened(assessor, url("machines:accelerator", machine) + "?name=Card", "count")
    register.edit_accelerator(machine, colleague, "Card", {"count": "4"}, "Counted")
    assert "The last edit was by Colleague" in told(
        tab, tab.client.post(tab.address, tab.values | {"remove": ""})
    )
    assert register.accelerators_of(fresh(machine))["Card"]["count"] == "4"
    register.remove_accelerator(machine, colleague, "Card")
    refused = tab.send(count="8", source="Manual")
    assert "removed or renamed Card" in words(refused)
    tab.after(refused).send()
    assert register.accelerators_of(fresh(machine))["Card"]["count"] == "8"


def test_a_machine_picked_meanwhile_is_shown(both, assessment, assessor):
    big, small = (register.register(assessor, {"name": name})[0] for name in ("Big", "Small"))
    tab = both(url("casework:machine", assessment), "machine", {"machine": big.pk})
    refused = tab.send(machine=small.pk)
    assert "Colleague changed this to “Big”" in words(refused)
    tab.after(refused).send()
    assert fresh(assessment).machine["name"] == "Small"


def test_a_refresh_takes_only_the_figures_that_were_shown(assessment, assessor):
    machine, _ = register.register(assessor, {"name": "Big", "cores_per_node": "4"})
    pick(assessment, assessor, machine)
    tabs = []
    for cores in ("8", "16"):
        register.edit_node(machine, assessor, {"cores_per_node": cores}, "Manual")
        tabs.append(opened(assessor, url("casework:machine", assessment), "basis"))
    for tab, cores in zip(tabs, ("4", "16"), strict=True):
        tab.send(machine=machine.pk)
        assert fresh(assessment).machine["cores_per_node"] == cores


def test_a_check_is_dismissed_and_restored_from_its_page(assessment, assessor):
    add(assessment)
    first, second = (opened(assessor, url("results:page", assessment), "dismiss/") for _ in range(2))
    first.send(reason="Four licences")
    assert "changed this to “Four licences”" in words(second.send(reason="No time"))
    opened(assessor, url("results:page", assessment), "check/restore/").send(subject=first["subject"])
    assert not any(check.dismissal for check in result_of(assessment).checks)


def test_two_tabs_go_back_by_one_upload_not_there_and_back(owner):
    table = "commit,date,benchmark,value\na,2025-03-01,solve,{}\n"
    page = opened(owner, reverse("histories:add"), "text").send(text=table.format(1)).url
    first = (study := owner.studies.get()).inputs.get()
    opened(owner, url("histories:replace", study), "text").send(text=table.format(2))
    for tab in [opened(owner, page, "restore/") for _ in range(2)]:
        tab.send()
        assert study.inputs.get(side="") == first


def test_a_graph_is_previewed_again_if_another_version_came_first(administrator):
    tabs = []
    for version in (100, 200):
        tab = opened(administrator, reverse("graphs:add") + "?from=gpu", "text")
        preview = tab.send(text=re.sub(r"version = \d+", f"version = {version}", tab["text"], count=1))
        tabs.append((tab.after(preview), re.search(r'name="add" value="(\w+)"', preview.text)[1]))
    first, second = (tab.send(add=checksum) for tab, checksum in tabs)
    assert first.status_code == 302
    assert "to follow version 100" in words(second)


def test_a_comparisons_options_merge_between_tabs(owner):
    study = add_example(owner)
    first, second = (opened(owner, study.get_absolute_url(), "tolerance") for _ in range(2))
    first.send(tolerance="5")
    second.send(changed=[])
    assert fresh(study).options == {"changed": [], "results": [], "tolerance": 0.05}

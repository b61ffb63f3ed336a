import io

import pytest
from openpyxl import Workbook

from assessments.scoring.case import result_of
from tests.assessments.evidence_pages import TIMES, upload, url, words


@pytest.fixture
def correct(client, assessment, assessor):
    """Sends the preview's form back with some fields changed."""
    client.force_login(assessor)

    def send(**changed):
        page = url("evidence:columns", assessment, assessment.evidence.get().sha256)
        shown = {field.name: field.value() for field in client.get(page).context["form"]}
        sent = {name: value for name, value in shown.items() if value is not None}
        return client.post(page, sent | changed, follow=True)

    return send


def times(assessment):
    series = result_of(assessment).rubrics["intra_node"].series
    return {point.count: point.time for one in series for point in one.points}


def test_roles_and_unit_make_an_unknown_table_count_until_undone(client, assessment, correct):
    response = upload(client, assessment, ("odd.csv", b"a,b,c\n7,1,10\n9,2,6\n"))
    assert "give it another role" in words(response)
    assert times(assessment) == {}
    assert "with corrected columns" in words(correct(role_2="cores", role_3="time", time_unit="min"))
    assert times(assessment) == {1: 600, 2: 360}
    assert assessment.decisions.get().subject == assessment.evidence.get().sha256
    correct(undo="1")
    assert times(assessment) == {}


def test_a_line_with_an_error_can_be_left_out(client, assessment, correct):
    assert "Not counted" in words(upload(client, assessment, ("times.csv", TIMES + b"8,-1\n")))
    assert "Left out" in words(correct(leave_out="6"))
    assert times(assessment) == {1: 100, 2: 55, 4: 40, 8: 38}


def test_rival_time_columns_do_not_become_repeats_by_saving_unchanged(client, assessment, correct):
    upload(client, assessment, ("two.csv", b"cores,time before,time after\n1,100,8\n2,55,9\n"))
    assert "Not counted" in words(correct())
    correct(role_3="ignored")
    assert times(assessment) == {1: 100, 2: 55}


def test_an_error_keeps_the_roles_that_were_chosen(client, assessment, correct):
    upload(client, assessment, ("times.csv", TIMES))
    response = correct(role_1="nodes", leave_out="2-3")
    assert "“2-3” is not a line number" in words(response)
    assert '<option value="nodes" selected>' in response.text
    assert not assessment.decisions.exists()


def test_another_sheet_is_read_afresh(client, assessment, correct):
    book, content = Workbook(), io.BytesIO()
    for row in (["cores", "time"], [1, 100], [2, 55]):
        book.active.append(row)
    other = book.create_sheet("Tuned")
    for row in (["time", "cores"], [80, 1], [42, 2]):
        other.append(row)
    book.save(content)
    upload(client, assessment, ("runs.xlsx", content.getvalue()))
    correct(sheet="Tuned")
    assert times(assessment) == {1: 80, 2: 42}
    assert "42 | 2" in words(client.get(url("evidence:source", assessment, assessment.evidence.get().sha256)))

import pytest
from django.core.management import call_command
from django.urls import reverse

from assessments.casework.services import assign
from assessments.models import Assessment, Code

QUEUE = "/assessments/"


def add(name, owner, assessor=None, stage="submitted", **columns):
    assessment = Assessment.objects.create(code=Code.objects.create(name=name), stage=stage, **columns)
    assessment.memberships.create(user=owner, role="owner")
    if assessor:
        assessment.memberships.create(user=assessor, role="assessor")
    return assessment


@pytest.fixture
def three(client, owner, outsider, assessor, colleague):
    add("Private", owner, stage="draft")
    add("Waves", outsider, request={"repository": "https://example.org/ocean"})
    add("Stars", owner, assessor, "accepted", verdicts={"core": "good", "io": "serious_flaw"})
    add("Cells", owner, colleague, "issued", verdicts={"core": "serious_flaw"}, machine={"name": "Big"})
    client.force_login(assessor)


def names(rows):
    return sorted(map(str, rows))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", ["Cells", "Stars", "Waves"]),
        ("q=STAR", ["Stars"]),
        ("q=ocean", ["Waves"]),
        ("q=outsider", ["Waves"]),
        ("q=owner+big", ["Cells"]),
        ("q=private", []),
        ("q=%25", []),
        ("stage=issued", ["Cells"]),
        ("assessor=nobody", ["Waves"]),
        ("assessor={colleague}", ["Cells"]),
        ("verdict=serious_flaw", ["Cells", "Stars"]),
        ("verdict=serious_flaw&rubric=io", ["Stars"]),
        ("verdict=good&rubric=io", []),
        ("stage=draft&page=x&q=%00", ["Cells", "Stars", "Waves"]),
    ],
)
def test_search_and_filters(client, three, colleague, query, found):
    assert names(client.get(f"{QUEUE}?{query.format(colleague=colleague.pk)}").context["page"]) == found


def test_home_shows_each_their_own(client, three, outsider):
    context = client.get(reverse("home")).context
    assert (names(context["assigned"]), names(context["waiting"])) == (["Stars"], ["Waves"])
    client.force_login(outsider)
    page = client.get(reverse("home")).text
    assert [name in page for name in ("Waves", "Stars", "Private")] == [True, False, False]
    assert client.get(QUEUE).status_code == 404
    assert client.post(reverse("casework:examples")).status_code == 404


def test_pages_keep_the_filters(client, owner, assessor):
    for number in range(26):
        add(f"Code {number}", owner)
    client.force_login(assessor)
    assert 'href="?q=code&amp;page=2"' in client.get(QUEUE, {"q": "code"}).text
    assert len(client.get(QUEUE, {"q": "code", "page": 2}).context["page"]) == 1


def test_the_empty_queue_offers_the_worked_examples(client, assessor):
    client.force_login(assessor)
    assert reverse("casework:examples") in client.get(QUEUE).text
    assert "LAMMPS" in client.post(reverse("casework:examples"), follow=True).text


def found(client, **query):
    return names(client.get(QUEUE, query).context["page"])


def test_search_follows_each_change(client, assessment, assessor, owner):
    client.force_login(assessor)
    del assessment.request["name"]  # Its own name would still find it.
    assessment.save()
    for row, column, value, old, new in [
        (assessment.code, "name", "Strömung", "flow", "STRÖMUNG"),
        (assessment, "request", {"revision": "v7"}, "v1.2", "v7"),
        (assessment, "machine", {"name": "Big"}, "cluster", "big"),
        (owner, "email", "physics@example.org", "owner@", "physics@"),
        (owner, "name", "Chemist", "owner", "chemist"),
    ]:
        assert (len(found(client, q=old)), len(found(client, q=new))) == (1, 0)
        setattr(row, column, value)
        row.save(update_fields=[column])
        assert (len(found(client, q=old)), len(found(client, q=new))) == (0, 1)


def test_the_filter_for_no_assessor_follows_assignment(client, assessment, assessor, colleague):
    client.force_login(assessor)
    for whom, waiting in [(None, ["Flow"]), (colleague, []), (assessor, []), (None, ["Flow"])]:
        assign(assessment, whom, assessor)
        assert found(client, assessor="nobody") == waiting


def test_saving_a_row_read_earlier_does_not_bring_back_old_copies(client, assessment, assessor):
    assert not assessment.is_assigned  # Read before it had an assessor.
    assessment.save()
    client.force_login(assessor)
    assert (found(client, assessor="nobody"), found(client, q="owner")) == ([], ["Flow"])


def test_migrating_indexes_older_rows(client, three):
    Assessment.objects.update(keywords="", is_assigned=False)  # As the new columns start.
    call_command("migrate", verbosity=0)
    assert (found(client, q="big"), found(client, assessor="nobody")) == (["Cells"], ["Waves"])


def test_an_answer_too_long_for_the_index_is_saved(client, owner, assessor):
    add("Long", owner, request={"repository": "".join(map(chr, range(0x4E00, 0x5E00)))})
    client.force_login(assessor)
    assert found(client, q="long owner") == ["Long"]


def test_home_keeps_its_lists_short_and_names_nothing_twice(client, assessor, colleague):
    for number in range(26):
        add(f"Code {number}", assessor, colleague)
        add(f"Own {number}", assessor, assessor)
    client.force_login(assessor)
    first, second = (client.get("/", {"page": number}) for number in (1, 2))
    assert (len(first.context["requests"]), names(second.context["requests"])) == (25, ["Code 0"])
    assert len(first.context["assigned"]) == 25
    assert "latest of 26" in first.text


def test_the_chosen_assessor_stays_chosen(client, three, colleague):
    colleague.name = "R&D"
    colleague.save()
    page = client.get(QUEUE, {"assessor": colleague.pk}).text
    assert f'<option value="{colleague.pk}" selected>R&amp;D</option>' in page
    assert '<option value="nobody">Nobody</option>' in page

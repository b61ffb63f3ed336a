from hashlib import sha256
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from assessments.models import Job, Study, StudyResult
from assessments.operations.catching_up import catch_up
from assessments.studies import results
from assessments.studies.comparisons import analysis
from tests.jobs import run_due_jobs

ADD = "/comparisons/new/"


def table(scale=1.0, host="a", tasks=("solve",), memory=2):
    times = [f"{scale * time:.2f}" for time in (99.1, 99.7, 100, 100.3, 100.9)]
    rows = (f"{task},{time},{memory:.3f},{host}\n" for task in tasks for time in times)
    return "task,time (s),memory (GB),host\n" + "".join(rows)


def text(response):
    return unescape(response.content.decode())


@pytest.fixture(autouse=True)
def signed_in(client, owner, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    client.force_login(owner)


@pytest.fixture
def submit(client):
    def post(**fields):
        usual = {"before_text": table(), "after_text": table(0.8), "tolerance": "2"}
        return client.post(ADD, usual | fields, follow=True)

    return post


def test_the_page_gives_time_memory_and_their_product(submit):
    page = text(submit(after_text=table(0.8, memory=3)))
    assert "In total, the runs take 20% less time than before." in page
    assert "Peak memory rose by 50%." in page
    assert "0.05556 GB·h → 0.06667 GB·h" in page  # 200 and 240 GB·s.
    assert sha256(table().encode()).hexdigest() in page


def test_a_confounder_stands_until_it_is_ticked(submit, client):
    assert "20% less time, but host changed too." in text(submit(after_text=table(0.8, host="b")))
    url = Study.objects.get().get_absolute_url()
    page = text(client.post(url, {"changed": "host", "tolerance": "2"}, follow=True))
    assert "the runs take 20% less time than before" in page
    document = client.get(url + "comparison.json").json()
    assert (document["tasks"]["solve"]["verdict"], document["changed"]) == ("faster", ["host"])
    assert "within 30% of" in text(client.post(url, {"changed": "host", "tolerance": "30"}, follow=True))


def test_a_column_can_be_marked_as_a_result_but_not_as_both(submit, client):
    submit(after_text=table(0.8, host="b"))
    url, marks = Study.objects.get().get_absolute_url(), {"results": "host", "tolerance": "2"}
    assert "Tick it only once" in text(client.post(url, marks | {"changed": "host"}))
    assert "the runs take 20% less time than before" in text(client.post(url, marks, follow=True))
    assert client.get(url + "comparison.json").json()["results"] == ["host"]


def test_one_run_a_side_settles_nothing(submit):
    page = text(submit(before_text="time (s)\n10\n", after_text="time (s)\n5\n"))
    assert "50% less time, but they are too few to rule out noise" in page


@pytest.mark.parametrize("fault", [{"tolerance": "nan"}, {"after_text": ""}, {"after_text": "no runs here"}])
def test_an_error_keeps_the_upload_and_stores_nothing(submit, fault, tmp_path):
    page = text(submit(before=SimpleUploadedFile("old.csv", table(7).encode()), before_text="", **fault))
    assert "There is a problem" in page
    assert "Still chosen, unless you untick them or choose others" in page
    assert "old.csv" in page
    assert not Study.objects.exists()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_chosen_file_replaces_the_box(submit):
    assert "60% less time" in text(submit(before=SimpleUploadedFile("old.csv", table(2).encode())))


def test_the_example_shows_what_its_note_says(client):
    assert "See an example" in text(client.get("/comparisons/"))
    page = text(client.post("/comparisons/example/", follow=True))
    for words in ("the labels are made up", "1 task got slower: output", "1 task got faster: solve"):
        assert words in page


def test_users_text_stays_text(submit, client):
    mark = "<i>x</i>"
    sides = {"before_text": table(tasks=[mark, "b"]), "after_text": table(0.5, host=mark, tasks=[mark, "b"])}
    pages = [submit(title=mark, **{side: runs.replace("host", f"on {mark}") for side, runs in sides.items()})]
    pages += map(client.get, ["/comparisons/", reverse("studies:delete", args=[Study.objects.get().pk])])
    for page in pages:
        assert mark in text(page)
        assert mark not in page.content.decode()


def test_others_neither_see_it_nor_attach_to_a_strangers_assessment(submit, client, assessment, outsider):
    submit(title="Private", assessment=assessment.pk)
    assert Study.objects.get().assessment == assessment
    client.force_login(outsider)
    assert "Private" not in text(client.get("/comparisons/"))
    assert "Select a valid choice" in text(submit(assessment=assessment.pk))


def test_many_tasks_come_in_pages_and_by_verdict(submit, client):
    tasks = [f"task-{index}" for index in range(30)]
    after = table(tasks=tasks[:-1]) + table(2, tasks=tasks[-1:]).partition("\n")[2]
    assert "1 to 24 of 30" in text(submit(before_text=table(tasks=tasks), after_text=after))
    slower = client.get(Study.objects.get().get_absolute_url(), {"verdict": "slower"})
    assert [row.task.name for row in slower.context["rows"]] == ["task-29"]


def test_a_result_is_kept_until_the_code_changes(submit, client, monkeypatch):
    submit()
    run_due_jobs()
    made = StudyResult.objects.get().made_at
    catch_up()
    run_due_jobs()
    assert StudyResult.objects.get().made_at == made
    monkeypatch.setattr(results.keeping, "READERS_VERSION", "next")
    catch_up()
    run_due_jobs()
    assert StudyResult.objects.get().version == "next"


def test_a_big_one_goes_to_a_job_whose_failure_shows(submit, client, monkeypatch):
    monkeypatch.setattr(results, "SMALL", 0)
    assert "Waiting for its turn" in text(submit())
    study = Study.objects.get()
    with monkeypatch.context() as broken:
        broken.setattr(analysis, "compare", lambda *sides, **options: 1 / 0)
        Job.objects.update(attempts=2)
        run_due_jobs()
    assert "could not be worked out" in text(client.get(study.get_absolute_url()))
    client.post(reverse("studies:retry", args=[study.pk]))
    run_due_jobs()
    assert "20% less time" in text(client.get(study.get_absolute_url()))


def test_deleting_takes_the_files_too(submit, client, tmp_path):
    submit()
    study = Study.objects.get()
    download = client.get(reverse("studies:download", args=[study.pk, study.inputs.get(side="before").pk]))
    assert b"".join(download.streaming_content) == table().encode()
    client.post(reverse("studies:delete", args=[study.pk]))
    assert not Study.objects.exists()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_page_names_its_columns_and_does_not_call_a_typical_input_the_total(client, owner):
    def runs(large, small):
        return "host,input,Elapsed (s)\n" + "".join(
            f"a,m{at},{(small if at else large) + at / 1000:.3f}\n" for at in range(12)
        )

    client.force_login(owner)
    answers = {"before_text": runs(1000, 10), "after_text": runs(3000, 9), "tolerance": 2}
    page = client.post(reverse("comparisons:add"), answers, follow=True).text
    assert "A typical input took" in page
    assert "Time: “Elapsed (s)”. Input: “input”." in page


def test_an_assessment_too_old_for_the_list_is_offered_by_its_link(client, assessment, owner, monkeypatch):
    monkeypatch.setattr("assessments.studies.forms.MOST_OFFERED", 0)
    client.force_login(owner)
    page, option = reverse("comparisons:add"), f'<option value="{assessment.pk}"'
    assert option not in client.get(page, {"assessment": "none such"}).text
    assert f"{option} selected" in client.get(page, {"assessment": assessment.pk}).text

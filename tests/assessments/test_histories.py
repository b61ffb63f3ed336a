import io
import json
import shlex
import zipfile
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from assessments.models import Study
from tests.jobs import run_due_jobs

ADD = reverse("histories:add")
SLOWER, FLAT = [1.0] * 8 + [1.5] * 8, [1.0] * 16


@pytest.fixture(autouse=True)
def _signed_in(client, owner, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    client.force_login(owner)


def table(benchmarks, commit="c{:02}"):
    rows = [
        f"{commit.format(day)},2025-03-{day:02},{name},{value}"
        for name, values in benchmarks.items()
        for day, value in enumerate(values, start=1)
    ]
    return "\n".join(["commit,date,benchmark,value", *rows])


def asv_files():
    """On `big`, one thread becomes twice as slow. Two threads fail on day 3 and are skipped on day 4."""
    params = [["1000000000"], ["1", "2"]]
    about = {"name": "time_copy", "unit": "seconds", "param_names": ["bytes", "threads"], "params": params}
    yield "benchmarks.json", json.dumps({"time_copy": about, "version": 2})
    for machine in ("big", "small"):
        for day in range(1, 17):
            one = 2.0 if day > 8 and machine == "big" else 1.0
            result = {
                "commit_hash": f"{day:02}" * 20,
                "date": 1_740_000_000_000 + day * 86_400_000,
                "env_name": "py3",
                "params": {"machine": machine},
                "result_columns": ["result", "params"],
                "results": {"time_copy": [[one, {3: None, 4: float("nan")}.get(day, 0.25)], params]},
                "version": 2,
            }
            yield f"{machine}/{day:02}-py3.json", json.dumps(result)


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for name, text in files:
            packed.writestr(name, text)
    return SimpleUploadedFile("results.zip", buffer.getvalue())


def added(client, **data):
    url = client.post(ADD, data)["Location"]
    client.get(url)
    run_due_jobs()
    return url


def steps(client, url):
    client.get(url)
    run_due_jobs()
    found = client.get(url + "history.json").json()["steps"]
    return [(step["benchmark"], step["before"], step["after"], step["regression"]) for step in found]


def test_a_pasted_table_gives_steps_with_regressions_first(client):
    text = table({"faster": [9.0] * 8 + [1.0] * 8, "slower": SLOWER, "worst": [1.0] * 8 + [3.0] * 8})
    page = client.get(added(client, text=text))
    rows = page.context["steps"]
    assert [(row.step.benchmark, row.change) for row in rows] == [
        ("worst", "×3"),
        ("slower", "+50%"),
        ("faster", "÷9"),
    ]
    assert "<pre data-copy>git bisect start c09 c08</pre>" in page.text
    assert shlex.split(rows[2].command)[3:] == ["--term-new=better", "--term-old=worse", "c09", "c08"]


def test_a_faulty_table_comes_back_with_the_form(client):
    page = client.post(ADD, {"text": "name,colour\nsolve,red", "title": "Nightly"})
    assert list(page.context["form"].errors) == ["text"]
    assert "solve,red" in page.text
    assert 'value="Nightly"' in page.text
    assert list(client.post(ADD, {}).context["form"].errors) == ["uploads"]
    assert not Study.objects.exists()


@pytest.mark.parametrize("commit", ["$(id){}", "--exec=x{}", "a;b{}", "a b{}"])
def test_a_strange_commit_is_never_offered_as_a_command(client, commit):
    page = client.get(added(client, text=table({"solve": SLOWER}, commit)))
    assert "git bisect" not in page.text
    assert f"up to “{commit.format(9)}”" in unescape(page.text)


def test_names_stay_text(client):
    url = added(client, text=table({"<i>a&b</i>": SLOWER}, "<i>{}"), title="<i>Nightly")
    for address in (reverse("histories:list"), url, client.get(url).context["steps"][0].url):
        text = client.get(address).text
        assert "&lt;i&gt;" in text
        assert "<i>" not in text


def test_the_grid_is_searched_and_paged_in_constant_queries(client, django_assert_max_num_queries):
    url = added(client, text=table({f"bench{index:02}": SLOWER for index in range(30)}))
    with django_assert_max_num_queries(8):
        shown = client.get(url, {"page": 2, "steps": 4}).context
    assert (len(shown["cards"]), len(shown["steps"])) == (6, 6)
    assert shown["crowded"] == ("c09", 30)
    shown = client.get(url, {"q": "BENCH07"}).context
    assert [card["benchmark"].name for card in shown["cards"]] == ["bench07"]
    assert len(shown["steps"]) == 1
    assert "No benchmark matches" in client.get(url, {"q": "absent", "page": "x"}).text


def test_higher_is_better_is_stored_for_that_benchmark_alone(client):
    url = added(client, text=table({"a*": SLOWER, "ab": SLOWER}))
    client.post(url + "benchmark/?name=a*", {"higher_is_better": "true"})
    assert steps(client, url) == [("ab", 1, 1.5, True), ("a*", 1, 1.5, False)]
    client.post(url + "benchmark/?name=a*", {"higher_is_better": "false"})
    assert [regression for *_, regression in steps(client, url)] == [True, True]


def test_an_archive_is_worked_out_in_a_job_with_machines_apart(client):
    url = client.post(ADD, {"uploads": archive(asv_files())})["Location"]
    assert "<progress" in client.get(url).text
    run_due_jobs()
    shown = client.get(url).context
    assert [(card["place"], card["standing"]) for card in shown["cards"]] == [
        ("big · py3", 1),
        ("small · py3", 0),
    ]
    assert not client.get(url, {"machine": "small"}).context["steps"]


def test_a_folder_gives_throughput_and_shows_failures_and_skips(client):
    url = added(client, folder=[SimpleUploadedFile(name, text.encode()) for name, text in asv_files()])
    stepped = client.get(client.get(url).context["steps"][0].url).context
    assert stepped["case"] == "threads=1"
    assert stepped["common_settings"] == "bytes=1000000000"
    shown = client.get(stepped["cases"][1]["url"]).context
    assert [row["value"] for row in shown["values"][-4:]] == ["Skipped", "Failed", "250 ms", "250 ms"]
    rates = [(row["throughput"], row["per_thread"]) for row in shown["cases"]]
    assert rates == [("500 MB/s", "500 MB/s"), ("4 GB/s", "2 GB/s")]
    assert (shown["along"], len(shown["parameter_charts"])) == ("threads", 3)
    assert not client.get(url).context["history"].warnings


def test_a_newer_upload_replaces_the_results_and_a_bad_one_loses_nothing(client, tmp_path):
    url = added(client, text=table({"solve": FLAT}))
    assert steps(client, url) == []
    client.post(url + "replace/", {"text": table({"solve": SLOWER})})
    assert steps(client, url) == [("solve", 1, 1.5, True)]
    for _ in range(2):
        client.post(url + "replace/", {"uploads": archive([("notes.txt", "Nothing here")])}, follow=True)
        run_due_jobs()
        assert "cannot be used" in client.get(url).text
    client.post(url + "restore/")
    assert steps(client, url) == [("solve", 1, 1.5, True)]
    assert sum(path.is_file() for path in tmp_path.rglob("*")) == 2


def test_a_benchmark_that_is_gone_leads_to_the_history(client):
    url = added(client, text=table({"solve": FLAT}))
    assert client.get(url + "benchmark/?name=gone")["Location"] == url


def test_others_do_not_see_a_history_in_their_list(client, administrator):
    added(client, text=table({"solve": FLAT}), title="Nightly")
    assert "Nightly" in client.get(reverse("histories:list")).text
    client.force_login(administrator)
    assert "Nightly" not in client.get(reverse("histories:list")).text


def test_a_name_that_postgresql_cannot_keep_is_refused(client):
    files = [(name, text.replace("time_", r"time\u0000")) for name, text in asv_files()]
    url = added(client, folder=[SimpleUploadedFile(name, text.encode()) for name, text in files])
    assert "holds a NUL character" in client.get(url).text

"""Choosing the benchmark, joining and separating on the site."""

import io
import json
from zipfile import ZipFile

import pytest

from assessments.scoring.case import result_of
from perfclinic_site.cli import main
from tests.assessments.evidence_pages import MARKUP, upload, url, words
from tests.perfclinic.selection.evidence import GOOD, POOR, table

FILES = [("fast.csv", table({1: 12800, 8: 1600, 128: 110}).encode()), ("slow.csv", table(POOR).encode())]


@pytest.fixture
def two(client, assessment, assessor):
    client.force_login(assessor)
    upload(client, assessment, *FILES)
    return assessment


def intra(assessment):
    return result_of(assessment).rubrics["intra_node"]


def answer(client, assessment, option, **more):
    sent = {"subject": "benchmark", "initial-option": "", "option": option, **more}
    return client.post(url("results:choice", assessment), sent)


def test_a_question_is_one_click_and_travels_with_the_export(client, two, tmp_path, capsys):
    for page in ("evidence:list", "results:page"):
        assert "Which workload is the benchmark?" in words(client.get(url(page, two)))
    assert answer(client, two, "slow.csv", **{"from": "evidence"}).url.startswith(url("evidence:list", two))
    two.refresh_from_db()
    assert (intra(two).score, two.verdicts["intra_node"]) == (2 / 128, "serious_flaw")
    assert "fast.csv Left out" in words(client.get(url("evidence:list", two)))

    ZipFile(io.BytesIO(client.get(url("transfer:export", two)).getvalue())).extractall(tmp_path)
    main(["assess", str(tmp_path), "--json"])
    assert json.loads(capsys.readouterr().out)["rubrics"]["intra_node"]["score"] == 2 / 128


def test_an_answer_does_not_silently_replace_one_given_meanwhile(client, two):
    answer(client, two, "slow.csv")
    assert "changed this to “slow.csv”" in words(answer(client, two, "fast.csv"))
    assert intra(two).score == 2 / 128


def test_runs_are_joined_and_handed_back(client, two):
    client.post(url("evidence:place", two), {"runs": "slow.csv", "workload": "fast.csv"})
    assert [len(each.members) for each in result_of(two).selected.workloads] == [2]
    client.post(url("evidence:place", two), {"runs": "slow.csv", "workload": ""})
    assert intra(two).question
    client.post(url("evidence:place", two), {"runs": "slow.csv", "workload": "separate"})
    assert intra(two).score == 1
    gone = client.post(url("evidence:place", two), {"runs": "old.csv", "workload": "separate"}, follow=True)
    assert "Nothing was moved" in words(gone)


def test_what_a_table_says_stays_text(client, two):
    upload(client, two, ("more.csv", table(GOOD, algo=MARKUP).encode()))
    for page in ("evidence:list", "results:page"):
        assert MARKUP not in client.get(url(page, two)).text

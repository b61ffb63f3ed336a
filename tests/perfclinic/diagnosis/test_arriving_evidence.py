"""Answers, typed figures and profiles meet in any order. Folders here; the site gives the same inputs."""

import json

import pytest

from perfclinic.diagnosis.answers import parse_figure
from perfclinic.files.stored_result import from_stored, to_stored
from perfclinic.model.errors import InputError
from perfclinic.model.names import told_apart
from perfclinic.model.verdicts import Verdict
from perfclinic.selection.kernel_names import same_kernels
from perfclinic_site.cli import main
from reports.document import Edition
from reports.html import render_html
from tests.darshan_logs import as_text, record
from tests.folders import assess_files
from tests.ncu_output import profile
from tests.perfclinic.diagnosis.test_gpu import full, trace
from tests.small_graphs import small_text

DIVERGES = {"gpu/G1": "yes", "gpu/G6": "yes", "gpu/G7": "yes", "gpu/G8": "no", "gpu/G11": "yes"}
FEW_BLOCKS = profile(full(waves=0.25))
TWO = {
    "a.csv": profile(full(0.1, kernel="a", waves=0.5)),
    "b.csv": profile(full(0.2, kernel="b", waves=0.01)),
}
# Metadata takes 1 s of the 10 s of I/O, so the log says No to D2.
LOG = as_text(
    [record("POSIX", 0, "/out", BYTES_WRITTEN=1000, F_WRITE_TIME=9.0, F_META_TIME=1.0)], ranks=1, exe="./app"
)


def decisions(answer=None, figure=None, graph=None, choice=None):
    kinds = {"answer": answer, "figure": figure, "graph": graph, "choice": choice}
    return "".join(
        f'[[decision]]\nkind = "{kind}"\nsubject = {json.dumps(subject)}\nvalue = {json.dumps(value)}\n'
        for kind, made in kinds.items()
        for subject, value in (made or {}).items()
    )


def assess(files=None, runtime=10, **made):
    toml = f'[gpu]\nruntime = "{runtime} s"' if runtime else '[code]\nname = "app"'
    return assess_files({"assessment.toml": toml, "decisions.toml": decisions(**made), **(files or {})})


def kernels(diagnosis):
    return [walk.subject for walk in diagnosis.walks if walk.id == "gpu"]


def test_nameless_answers_pass_to_the_only_kernel_and_are_held_against_its_profile():
    result = assess({"ncu.csv": FEW_BLOCKS}, answer=DIVERGES)
    diagnosis = result.diagnosis
    assert kernels(diagnosis) == ["step"]
    (found,) = diagnosis.findings
    assert (found.outcome.id, found.subject, found.gain) == ("g-diverge", "step", None)
    assert found.contradicted == ("G6", "G7", "G8", "G11")
    assert diagnosis.state_of("gpu") == "Answers in doubt"
    assert "Newer evidence contradicts the answer to “" in render_html(result, Edition())
    assert " and “Do threads diverge?”." in found.remark


def test_with_two_kernels_they_wait_for_a_choice():
    given = {"answer": DIVERGES, "figure": {"gpu_waves": "4"}}
    result = assess(TWO, **given)
    waiting = from_stored(to_stored(result)).diagnosis
    assert (waiting.unplaced.kernels, len(waiting.unplaced.given)) == (("b", "a"), 5)
    assert [found.outcome.id for found in waiting.findings] == ["g-grid", "g-grid"]
    assert waiting.state_of("gpu") == "In progress"
    assert "has not said which was meant" in render_html(result, Edition())
    chosen = assess(TWO, **given, choice={"gpu.kernel": "a"}).diagnosis
    assert {(f.outcome.id, f.subject) for f in chosen.findings} == {("g-diverge", "a"), ("g-grid", "b")}


def test_the_terminal_says_what_the_site_says(tmp_path, capsys):
    made = decisions(
        answer={"gpu/G1": "yes", "gpu/G6@a": "yes", "gpu/G7": "no"}, figure={"user_share": "150 %"}
    )
    for name, text in (TWO | {"decisions.toml": made}).items():
        (tmp_path / name).write_text(text)
    main(["assess", str(tmp_path)])
    printed = " ".join(capsys.readouterr().out.split())
    assert "G6 in a: answered Yes, but the evidence now says No." in printed
    assert "C3: Not used." in printed
    assert 'choose.gpu.kernel = "a"' in printed
    main(["assess", str(tmp_path), "--json"])
    found = json.loads(capsys.readouterr().out)
    assert [(each["id"], each["kernel"]) for each in found["look_again"]] == [("G6", "a"), ("C3", None)]
    assert found["which_kernel"]["options"] == ["b", "a"]


def test_a_lead_says_that_an_answer_on_its_way_is_contradicted():
    (lead,) = assess(
        {"ncu.csv": FEW_BLOCKS}, runtime=100, answer={"gpu/G6": "yes", "gpu/G12": "yes"}
    ).diagnosis.leads
    assert (lead.outcome.id, lead.contradicted, lead.by_evidence) == ("g-occupancy", ("G6", "G12"), False)


@pytest.mark.parametrize("runtime", [None, 10])
def test_kernels_profiled_apart_keep_their_figures_and_claim_no_share(runtime):
    diagnosis = assess(TWO, runtime, answer={"gpu/G1": "yes"}).diagnosis
    assert {f.subject: (f.outcome.id, f.gain) for f in diagnosis.findings} == dict.fromkeys(
        "ab", ("g-grid", None)
    )
    assert not diagnosis.kernels
    assert "share of the time is not known" in diagnosis.findings[0].remark


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": profile(full(6, kernel="a", waves=0.5)), "b.csv": profile(full(3, kernel="b", waves=0.5))},
        TWO
        | {"b.csv": profile(full(0.2, kernel="b", waves=0.5))}
        | {"nsys.csv": trace(("void a(int)", 0, 3), ("void a(int)", 3, 3), ("void b(int)", 6, 3))},
    ],
)
def test_a_timeline_or_parts_that_fill_the_run_give_the_shares(files):
    gains = [found.gain for found in assess(files).diagnosis.findings]
    assert gains == pytest.approx([10 / 7, 10 / 8.5])  # Halving 6 s, or 3 s, of 10 s.


def test_one_of_several_kernels_does_not_set_the_verdict():
    files = {"a.csv": profile(full(2, 95, "a")), "b.csv": profile(full(1, 10, "b"))}
    assert assess(files, None).rubrics["gpu"].verdict == Verdict.NOT_ASSESSED


def test_answers_follow_a_kernel_to_the_timeline_s_name():
    long = "void app::step<double>(double *)"
    files = {"ncu.csv": FEW_BLOCKS, "nsys.csv": trace((long, 0, 4), (long, 4, 5))}
    diagnosis = assess(files, answer={"gpu/G6@step": "yes"}, figure={"gpu_local_share@step": "5 %"}).diagnosis
    assert kernels(diagnosis) == [long]
    assert [place.node for place in diagnosis.doubted] == ["G6"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("void f<float, (int)3, (bool)1>(T1 *, int)", "void ns::f<float, 3u, true>(float*, int)", True),
        ("<unnamed>::f(const float *)", "(anonymous namespace)::f(float const*) [clone .kd]", True),
        ("void f<main::[lambda(int) (instance 2)]>(T1)", "void f<main::{lambda(int)#2}>(int)", True),
        ("_ZN3app4stepIdEEvPT_", "void app::step<double>(double *)", True),
        ("void f<float, Tile<128, 6…", "void f<float, Tile<128, 64>>(float *)", True),
        ("void f<float>(T1 *)", "void f<double>(T1 *)", False),
        ("f(float *)", "f(double *)", False),
        ("fluid::step(int)", "solid::step(int)", False),
    ],
)
def test_spellings(one, other, same):
    assert same_kernels([one], [other]) == ({one: other} if same else {})


def test_long_names_are_never_shortened_to_one_text():
    names = [
        f"launch<{'Policy, ' * 20}{a}, {'Range, ' * 20}{b}, {'int, ' * 20}>()" for a in "XY" for b in "12"
    ]
    short = [told_apart(name, names, 45) for name in names]
    assert len(set(short)) == 4
    assert max(map(len, short)) < 90


def test_a_typed_figure_does_not_hide_a_log_that_says_otherwise():
    typed = {"answer": {"io/D1": "yes"}, "figure": {"meta_share_of_io": "80 %"}}
    assert not assess(**typed).diagnosis.doubted
    (step,) = assess({"darshan.txt": LOG}, **typed).diagnosis.doubted.values()
    assert (step.question.id, step.doubt) == ("D2", "the typed figure says Yes, but the files say No")


def test_no_share_is_over_the_whole_but_a_stored_one_still_opens():
    with pytest.raises(InputError, match="more than the whole"):
        parse_figure("gpu_running_share", "150 %")
    with pytest.raises(InputError, match="more than the whole"):
        parse_figure("gpu_memory_lead", "-150 %")
    assert parse_figure("write_rate_share", "150 %") == 1.5  # A code may beat the benchmark.
    diagnosis = assess(figure={"gpu_running_share": "150 %"}).diagnosis
    assert (diagnosis.state_of("gpu"), diagnosis.refused[0].place.node) == ("Not started", "G1")


def test_a_jump_to_a_renamed_question_lands_on_the_first():
    graphs = {"old": small_text("old", A=("new/Gone", "fine")), "new": small_text("new", B=("slow", "fast"))}
    jumped = assess(graph=graphs, answer={"old/A": "yes"}).diagnosis
    walk = next(walk for walk in jumped.walks if walk.id == "old")
    assert "has no question Gone, so the walk continues at its first, B" in walk.findings[0].remark
    assert jumped.state_of("old") == "In progress"
    assert (
        assess(graph=graphs, answer={"old/A": "yes", "new/B": "no"}).diagnosis.state_of("old") == "Finished"
    )


def test_a_second_branch_against_the_evidence_says_so():
    made = '[[decision]]\nkind = "answer"\nsubject = "gpu/G7"\nvalue = { answer = "no", explore = ["yes"] }'
    files = {"ncu.csv": profile(full(compute=40, memory=10)), "decisions.toml": made}
    (found,) = assess(files).diagnosis.findings
    assert (found.outcome.id, found.by_evidence) == ("g-pipe", False)
    assert "The evidence points the other way at “Is compute or memory busy?”." in found.remark

"""Uploads, exclusions, answers, typed figures and new graph versions in any order, through the pages.

What each file says to each question is worked out here by hand, so the product is never its own judge.
"""

import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils.html import escape
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from assessments.evidence.services import restore, set_aside
from assessments.scoring.case import Case
from assessments.walks.given import Groups
from assessments.walks.pages import WalkPages
from perfclinic.files.decisions_file import write_decisions
from perfclinic.model.facts import short_id
from reports.document import Edition
from reports.html import render_html
from tests.assessments.test_walks_follow_evidence import add_version
from tests.assessments.walker import Walker
from tests.folders import assess_files
from tests.ncu_output import profile
from tests.perfclinic.diagnosis.test_arriving_evidence import LOG
from tests.perfclinic.diagnosis.test_gpu import full, trace

FILES = {
    "push.csv": profile(full(1, kernel="push", waves=0.25)),
    "pull.csv": profile(full(2, kernel="pull", compute=85, threads=16)),
    "nsys.csv": trace(("void push(int)", 0, 3), ("void push(int)", 3, 3), ("void pull(int)", 6, 3)),
    "darshan.txt": LOG,
}
CLEAN = {"G9": "no", "G10": "no", "G12": "no", "G13": "no", "G14": "no"}
SAYS = {
    "push.csv": CLEAN | {"G6": "no", "G7": "no", "G11": "no"},  # G8 is a close call.
    "pull.csv": CLEAN | {"G6": "yes", "G7": "yes", "G8": "no", "G11": "yes"},
    "nsys.csv": {"G1": "yes"},
    "darshan.txt": {"D2": "no"},
}
# Odd versions from 51 move a threshold past what one file holds: half the threads active, and 10% metadata.
STRICTER = {
    "gpu": (
        (
            '"gpu_active_threads", op = "<", threshold = 0.75',
            '"gpu_active_threads", op = "<", threshold = 0.4',
        ),
        "pull.csv",
        {"G11": "no"},
    ),
    "io": (
        ('"meta_share_of_io", op = ">", threshold = 0.3', '"meta_share_of_io", op = ">", threshold = 0.05'),
        "darshan.txt",
        {"D2": "yes"},
    ),
}
FIGURES = {
    "G1": ("gpu_running_share", ["10 %", "90 %"]),
    "G6": ("gpu_waves", ["0.1", "4"]),
    "G7": ("gpu_compute_throughput", ["10 %", "90 %"]),
    "G11": ("gpu_active_threads", ["10 %", "99 %"]),
    "D2": ("meta_share_of_io", ["1 %", "80 %"]),
}
GRAPHS, PICK = st.sampled_from(["gpu", "gpu", "io"]), st.integers(0, 5)
REPLIES = st.lists(st.sampled_from(["yes", "no", "yes", "no", "unknown"]), min_size=1, max_size=5)


def printed(diagnosis):
    return (*diagnosis.findings, *diagnosis.leads, *diagnosis.notes)


class Assessor(RuleBasedStateMachine):
    def __init__(self, client, assessment, user, met):
        super().__init__()
        self.client, self.assessment, self.user, self.met = client, assessment, user, met
        self.start = transaction.savepoint()
        self.counting, self.kept, self.version = set(), {}, 50
        self.look()

    def look(self):
        self.assessment.refresh_from_db()
        self.case = Case(self.assessment)
        self.diagnosis = self.case.result.diagnosis

    def pages(self, graph, pick):
        walks = [walk for walk in self.diagnosis.walks if walk.id == graph]
        return WalkPages(self.case, walks[pick % len(walks)])

    def send(self, url, **fields):
        assert self.client.post(url, fields).status_code == 302
        self.look()

    def reply(self, stop, reply, *, has_seen=False):
        seen = Walker(self.client, self.assessment, "").hidden(stop.url)["seen"] if has_seen else ""
        self.kept.setdefault(stop.place.graph, stop.pages.walk.version)
        self.send(stop.url, action=reply, note="As I judge it", seen=seen)

    @initialize(replies=REPLIES)
    def begin(self, replies):
        if len(replies) % 2:
            self.walk_on("io", 0, ["yes", *replies])
        self.walk_on("gpu", 0, ["yes", *replies])

    @rule(graph=GRAPHS, pick=PICK, replies=REPLIES)
    def walk_on(self, graph, pick, replies):
        for reply in replies:
            if waiting := [stop for stop in self.pages(graph, pick).stops if not stop.step.confirmed]:
                self.reply(waiting[0], reply)

    @rule(graph=GRAPHS, pick=PICK, back=PICK, reply=st.sampled_from(["yes", "no", "withdraw"]))
    def change_an_answer(self, graph, pick, back, reply):
        if stops := [stop for stop in self.pages(graph, pick).stops if stop.step.confirmed]:
            self.reply(stops[back % len(stops)], reply, has_seen=True)

    @precondition(lambda self: self.diagnosis.doubted)
    @rule(insist=st.booleans())
    def look_again(self, insist):
        place, step = next(iter(self.diagnosis.doubted.items()))
        stop = self.pages(place.graph, 0).of(place.graph, place.subject).stop_at(place.node)
        self.reply(stop, step.answer.reply if insist else step.suggestion.side or "unknown", has_seen=True)
        assert place not in self.diagnosis.doubted

    @rule(graph=GRAPHS, pick=PICK, back=PICK)
    def open_a_branch(self, graph, pick, back):
        if ways := self.pages(graph, pick).untried:
            way = ways[back % len(ways)]
            self.send(way.stop.branches_url, action=f"explore-{way.side}")

    @rule(question=st.sampled_from(sorted(FIGURES)), pick=PICK, high=st.booleans())
    def type_a_figure(self, question, pick, high):
        pages, (metric, texts) = self.pages("io" if question == "D2" else "gpu", pick), FIGURES[question]
        self.kept.setdefault(pages.walk.id, pages.walk.version)
        self.send(pages.url(question), action="save", **{f"figure-{metric}": texts[high]})

    @rule(names=st.lists(st.sampled_from(sorted(FILES)), min_size=1, max_size=2, unique=True), pick=PICK)
    def add_or_set_aside(self, names, pick):
        for name in names:
            if (evidence := self.assessment.evidence.filter(name=name).first()) is None:
                file = SimpleUploadedFile(name, FILES[name].encode())
                self.send(self.pages("gpu", pick).url("G6"), action="save", uploads=file)
            elif name in self.counting:
                set_aside(evidence, self.user, "Another run")
            else:
                restore(evidence, self.user)
            self.counting ^= {name}
            self.look()

    @rule(graph=GRAPHS)
    def add_a_version(self, graph):
        self.version += 1
        add_version(graph, self.version, *([STRICTER[graph][0]] if self.version % 2 else []))
        self.look()

    @precondition(lambda self: self.diagnosis.unplaced)
    @rule(pick=PICK)
    def say_which_kernel(self, pick):
        pages, kernels = self.pages("gpu", 0), self.diagnosis.unplaced.kernels
        kernel = short_id(kernels[pick % len(kernels)])
        self.send(pages.given_url, group="nameless", given=Groups(pages).nameless.fingerprint, to=kernel)
        assert not self.diagnosis.unplaced

    def files_say(self, graph, kernel):
        """What concerns no kernel in particular must hold for each."""
        function = re.sub(r"void |\(int\)", "", kernel)
        _, moved, says = STRICTER[graph.id]
        for name in self.counting:
            if name in ("nsys.csv", "darshan.txt") or function in ("", name.removesuffix(".csv")):
                is_moved = name == moved and graph.version > 50 and graph.version % 2
                yield from (SAYS[name] | (says if is_moved else {})).items()

    @invariant()
    def no_finding_is_contradicted_in_silence(self):
        for found in printed(self.diagnosis):
            if found.graph not in STRICTER:
                continue
            walk = next(
                w for w in self.diagnosis.walks if w.id == found.graph and found.subject in ("", w.subject)
            )
            way = [place.node for place in walk.finding_at(found.outcome.id).route.places]
            leads_to = dict(zip(way, [*way[1:], found.outcome.id], strict=True))
            for question, side in self.files_say(walk.graph, found.subject):
                asked = walk.graph.nodes.get(question)
                if asked and question in leads_to and asked.target(side) != leads_to[question]:
                    named = re.escape(asked.title)
                    said = re.search(rf"(contradict|overrode|other way)[^.]*{named}", found.remark)
                    assert said, (found.outcome.id, found.subject, question, found.remark)
                    assert not found.by_evidence
                    self.met.add(said[1])

    @invariant()
    def each_kernel_has_one_walk_and_each_walk_one_version(self):
        walks = self.diagnosis.walks
        names = [re.sub(r"void |\(int\)", "", walk.subject) for walk in walks if walk.id == "gpu"]
        assert names == [""] or len(set(names) - {""}) == len(names)
        assert {name[:4] for name in self.counting & {"push.csv", "pull.csv"}} <= set(names)
        assert all(walk.version == self.kept.get(walk.id, walk.version) for walk in walks)

    def teardown(self):
        try:
            report = render_html(self.case.result, Edition())
            assert all(escape(found.remark) in report for found in printed(self.diagnosis))
            made = (each for each in self.case.inputs.decisions if each.kind != "machine")
            folder = {name: FILES[name] for name in self.counting} | {"decisions.toml": write_decisions(made)}
            in_folder = assess_files(folder | {"assessment.toml": '[code]\nname = "Flow"'}).diagnosis
            here, there = (
                {(f.outcome.id, f.subject, f.remark, f.gain) for f in printed(each)}
                for each in (self.diagnosis, in_folder)
            )
            assert here == there
        finally:
            transaction.savepoint_rollback(self.start)


def test_no_printed_finding_is_contradicted_without_saying_so(client, assessment, assessor):
    client.force_login(assessor)
    met = set()
    run_state_machine_as_test(
        lambda: Assessor(client, assessment, assessor, met),
        settings=settings(max_examples=10, stateful_step_count=12, phases=[Phase.generate]),
    )
    assert "contradict" in met  # Or the runs were too short to show anything.

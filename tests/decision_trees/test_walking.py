import msgspec
from hypothesis import given
from hypothesis import strategies as st

from decision_trees.answers import Answer, read_answer
from decision_trees.loading import installed_graph
from decision_trees.replaying import replay
from decision_trees.walking import Place, Walk

GRAPH = installed_graph("intra_node")


def walk_of(answers):
    return replay({GRAPH.id: GRAPH}, {Place(GRAPH.id, name): answer for name, answer in answers.items()})[0]


def path(finding):
    return tuple(place.node for place in finding.route.places)


def walked(**replies):
    """ "no+yes" is the reply No with the Yes side explored."""
    split = {name: text.split("+") for name, text in replies.items()}
    return walk_of({name: Answer(reply, tuple(explore)) for name, (reply, *explore) in split.items()})


def outcomes(findings):
    return [finding.outcome.id for finding in findings]


def questions(steps):
    return [step.question.id for step in steps]


def test_nobody_starts_in_the_middle():
    walk = walked(T3="yes")
    assert (walk.state, questions(walk.open_questions)) == ("Not started", ["T1"])
    assert (walk.findings, walk.set_aside) == ((), ("T3",))


def test_a_changed_answer_sets_aside_what_followed():
    walk = walked(T1="yes", T2="no", T3="yes")
    assert (walk.state, questions(walk.open_questions), walk.set_aside) == ("In progress", ["T4"], ("T3",))


def test_a_second_branch_adds_a_finding():
    walk = walked(T1="yes", T2="yes", T3="yes+no", T5="yes")
    assert outcomes(walk.findings) == ["t-sync", "t-tiny"]
    assert [finding.route.second_branch for finding in walk.findings] == [False, True]


def test_a_second_branch_cannot_conclude_what_the_answer_rules_out():
    walk = walked(T1="yes+no", T2="yes", T3="no+yes")
    assert (walk.findings, walk.leads, questions(walk.open_questions)) == ((), (), ["T5"])


def test_no_cause_found_is_not_said_beside_a_cause():
    rest = dict.fromkeys(["T5", "T10", "T11", "T12", "T13", "T14"], "no")
    assert outcomes(walked(T1="yes", T2="yes", T3="yes+no", **rest).findings) == ["t-sync"]


def test_the_walk_stops_at_what_cannot_be_measured():
    walk = walked(T1="unknown")
    assert (walk.state, walk.open_questions, questions(walk.unmeasured)) == (
        "Needs a measurement",
        (),
        ["T1"],
    )


def test_all_that_follows_cannot_measure_is_provisional():
    walk = walked(T1="unknown+yes+no", T2="yes", T3="yes")
    assert (walk.findings, outcomes(walk.leads)) == ((), ["t-sync", "t-serial"])
    assert walk.leads[0].remark == "Provisional: T1 is not measured."
    assert walk.state == "Needs a measurement"


def test_where_branches_meet_the_firmer_one_counts():
    walk = walked(T1="yes", T2="no", T4="yes+no", T6="unknown+no", T7="no", T8="yes")
    assert questions(walk.steps).count("T8") == 1
    assert (outcomes(walk.findings), walk.leads) == (["t-big"], ())
    assert path(walk.findings[0]) == ("T1", "T2", "T4", "T7", "T8")


def test_a_jump_says_that_its_graph_is_missing():
    (finding,) = walked(T1="yes", T2="yes", T3="no", T5="no", T10="no", T11="no", T12="yes").findings
    assert finding.outcome.title == "Memory bandwidth is saturated"
    assert finding.remark == "The walk continues at C7 of the core graph, which is not installed."


ANSWERS = st.builds(
    Answer, st.sampled_from(["yes", "no", "unknown"]), st.sampled_from([(), ("yes",), ("no",), ("yes", "no")])
)


@given(st.fixed_dictionaries({question.id: ANSWERS for question in GRAPH.questions}))
def test_a_finding_rests_on_measured_answers_and_survives_storage(answers):
    walk = walk_of(answers)
    for finding in walk.findings:
        last = path(finding)[-1]
        unknown = {name for name in path(finding) if answers[name].reply == "unknown"}
        assert unknown == set(finding.route.passed) <= {"T5", "T10", "T15", "T16"}
        target = GRAPH.nodes[GRAPH.nodes[last].target(answers[last].reply)]
        assert finding.outcome.id in (target.id, getattr(target, "so_far", ""))
    assert msgspec.convert(msgspec.json.decode(msgspec.json.encode(walk)), Walk) == walk
    assert all(read_answer(answer.stored).sides == answer.sides for answer in answers.values())

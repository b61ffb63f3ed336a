import random
from collections import Counter
from statistics import median_low

from tests.cases import SAMPLES
from tests.folders import read

RING = (SAMPLES / "ompi-monitoring" / "ring.txt").read_text()
RANKS = [f"# POINT TO POINT{rest}" for rest in RING.split("# POINT TO POINT")[1:]]


def facts(text):
    return {fact.metric: (fact.value, fact.bound) for fact in read(text).facts}


def sending(own, inner):
    """One rank that sends itself messages of these sizes."""
    bins = Counter(size.bit_length() for size in [*own, *inner])
    return (
        f"# POINT TO POINT\nE\t0\t0\t{sum(own)} bytes\t{len(own)} msgs sent\t"
        + ",".join(str(bins[place]) for place in range(66))
        + f"\nI\t0\t0\t{sum(inner)} bytes\t{len(inner)} msgs sent\n"
        + "D\tMPI_COMM_WORLD\tprocs: 0\nA2A\t0\t0 bytes\t0 msgs sent\n"
    )


def test_the_small_messages_of_collectives_do_not_pass_for_the_programs():
    assert facts(sending([10**6] * 10, [8] * 500))["middle_message_size"] == (10**6, "exact")


def test_a_few_large_messages_do_not_hide_many_small_ones():
    assert facts(sending([8] * 100 + [10**7], []))["middle_message_size"] == (15, "upper")


def test_the_middle_size_is_never_on_the_wrong_side_of_its_bound():
    chance = random.Random(1)
    for _ in range(100):
        sizes = [int(2 ** chance.uniform(-1, 20)) for _ in range(3)]
        own, inner = (chance.choices(sizes, k=chance.randint(least, 9)) for least in (1, 0))
        (value, bound), true = facts(sending(own, inner))["middle_message_size"], median_low(own)
        holds = {"lower": value <= true, "upper": value >= true, "exact": true / 2 <= value <= 2 * true}
        assert holds[bound], (own, inner)


def test_a_missing_rank_makes_lower_bounds():
    found = facts("".join(RANKS[:2]))
    assert found["messages"] == (20, "lower")
    assert "middle_message_size" not in found


def test_two_runs_are_not_added_up():
    assert "one rank twice" in read(RING * 2).error

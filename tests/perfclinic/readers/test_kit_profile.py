import pytest

from perfclinic.readers.samples import kit_profile
from tests.cases import SAMPLES
from tests.folders import read

PROFILE = (SAMPLES / "kit-profile/perf.txt").read_text()


def test_workers_follow_the_ranks_and_offsets_find_their_lines():
    tree = read(PROFILE.encode()).tree
    place = tree.place_of(tree.paths[0])
    assert (place.function, place.file, place.line) == ("react", "app.c", 8)
    assert tree.paths[0].samples == (4, 10)  # The second rank has the lower process id.
    assert tree.period == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("end\n", "", "not whole"),
        (": 2 1", ": 3 1", "line 18: this line is damaged"),
        ("ranks 2", "ranks 9999", "1 to 1024 cores"),
        ("format 1", "format 2", "Upgrade"),
    ],
)
def test_a_changed_file_is_refused(old, new, error):
    assert error in read(PROFILE.replace(old, new).encode()).error


def test_stacks_cannot_expand_without_bound(monkeypatch):
    monkeypatch.setattr(kit_profile, "MOST_CALLS", 20)
    assert "more than a kit records" in read(PROFILE.encode()).error

import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.selection.names import counts_in


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("threads-16.txt", {"threads": 16}),
        ("16threads.log", {"threads": 16}),
        ("run_16_cores.out", {"cores": 16}),
        ("OMP_NUM_THREADS=8.time", {"threads": 8}),
        ("threads-4-rep2.txt", {"threads": 4}),
        ("rep2-threads-4.txt", {"threads": 4}),
        ("np4_omp8.txt", {"ranks": 4, "threads": 8}),
        ("ranks-4-threads-8.txt", {"ranks": 4, "threads": 8}),
        ("4-ranks-8-threads.txt", {"ranks": 4, "threads": 8}),
        ("nodes-2/size-512/time.txt", {"nodes": 2, "size": 512}),
        ("cores-032/slurm-123456.out", {"cores": 32}),
        ("slurm-123456.out", {}),
        ("run-16.txt", {}),
        ("node12.txt", {}),
        ("score-4.txt", {}),
        ("2-threads-16.txt", {}),
        ("threads-1-to-64.txt", {}),
        ("threads-4/threads-8.txt", {}),
        ("threads-0.txt", {}),
    ],
)
def test_only_an_unambiguous_name_gives_counts(name, counts):
    assert counts_in(name) == counts


@given(st.integers(1, 99_999), st.sampled_from(["", "-", "_", "="]), st.sampled_from(["", "heat_", "logs/"]))
def test_any_count_and_separator(count, separator, prefix):
    assert counts_in(f"{prefix}threads{separator}{count}.txt") == {"threads": count}

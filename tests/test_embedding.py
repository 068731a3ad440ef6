import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rotcore
from rotcore.base.arrays import largest


def test_unusable_rows_are_dropped_with_notes():
    model = rotcore.Embedding("abacd", [[1, 0], [0, 0], [5, 5], [np.nan, 1], [0, 2]])
    assert model.words == ["a", "d"]
    assert model.vectors.tolist() == [[1, 0], [0, 2]]
    assert model.notes == [
        "Dropped 2 rows whose vector is all zero or not finite (first at row 2, “b”).",
        "Dropped 1 row with a repeated word, keeping its first vector (first at row 3, “a”).",
    ]


@pytest.mark.parametrize(
    ("words", "vectors"),
    [
        ("ab", [[1, 2]]),
        ("a", [1, 2]),
        ("", []),
        ("a", [["x"]]),
        ("a", [[1j]]),
        ("a", [[0, 0]]),
        ("ab", [[1], [1, 2]]),
    ],
)
def test_bad_arrays_get_an_error(words, vectors):
    with pytest.raises(rotcore.RotcoreError):
        rotcore.Embedding(words, vectors)


def test_a_later_change_to_the_callers_array_changes_nothing():
    vectors = np.eye(2, dtype=np.float32)
    model = rotcore.Embedding("ab", vectors)
    vectors *= 3
    assert rotcore.rotate(model).singular_values.tolist() == [1, 1]
    assert not model.vectors.flags.writeable


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_extreme_magnitudes_keep_their_direction(scale):
    model = rotcore.Embedding("a", [[3 * scale, 4 * scale]])
    np.testing.assert_allclose(model.unit([0]), [[0.6, 0.8]], rtol=1e-6)


@given(st.integers(1, 5000), st.integers(1, 60), st.integers(2, 1000))
def test_largest_agrees_with_a_full_sort(size, count, distinct):
    values = np.random.default_rng(size).integers(distinct, size=size).astype(np.float32)
    assert largest(values, count).tolist() == np.argsort(-values, kind="stable")[:count].tolist()


def test_importing_loads_no_heavy_package():
    code = (
        "import rotcore, sys; print({'streamlit', 'plotly', 'gensim', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_importing_and_reading_leave_the_csv_module_alone(save):
    code = (
        "import csv; before = csv.field_size_limit(); import rotcore; "
        f"rotcore.load({str(save('a,0.5,1'))!r}); "
        "print(csv.field_size_limit() - before, callable(rotcore.compare), rotcore.comparison.Pair)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).startswith("0 True")


def test_a_limit_offers_a_size_that_is_within_it(monkeypatch):
    monkeypatch.setenv("ROTCORE_MAX_VALUES", "3000")
    with pytest.raises(rotcore.RotcoreError, match="100 dimensions") as refusal:
        rotcore.load("wordnet-seed-1", 2000)
    assert len(rotcore.load("wordnet-seed-1", **refusal.value.allowed)) == 30

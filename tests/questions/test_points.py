import csv
from xml.etree import ElementTree

import numpy as np
import pytest

import rotcore
from rotcore.base.errors import LimitError, MissingError
from tests import made

MODEL = made.random_model(400, 8, names=["a", "b", "c", "e-mail", "c++", "-", *made.AWKWARD])
ROTATION, UNIT = rotcore.rotate(MODEL), made.unit(MODEL)
LISTS = {"first": ["w30", "w31"], "second": ["w32"]}


@pytest.mark.parametrize(
    ("query", "plus", "minus"),
    [("king", ["king"], []), ("king - man + woman", ["king", "woman"], ["man"])],
)
def test_neighbours_agree_with_gensim(english, english_ica, query, plus, minus):
    from gensim.models import KeyedVectors

    theirs = KeyedVectors(300)
    theirs.add_vectors(english.words, english.vectors)
    ours = rotcore.look_up(english_ica, query).neighbours()
    assert theirs.most_similar(plus, minus) == [(w, pytest.approx(c, abs=1e-5)) for w, c in ours]


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("a-b+c", "a − b + c"),
        ("A -b +c", "a − b + c"),
        ("a − b", "a − b"),
        ("- a + b", "− a + b"),
        ("a - - b", "a + b"),
        ("e-mail + c++", "e-mail + c++"),
        ("e-mail+a", "e-mail + a"),
        ("-", "-"),
        ("=1+2", "=1+2"),
    ],
)
def test_sums_as_they_are_typed(query, label):
    assert rotcore.look_up(ROTATION, query).label == label


@pytest.mark.parametrize(
    ("query", "missing"), [("a - nope + b", "nope"), ("a-b", "a-b"), ("+", "+")]
)
def test_the_missing_word_of_a_sum_is_named(query, missing):
    with pytest.raises(MissingError) as raised:
        rotcore.look_up(ROTATION, query)
    assert raised.value.missing == [missing]


def test_a_sum_of_nothing():
    with pytest.raises(rotcore.RotcoreError, match="adds up to nothing"):
        rotcore.look_up(ROTATION, "a - a")


def test_what_two_words_share_and_how_they_differ():
    a, b = (rotcore.look_up(ROTATION, word) for word in "ab")
    y = ROTATION.coordinates
    assert [a.shared(b).sum(), a.cosine(b)] == pytest.approx([UNIT[0] @ UNIT[1]] * 2, abs=1e-5)
    assert a.difference(b) == pytest.approx((y[0] - y[1]) / y.std(axis=0), abs=1e-4)


def test_a_poles_words_lead_back_to_it(russian_ica):
    pole, y = russian_ica.component(20).positive, russian_ica.coordinates[:, 20]
    assert rotcore.look_up(russian_ica, pole.words[0]).standing.argmax() == 20
    listed = rotcore.look_up(russian_ica, [*pole.words, "nope"])
    gap = (y[pole.rows].mean() - np.delete(y, pole.rows).mean()) / y.std()
    assert (listed.standing[20], listed.missing) == (pytest.approx(gap, rel=1e-4), ["nope"])


def test_places():
    placed = rotcore.place(ROTATION, {"g": ["a", "nope", "w30"], "h": ["b"]}, LISTS, 3)
    leaning = UNIT[[0, 30, 1]] @ (UNIT[[30, 31]].mean(axis=0) - UNIT[32])
    expected = np.column_stack([leaning, ROTATION.coordinates[[0, 30, 1], 3]])
    assert placed.coordinates == pytest.approx(expected, abs=1e-5)
    assert (placed.labels, placed.groups, placed.missing) == (["a", "w30", "b"], [*"ggh"], ["nope"])
    assert "w30" in placed.notes[0]
    with pytest.raises(LimitError):
        rotcore.place(MODEL, MODEL.words, LISTS)
    with pytest.raises(rotcore.RotcoreError, match="with a rotation"):
        rotcore.place(MODEL, ["a"], 3)


@pytest.mark.parametrize("y", [None, 2])
def test_placed_words_stay_text_in_their_files(tmp_path, y):
    placed = rotcore.place(ROTATION, {"<b>": made.AWKWARD}, LISTS, y)
    for kind in ("svg", "csv"):
        rotcore.save(placed, tmp_path / f"p.{kind}")
    assert {each.text for each in ElementTree.parse(tmp_path / "p.svg").iter()} >= {*made.AWKWARD}
    rows = list(csv.reader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines()))[1:]
    assert rows[3][:2] == ["'=1+2", "<b>"]
    assert np.array([row[2:] for row in rows], float) == pytest.approx(placed.coordinates, abs=1e-6)

import dataclasses
import unicodedata

import pytest

import rotcore
from rotcore.components import notes
from rotcore.components.anchors import anchor, locate
from rotcore.components.search import Search

WORDS = ["ёлка_NOUN", "Paris", "paris", "café", "new_york", "печь_VERB", "печь_NOUN", ",", "▁the"]


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("ЕЛКА", "ёлка_NOUN"),
        ("paris", "paris"),
        ("PARIS", "Paris"),
        (unicodedata.normalize("NFD", " café "), "café"),
        ("New York", "new_york"),
        ("печь", "печь_VERB"),
        ("печь_noun", "печь_NOUN"),
        ("ё\u0301лка", "ёлка_NOUN"),
        ("the", "▁the"),
    ],
)
def test_search_forgives(query, word):
    assert WORDS[Search(WORDS).matches(query)[0]] == word


def test_suggestions_and_pasted_lists():
    search = Search(WORDS)
    assert (search.matches("parris"), search.suggestions("parris")) == ([], ["Paris"])
    assert search.split_list('"café", new york; nowhere\n,\nелка paris') == (
        [3, 4, 7, 0, 2],
        ["nowhere"],
    )


@pytest.fixture(scope="module")
def renumbered(russian_ica):
    return dataclasses.replace(russian_ica, coordinates=-russian_ica.coordinates[:, ::-1])


def test_a_component_is_found_again_whatever_its_number_and_sign(russian_ica, renumbered):
    for k in range(0, 300, 7):
        assert locate(russian_ica, anchor(russian_ica, k), k) == (k, 0)
        assert locate(renumbered, anchor(russian_ica, k), k) == (299 - k, 0)
    assert locate(russian_ica, ["no", "such", "words"], 0) is None
    assert locate(russian_ica, ["и", "матч", "рублей", "journal", "вчера"], 0) is None


def test_notes_follow_their_words(russian_ica, renumbered, russian_svd):
    written = notes.write([], russian_ica, 4, name="mine", text="first")
    assert list(notes.attach(written, renumbered)) == [295]
    assert notes.attach(written, russian_svd) == {}
    assert [
        note.text for note in notes.write(written, renumbered, 295, name="mine", text="second")
    ] == ["second"]
    assert notes.write(written, russian_ica, 4, name=" ", text="") == []


def test_notes_survive_a_change_of_vocabulary(russian, russian_svd):
    written = notes.write([], russian_svd, 5, name="money", text="")
    fewer = rotcore.rotate(russian.first(9500))
    [k] = notes.attach(written, fewer)
    assert {*written[0].words} & {
        *fewer.component(k).positive.words,
        *fewer.component(k).negative.words,
    }


def test_importing_loses_nothing():
    old, new = (
        notes.Note("svd", 0, ["a"], name, text) for name, text in (("old", "x"), ("new", "y"))
    )
    [merged] = notes.merge([old], [new])
    assert (merged.name, merged.text) == ("new", "y\nx\nEarlier name: old")
    assert notes.merge([merged], [new]) == notes.merge([merged], [merged]) == [merged]


def test_editing_changes_one_field_and_never_moves_a_note(russian, russian_svd):
    written = notes.write([], russian_svd, 5, text="kept")
    fewer = rotcore.rotate(russian.first(9500))
    [edited] = notes.write(written, fewer, *notes.attach(written, fewer), name="new")
    assert edited == dataclasses.replace(written[0], name="new")

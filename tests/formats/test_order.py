"""Telling a file in alphabetical order from one in order of frequency, with ties in that order."""

import unicodedata
from itertools import pairwise

import numpy as np
import pytest

import rotcore
from tests import made

ROWS = 900


def plain(word):
    return "".join(c for c in unicodedata.normalize("NFD", word.lower()) if c.isascii())


def in_alphabet(letters):
    return lambda word: [letters.find(letter) for letter in word.lower()]


COLLATIONS = {
    "code points": str,
    "any case": str.casefold,
    "accents last": lambda word: (plain(word), word),
    "punctuation ignored": lambda word: ("".join(filter(str.isalnum, plain(word))), word),
    "punctuation in ICU's order": lambda word: in_alphabet("_-.'abcdefghijklmnopqrstuvwxyz")(
        plain(word)
    ),
    "Swedish": in_alphabet("'-._abcdeéfghijklmnopqrstuvwxyzåäö"),
    "Czech": lambda word: plain(word).replace("ch", "h~"),
}


@pytest.fixture
def file_of(save):
    return lambda words: save(made.text(words, np.full((len(words), 2), 0.5)))


@pytest.fixture(scope="module")
def varied(english):
    """Words with capitals, accents and punctuation, at the start too."""
    changes = [
        str,
        str.title,
        lambda word: word.replace("e", "é"),
        lambda word: word.replace("a", "å").replace("o", "ö"),
        lambda word: "'-._"[len(word) % 4] + word,
    ]
    words = [word for word in english.words if word.isalpha() and word.isascii()][:ROWS]
    return [changes[row % len(changes)](word) for row, word in enumerate(words)]


@pytest.mark.parametrize("collation", COLLATIONS)
@pytest.mark.parametrize("first", [[], ["</s>", "the", "<unk>"]])
def test_any_usual_collation_is_alphabetical(file_of, varied, collation, first):
    with pytest.raises(rotcore.RotcoreError, match="alphabetical"):
        rotcore.load(file_of(first + sorted(varied, key=COLLATIONS[collation])), words=100)


def test_russian_with_yo_in_its_place_is_alphabetical(file_of, russian):
    words = [word.replace("ет", "ёт") for word in russian.words[:ROWS] if not word.isascii()]
    words.sort(key=in_alphabet("абвгдеёжзийклмнопрстуфхцчшщъыьэюя"))
    with pytest.raises(rotcore.RotcoreError, match="alphabetical"):
        rotcore.load(file_of(words), words=100)


@pytest.mark.parametrize("prefix", ["", "/c/en/"])
@pytest.mark.parametrize(
    "ties",
    [range(0, ROWS + 1, 30), [*range(60), 100, 200, 400, ROWS], [0, 60, 120, ROWS]],
    ids=["in bands", "as in a small corpus", "of three counts"],
)
def test_ties_in_alphabetical_order_are_still_by_frequency(file_of, save, english, ties, prefix):
    words = [prefix + word for a, b in pairwise(ties) for word in sorted(english.words[a:b])]
    model = rotcore.load(file_of(words), words=100)
    assert (model.words, model.by_frequency) == (words[:100], True)
    ranked = rotcore.load(file_of(sorted(words)), 100, frequencies=save("\n".join(words), "list"))
    assert ranked.words == words[:100]


@pytest.mark.parametrize("start", [1000, 9000])
def test_a_stretch_of_a_real_frequency_list_can_be_cut(file_of, english, start):
    words = english.words[start : start + ROWS]  # wordfreq sorts words of like frequency
    assert rotcore.load(file_of(words), words=100).words == words[:100]

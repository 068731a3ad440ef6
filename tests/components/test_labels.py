import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rotcore.components.features import spelling
from scipy.stats import hypergeom

import rotcore
from rotcore.components import russian as grammar
from rotcore.naming.labels import Labeller, hypergeometric_tail, labeller


@given(st.integers(0, 30), st.integers(30, 5000), st.integers(5000, 100_000))
def test_the_tail_agrees_with_scipy(hits, marked, population):
    expected = hypergeom.sf(hits - 1, population, marked, 30)
    assert hypergeometric_tail(hits, 30, marked, population) == pytest.approx(expected, rel=1e-6)


def test_real_components_get_labels_and_random_sets_do_not(russian_ica):
    labels = [
        {label.name for pole in russian_ica.component(k).poles for label in pole.labels}
        for k in range(300)
    ]
    assert sum(map(bool, labels)) >= 100
    assert {
        "given names or surnames",
        "genitive case",
        "place names",
        "Latin script",
    } <= set().union(*labels)
    random = np.random.default_rng(0)
    sets = [random.choice(10_000, 30, replace=False).tolist() for _ in range(500)]
    assert sum(bool(labeller(russian_ica.model).labels(rows)) for rows in sets) <= 5


def test_a_label_needs_half_the_words_and_shows_its_evidence(english):
    labeller = Labeller(english)
    gerunds = [
        row for row, word in enumerate(english.words) if word.endswith("ing") and len(word) > 5
    ]
    others = [row for row, word in enumerate(english.words) if word[-1] != "g"][::300]
    share = f"{len(gerunds) / 10_000:.0%}"
    assert list(map(str, labeller.labels(gerunds[::30][:20] + others[:10]))) == [
        f"ending in -ing: 20 of 30 words, {share} of the vocabulary"
    ]
    assert labeller.labels(gerunds[::30][:14] + others[:16]) == []


@pytest.mark.parametrize(
    ("word", "feature"),
    [
        ("Paris", "capitalised"),
        ("NATO", "all capitals"),
        ("1990s", "with digits"),
        ("a\xa0b", "with odd spaces"),
        ("да\\xd0", "broken bytes"),
        ("...", "punctuation"),
        ("дом_NOUN", "tagged NOUN"),
        ("##ing", "word continuations"),
        ("שלום", "Hebrew script"),
    ],
)
def test_spelling(word, feature):
    assert feature in [name for _, name in spelling(word, marks_starts=False)]


def test_grammar_is_for_russian_word_forms_only():
    assert ("case", "instrumental case") in set(grammar.grammar("столами"))
    assert {kind for kind, _ in grammar.grammar("стол_NOUN")} == {"gender"}
    ukrainian = "також року було який після років може його вона коли лише дуже щодо".split()  # noqa: SIM905
    assert not grammar.is_russian(ukrainian)


def test_frequency_is_no_label_when_the_order_is_unknown(english):
    unranked = rotcore.Embedding(english.words, english.vectors, by_frequency=False)
    rows = list(range(9000, 9900, 30))
    assert [label.name for label in Labeller(english).labels(rows)] == ["rare words"]
    assert Labeller(unranked).labels(rows) == []


def test_a_titles_words_have_its_labels(russian_ica):
    checked = 0
    for k in range(300):
        labels, _, words = russian_ica.component(k).title.rpartition(": ")
        for word in words.split(", ") if labels else ():
            features = {name for _, name in [*grammar.grammar(word), *spelling(word, False)]}
            assert {*labels.split(", ")} - {"rare words", "very frequent words"} <= features
            checked += 1
    assert checked > 300

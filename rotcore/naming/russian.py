"""The grammar of Russian words, from pymorphy3's most likely analysis."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from rotcore.naming.lexicon import Analysis, normal

GRAMMEMES = {
    "name": {
        "Name": "given names",
        "Surn": "surnames",
        "Patr": "patronymics",
        "Geox": "place names",
        "Orgn": "organisations",
    },
    "part of speech": {
        "NOUN": "nouns",
        "ADJF": "adjectives",
        "ADJS": "short adjectives",
        "VERB": "finite verbs",
        "INFN": "infinitives",
        "PRTF": "participles",
        "PRTS": "short participles",
        "GRND": "gerunds",
        "NUMR": "numerals",
        "ADVB": "adverbs",
        "NPRO": "pronouns",
        "PREP": "prepositions",
        "CONJ": "conjunctions",
        "PRCL": "particles",
    },
    "inflection": {"COMP": "comparatives", "Supr": "superlatives"},
    "case": {
        "nomn": "nominative case",
        "gent": "genitive case",
        "datv": "dative case",
        "accs": "accusative case",
        "ablt": "instrumental case",
        "loct": "prepositional case",
    },
    "tense": {"past": "past tense", "pres": "present tense", "futr": "future tense"},
    "number": {"sing": "singular", "plur": "plural"},
    "gender": {"masc": "masculine", "femn": "feminine", "neut": "neuter"},
}
PEOPLE = "given names or surnames"
SPOKEN_NAMES = {("name", PEOPLE), ("name", "place names")}
"""A word with one of these features is romanised if the lexicon has no English name for it."""
VERBS = {"VERB", "INFN", "PRTF", "PRTS", "GRND"}
LATIN = dict(
    zip(
        "абвгдежзийклмнопрстуфхцчшщыэюяъь",
        [*"a b v g d e zh z i y k l m n o p r s t u f kh ts ch sh shch y e yu ya".split(), "", ""],  # noqa: SIM905
        strict=True,
    )
)
CYRILLIC = re.compile("[а-я]+(-[а-я]+)*")
SAMPLE_WORDS = 1000
"""So many words are enough to tell whether a vocabulary is Russian."""
SHORTEST_SAMPLED = 4
"""A shorter word is too likely to be in the dictionary by chance."""
KNOWN_SHARE = 0.6
"""Ukrainian and Bulgarian share the letters, but fewer of their words are in the dictionary."""


@cache
def _analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


def is_russian(words: Sequence[str]) -> bool:
    """Return whether most of the Cyrillic words among these are in the Russian dictionary."""
    long_enough = (text for text in words if len(text) >= SHORTEST_SAMPLED)
    sample = list(filter(CYRILLIC.fullmatch, long_enough))[:SAMPLE_WORDS]
    return bool(sample) and sum(map(_analyzer().word_is_known, sample)) >= KNOWN_SHARE * len(sample)


@lru_cache(maxsize=50_000)
def analyse(word: str) -> Analysis | None:
    """Return the lemma and grammar of the likeliest reading, or None if it is not Cyrillic."""
    if not CYRILLIC.fullmatch(word):
        return None
    parse = _analyzer().parse(word)[0]
    return Analysis(normal(parse.normal_form), _features(parse.tag.grammemes))


@cache
def _features(grammemes: frozenset[str]) -> frozenset[tuple[str, str]]:
    """Return the features that pymorphy3's grammemes stand for."""
    features = {
        (kind, names[grammeme])
        for kind, names in GRAMMEMES.items()
        for grammeme in names.keys() & grammemes
    }
    if grammemes & {"Name", "Surn", "Patr"}:  # a pole of people usually mixes these three
        features.add(("name", PEOPLE))
    if grammemes & VERBS:
        features.add(("part of speech", "verbs"))
    return frozenset(features)


def romanised(name: str) -> str:
    return "".join(LATIN.get(letter, letter) for letter in name).title()

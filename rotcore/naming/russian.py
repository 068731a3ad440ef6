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
VERBS = {"VERB", "INFN", "PRTF", "PRTS", "GRND"}
LATIN = dict(
    zip(
        "абвгдежзийклмнопрстуфхцчшщыэюяъь",
        [*"a b v g d e zh z i y k l m n o p r s t u f kh ts ch sh shch y e yu ya".split(), "", ""],  # noqa: SIM905
        strict=True,
    )
)
CYRILLIC = re.compile("[а-я]+(-[а-я]+)*")


@cache
def _analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


def is_russian(words: Sequence[str]) -> bool:
    """Ukrainian and Bulgarian share the letters, but few of their words are in the dictionary."""
    sample = [text for text in words if len(text) > 3 and CYRILLIC.fullmatch(text)][:1000]
    return bool(sample) and sum(map(_analyzer().word_is_known, sample)) >= 0.6 * len(sample)


@lru_cache(maxsize=50_000)
def analyse(word: str) -> Analysis | None:
    if not CYRILLIC.fullmatch(word):
        return None
    parse = _analyzer().parse(word)[0]
    return Analysis(normal(parse.normal_form), _features(parse.tag.grammemes))


@cache
def _features(grammemes: frozenset[str]) -> frozenset[tuple[str, str]]:
    features = {
        (kind, names[grammeme])
        for kind, names in GRAMMEMES.items()
        for grammeme in names.keys() & grammemes
    }
    if grammemes & {"Name", "Surn", "Patr"}:  # a pole of people usually mixes them
        features.add(("name", PEOPLE))
    if grammemes & VERBS:
        features.add(("part of speech", "verbs"))
    return frozenset(features)


def romanised(name: str) -> str:
    return "".join(LATIN.get(letter, letter) for letter in name).title()

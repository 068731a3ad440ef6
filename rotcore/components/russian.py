"""The grammar of Russian words, from pymorphy3's most likely analysis."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from rotcore.components.features import Feature, bare, split_tag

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
        "COMP": "comparatives",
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
OF_LEMMAS = ("name", "gender")
"""A tagged word is a lemma, whose case, number and tense are only a convention."""
CYRILLIC = re.compile("[а-яё]+(-[а-яё]+)*")


@cache
def _analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


def is_russian(words: Sequence[str]) -> bool:
    """Ukrainian and Bulgarian share the letters, but few of their words are in the dictionary."""
    texts = [bare(word).lower() for word in words if not word.startswith("##")]
    sample = [text for text in texts if len(text) > 3 and CYRILLIC.fullmatch(text)][:1000]
    return bool(sample) and sum(map(_analyzer().word_is_known, sample)) >= 0.6 * len(sample)


@lru_cache(maxsize=50_000)
def _tag(text: str) -> Any:
    return _analyzer().tag(text)[0]


def grammar(word: str) -> Iterator[Feature]:
    text = bare(word).lower()
    if word.startswith("##") or not CYRILLIC.fullmatch(text):
        return
    grammemes = _tag(text).grammemes
    for kind in OF_LEMMAS if split_tag(word)[1] else GRAMMEMES:
        for grammeme in GRAMMEMES[kind].keys() & grammemes:
            yield kind, GRAMMEMES[kind][grammeme]
    if grammemes & {"Name", "Surn", "Patr"}:  # a pole of people usually mixes them
        yield "name", PEOPLE

"""Which texts are not in English, for an encoder that knows nothing else."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from rotcore.base.arrays import spread_evenly
from rotcore.naming import english
from rotcore.naming.concepts import concepts
from rotcore.naming.lexicon import normal
from rotcore.naming.spelling import SCRIPTS

SAMPLE_TEXTS = 300
"""So many texts, evenly spread, are enough to estimate the share that is not in English."""
SAMPLE_WORDS = 60
"""So many different words are enough to tell a text's language."""
SAMPLE_CHARACTERS = 1000
"""They are taken from so many first characters, to bound the cost of a long text."""
MOSTLY_ENGLISH = 3 / 4
"""If more than this share of its words are English, a text is English with some borrowed words."""
HARDLY_ENGLISH = 1 / 4
"""With less than this share of English words, a text is foreign even if no list fits it."""
FEWEST_WORDS = 5
"""A shorter text that no list fits may be only a name or a code."""


@cache
def small_words() -> dict[str, frozenset[str]]:
    """Return the commonest words of each language that has a list, by the language's name."""
    return {
        concept.name.removesuffix(" words"): frozenset(map(normal, concept.words("en")))
        for concept in concepts()
        if concept.name.endswith(" words") and concept.is_literal
    }


def _language(text: str) -> str | None:
    """Return the text's language or script, or None if it is English or only codes and names."""
    words = list(dict.fromkeys(re.findall(r"[^\W\d_]+", normal(text[:SAMPLE_CHARACTERS]))))[
        :SAMPLE_WORDS
    ]
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for word in words for letter in word)
    in_english = sum(
        word in small_words()["English"] or bool(english.analyse(word)) for word in words
    )
    counts = {name: sum(word in listed for word in words) for name, listed in small_words().items()}
    best = max(counts, key=counts.__getitem__)
    if scripts and (script := scripts.most_common(1)[0][0]) != "LATIN":
        if counts[best] > counts["English"]:
            return best
        return f"{SCRIPTS.get(script, script.title())} script"
    foreign = sum(word in small_words()[best] and not english.analyse(word) for word in words)
    if in_english > MOSTLY_ENGLISH * len(words):
        return None
    # If most of the words could be English, another language must lead by one word more.
    margin = 1 if 2 * in_english > len(words) else 0
    if counts[best] > counts["English"] + margin and foreign:
        return best
    if len(words) >= FEWEST_WORDS and in_english < HARDLY_ENGLISH * len(words):
        return "another language"
    return None


def not_english(texts: Sequence[str]) -> tuple[float, str]:
    """Return the share of the texts that are not in English, and what most of those seem to be."""
    sample = [texts[row] for row in spread_evenly(len(texts), SAMPLE_TEXTS)]
    found = Counter(filter(None, map(_language, sample)))
    return found.total() / len(sample), max(found, key=found.__getitem__, default="")

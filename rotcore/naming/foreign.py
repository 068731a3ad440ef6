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

SAMPLE_TEXTS, SAMPLE_WORDS = 300, 60


@cache
def small_words() -> dict[str, frozenset[str]]:
    """The commonest words of each language that has a list, by its name."""
    return {
        concept.name.removesuffix(" words"): frozenset(map(normal, concept.words("en")))
        for concept in concepts()
        if concept.name.endswith(" words") and concept.is_literal
    }


def _language(text: str) -> str | None:
    """None for English, and for what is no language, such as codes and names."""
    words = list(dict.fromkeys(re.findall(r"[^\W\d_]+", normal(text[:1000]))))[:SAMPLE_WORDS]
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for word in words for letter in word)
    in_english = sum(
        word in small_words()["English"] or bool(english.analyse(word)) for word in words
    )
    counts = {name: sum(word in listed for word in words) for name, listed in small_words().items()}
    best = max(counts, key=counts.__getitem__)
    if scripts and (script := scripts.most_common(1)[0][0]) != "LATIN":
        return (
            best
            if counts[best] > counts["English"]
            else f"{SCRIPTS.get(script, script.title())} script"
        )
    foreign = sum(word in small_words()[best] and not english.analyse(word) for word in words)
    if 4 * in_english > 3 * len(words):
        return None
    if counts[best] > counts["English"] + (2 * in_english > len(words)) and foreign:
        return best
    return "another language" if len(words) >= 5 and 4 * in_english < len(words) else None


def not_english(texts: Sequence[str]) -> tuple[float, str]:
    """Their share, and what most of them seem to be in."""
    sample = [texts[row] for row in spread_evenly(len(texts), SAMPLE_TEXTS)]
    found = Counter(filter(None, map(_language, sample)))
    return found.total() / len(sample), max(found, key=found.__getitem__, default="")

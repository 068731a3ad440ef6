"""The words and phrases that set some texts apart from the rest."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rotcore.base.arrays import spread_evenly
from rotcore.formats.plain import UNSPACED
from rotcore.models.embedding import Embedding, once_per_model
from rotcore.naming import english
from rotcore.naming.foreign import small_words

WORD = re.compile(
    rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w|[\u0300-\u036f\u0900-\u0dff]|(?<=\w)['’](?=\w))+"
)
CLAUSE = re.compile(r"[.,;:!?()\[\]\"“”\n。、，！？]")
READ_CHARACTERS = 2000
"""Of each text: about as far as an encoder reads."""
COUNTED_TEXTS, COUNTED_CHARACTERS = 5000, 1_500_000
LONGEST_PHRASE = 4
FEWEST_TEXTS = 3
LEAST_SURPRISE = 15
"""Of the log-likelihood ratio G², which chance exceeds about once in 10,000."""
PHRASE_BONUS = 1.5
STEM = 5
EVERYWHERE = 0.9
FILLERS = """
am is are was were be been being do does did doing done have has had having get gets got getting
how why when where there here then so such just also too very really please thanks thank hi hello
need needs want wants like know tell let help able im ive dont cant didnt doesnt isnt wont much many
more most other one s t not yet still even now going go said says
"""
VAGUE = frozenset(
    [
        "make",
        "take",
        "give",
        "use",
        "see",
        "show",
        "think",
        "say",
        "try",
        "put",
        "come",
        "keep",
        "find",
        "look",
        "seem",
        "happen",
        "ask",
        "mean",
        "thing",
        "way",
        "else",
        "rather",
        "already",
        "once",
        "often",
        "possible",
        "right",
        "sure",
        "good",
        "time",
        "lot",
    ]
)
"""They say something only within a phrase."""
PARTICLES = {"up", "out", "back", "off", "down"}


def _stop_words(sample: Sequence[list[str]]) -> frozenset[str]:
    """English ones, those of the texts' own language, and any that nearly every text has."""
    counts = Counter(word for words in sample for word in words)
    own = max(small_words().values(), key=lambda listed: sum(counts[word] for word in listed))
    spread = Counter(word for words in sample for word in set(words))
    everywhere = {
        word for word, count in spread.items() if count > max(EVERYWHERE * len(sample), 10)
    }
    closed = " ".join(english.CLOSED_CLASSES.values())
    return own | everywhere | small_words()["English"] | {*closed.split(), *FILLERS.split()}


def words_in(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("’", "'"))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    found = english.analyse(word) if word.isascii() else None
    return found.lemma if found else word[:STEM]


def _joined(words: Sequence[str]) -> str:
    return ("" if all(map(UNSPACED.fullmatch, words)) else " ").join(words)


class Terms:
    """How common each word and phrase is in a model's texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        sample = [texts[row][:READ_CHARACTERS] for row in spread_evenly(len(texts), COUNTED_TEXTS)]
        sample = sample[:: math.ceil(sum(map(len, sample)) / COUNTED_CHARACTERS)]
        self.stop_words = _stop_words(list(map(words_in, sample[::5])))
        self._counted = len(sample)
        self._counts = Counter(term for text in sample for term in set(self._terms(text)))

    def is_filler(self, word: str) -> bool:
        is_short = len(word) < 2 and not UNSPACED.match(word)
        return is_short or word in self.stop_words or "'" in word or word.isdigit()

    def _terms(self, text: str) -> Iterator[str]:
        for clause in CLAUSE.split(text[:READ_CHARACTERS]):
            words = words_in(clause)
            is_full = [not self.is_filler(word) for word in words]
            for start, word in enumerate(words):
                if not (is_full[start] or word == "not"):
                    continue
                for end in range(start, min(start + LONGEST_PHRASE, len(words))):
                    is_phrasal = end > start and words[end] in PARTICLES and is_full[end - 1]
                    is_alone = end == start and (UNSPACED.match(word) or stem(word) in VAGUE)
                    if (is_full[end] or is_phrasal) and not is_alone:
                        yield _joined(words[start : end + 1])

    def keywords(self, rows: Sequence[int], count: int) -> list[str]:
        """The most telling first, and none that only repeats an earlier one."""
        texts = dict.fromkeys(self._texts[row] for row in rows)  # a copy is no further evidence
        inside = Counter(term for text in texts for term in set(self._terms(text)))
        scores = {}
        for term, hits in inside.items():
            if hits >= FEWEST_TEXTS:
                overall = max(self._counts[term] / self._counted, hits / len(self._texts))
                if (surprise := _surprise(hits, len(texts), overall)) >= LEAST_SURPRISE:
                    scores[term] = surprise * (PHRASE_BONUS if " " in term else 1)
        chosen: list[str] = []
        said: set[str] = set()
        for term in sorted(scores, key=lambda term: (-scores[term], -len(term), term)):
            stems = {stem(word) for word in words_in(term) if not self.is_filler(word)}
            if len(stems & said) < len(stems) / 2 and len(chosen) < count:
                phrase = _in_full(term, scores, inside)
                repeats = any(f" {earlier} " in f" {phrase} " for earlier in chosen)
                chosen.append(term if repeats else phrase)
                said |= set(map(stem, words_in(chosen[-1])))
        return list(dict.fromkeys(chosen))


def _in_full(term: str, scores: dict[str, float], inside: Counter[str]) -> str:
    """What mostly comes as part of one longer phrase is better shown by that."""
    least = (0.7 if " " in term else 0.4) * inside[term]
    longer = [
        other
        for other in scores
        if other != term and f" {term} " in f" {other} " and inside[other] >= least
    ]
    best = max(longer, key=lambda other: (scores[other], other), default=None)
    return _in_full(best, scores, inside) if best else term


def _surprise(hits: int, texts: int, overall: float) -> float:
    share = hits / texts
    if share <= overall:
        return 0
    misses = (texts - hits) * math.log((1 - share) / (1 - overall)) if hits < texts else 0
    return 2 * (hits * math.log(share / overall) + misses)


def pattern(phrases: Sequence[str]) -> re.Pattern[str]:
    """Finds any of them in a text, whatever the case and the endings of their words."""

    def of_word(word: str) -> str:
        if UNSPACED.match(word):
            return re.escape(word)
        root = stem(word) if len(word) > 3 else word
        root = root[:-1] if len(root) > 4 and root[-1] in "ey" else root
        forms = rf"{re.escape(root)}\w{{0,4}}|" if len(root) > 3 else rf"{re.escape(word)}s|"
        return rf"(?<!\w)(?:{forms}{re.escape(word)})(?!\w)"

    found = (r"\W*".join(map(of_word, words)) for words in map(words_in, phrases) if words)
    return re.compile("|".join(sorted(found, key=len, reverse=True)) or "(?!)", re.IGNORECASE)


terms_of = once_per_model(lambda model: Terms(model.words))


def rows_with(model: Embedding, query: str) -> list[int]:
    """The texts that have every word of the query that says something, in any form."""
    words = words_in(query)[:12]
    telling = [word for word in words if not terms_of(model).is_filler(word)] or words
    rows = list(range(len(model))) if words else []
    for word in telling:
        has = pattern([word]).search
        rows = [row for row in rows if has(model.words[row])]
    return rows

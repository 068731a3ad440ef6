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
"""Only so much of each text counts, which is about as far as an encoder reads."""
COUNTED_TEXTS = 5000
"""How common a term is overall is estimated from at most so many texts, to bound the cost."""
COUNTED_CHARACTERS = 1_500_000
"""If the texts are long, that sample is thinned to about so many characters."""
LONGEST_PHRASE = 4
"""A keyword has at most so many words, so that several fit in a title."""
FEWEST_TEXTS = 3
"""A keyword must be in so many different texts, or it may be a coincidence."""
LEAST_SURPRISE = 15
"""A keyword needs this log-likelihood ratio G², which chance exceeds about once in 10,000."""
PHRASE_BONUS = 1.5
"""A phrase says more than a single word, so its score is multiplied by this."""
STEM = 5
"""A word with no known lemma is cut to so many letters, so that its forms count as one."""
EVERYWHERE = 0.9
"""A word that is in more than this share of the texts tells none of them apart."""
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
"""These words say something only within a phrase."""
PARTICLES = {"up", "out", "back", "off", "down"}
FEWEST_EVERYWHERE = 10
"""Such a word must also be in more than so many texts, since a few can share one by chance."""
STOP_WORD_STRIDE = 5
"""Stop words are common, so every fifth text of the sample is enough to find them."""
PHRASE_IN_PHRASE = 0.7
"""A phrase gives way to a longer one that is in this share of the texts that have it."""
WORD_IN_PHRASE = 0.4
"""A single word gives way sooner, since it says less by itself."""
SHORTEST_ROOT = 4
"""A shorter root begins too many other words, so a search allows it no ending but "s"."""
LONGEST_ENDING = 4
"""A search finds a root with up to so many more letters, which covers the usual endings."""
MOST_QUERY_WORDS = 12
"""Only so many of a query's words are searched for, since each takes a pass over the texts."""


def _stop_words(sample: Sequence[list[str]]) -> frozenset[str]:
    """Return the small words of English and of the texts' language, and any in nearly all texts."""
    counts = Counter(word for words in sample for word in words)
    own = max(small_words().values(), key=lambda listed: sum(counts[word] for word in listed))
    spread = Counter(word for words in sample for word in set(words))
    everywhere = {
        word
        for word, count in spread.items()
        if count > max(EVERYWHERE * len(sample), FEWEST_EVERYWHERE)
    }
    closed = " ".join(english.CLOSED_CLASSES.values())
    return own | everywhere | small_words()["English"] | {*closed.split(), *FILLERS.split()}


def words_in(text: str) -> list[str]:
    """Return the text's words in lower case. In a script without spaces, each character is one."""
    return WORD.findall(text.lower().replace("’", "'"))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Return the word's English lemma or, if it has none, its first few letters."""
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
        self.stop_words = _stop_words(list(map(words_in, sample[::STOP_WORD_STRIDE])))
        self._counted = len(sample)
        self._counts = Counter(term for text in sample for term in set(self._terms(text)))

    def is_filler(self, word: str) -> bool:
        """Return whether the word says too little to be a keyword by itself."""
        is_short = len(word) < 2 and not UNSPACED.match(word)
        return is_short or word in self.stop_words or "'" in word or word.isdigit()

    def _terms(self, text: str) -> Iterator[str]:
        """Yield each word and phrase of the text that could be a keyword."""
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
        """Return up to `count` terms that set these rows apart, the most telling first.

        A term that mostly repeats an earlier one is left out.
        """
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
    """Return the longer phrase in which the term often comes, or else the term itself."""
    least = (PHRASE_IN_PHRASE if " " in term else WORD_IN_PHRASE) * inside[term]
    longer = [
        other
        for other in scores
        if other != term and f" {term} " in f" {other} " and inside[other] >= least
    ]
    best = max(longer, key=lambda other: (scores[other], other), default=None)
    return _in_full(best, scores, inside) if best else term


def _surprise(hits: int, texts: int, overall: float) -> float:
    """Return G² for a term in `hits` of the `texts`, or 0 if that is not above its usual share."""
    share = hits / texts
    if share <= overall:
        return 0
    misses = (texts - hits) * math.log((1 - share) / (1 - overall)) if hits < texts else 0
    return 2 * (hits * math.log(share / overall) + misses)


def pattern(phrases: Sequence[str]) -> re.Pattern[str]:
    """Return a pattern that finds any of the phrases, whatever their case and their endings."""

    def of_word(word: str) -> str:
        if UNSPACED.match(word):
            return re.escape(word)
        root = stem(word) if len(word) >= SHORTEST_ROOT else word
        if len(root) > SHORTEST_ROOT and root[-1] in "ey":
            root = root[:-1]  # an ending may replace it, as in "charging" and "replies"
        if len(root) >= SHORTEST_ROOT:
            forms = rf"{re.escape(root)}\w{{0,{LONGEST_ENDING}}}|"
        else:
            forms = rf"{re.escape(word)}s|"
        return rf"(?<!\w)(?:{forms}{re.escape(word)})(?!\w)"

    found = (r"\W*".join(map(of_word, words)) for words in map(words_in, phrases) if words)
    return re.compile("|".join(sorted(found, key=len, reverse=True)) or "(?!)", re.IGNORECASE)


terms_of = once_per_model(lambda model: Terms(model.words))


def rows_with(model: Embedding, query: str) -> list[int]:
    """Return the rows whose texts have every word of the query, in any form.

    Fillers are ignored, unless the query has nothing else.
    """
    words = words_in(query)[:MOST_QUERY_WORDS]
    telling = [word for word in words if not terms_of(model).is_filler(word)] or words
    rows = list(range(len(model))) if words else []
    for word in telling:
        has = pattern([word]).search
        rows = [row for row in rows if has(model.words[row])]
    return rows

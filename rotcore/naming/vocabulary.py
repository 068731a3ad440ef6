"""What is known of each of a model's words: its lemma, its features and its English gloss."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rotcore.base.arrays import spread_evenly
from rotcore.models.embedding import Embedding, once_per_model
from rotcore.naming import english, lexicon, russian
from rotcore.naming.concepts import words_about
from rotcore.naming.lexicon import ENGLISH, RUSSIAN, Analysis, Feature, normal
from rotcore.naming.spelling import (
    RowsByForm,
    bare,
    frequency_band,
    is_continuation,
    spelling,
    split_tag,
)

COUNTED_WORDS = 10_000
"""In a larger vocabulary, a feature's share is estimated from this many, evenly spread."""
OF_WORD_FORMS = ("case", "tense", "number", "inflection")
"""A tagged word is a lemma, for which these are only a convention."""
PAIRED_WORDS = 50_000
SHORTEST_STEM, LONGEST_ENDING = 4, 3


@dataclass(frozen=True)
class Word:
    text: str
    """Without marks or case."""
    lemma: str
    features: frozenset[Feature]
    is_whole: bool
    """Not a short piece from inside a word."""
    is_capitalised: bool
    may_be_name: bool

    @property
    def is_short(self) -> bool:
        """Too short to tell from an abbreviation. Chinese, Japanese and Korean words never are."""
        return len(self.text) < 3 and self.text < "\u3000"


def _text_of(word: str) -> str:
    return normal(bare(word))


class Vocabulary:
    def __init__(self, model: Embedding) -> None:
        self.words, self._by_frequency = model.words, model.by_frequency
        self.counted: list[int] = spread_evenly(len(model), COUNTED_WORDS).tolist()
        sample = [self.words[row] for row in self.counted]
        self._marks_starts = 10 * sum(word.startswith("▁") for word in sample) > len(sample)
        self._is_cased = 50 * sum(bare(word).istitle() for word in sample) > len(sample)
        self.rows_by_text = RowsByForm(model.index, _text_of)
        self.language = lexicon.language_of(self.rows_by_text)
        self.has_russian = russian.is_russian(
            [normal(bare(word)) for word in sample if not word.startswith("##")]
        )
        self._analysed: dict[int, Word] = {}

    def word(self, row: int) -> Word:
        if row not in self._analysed:
            self._analysed[row] = self._analyse(row)
        return self._analysed[row]

    def _analyse(self, row: int) -> Word:
        token = self.words[row]
        written = bare(token)
        text, is_capitalised = normal(written), written[0].isupper()
        is_piece = is_continuation(token, self._marks_starts)
        # A line's first word has no mark either.
        is_whole = not is_piece or (self._marks_starts and len(text) > 5 - 2 * is_capitalised)
        found = self.analysis(text) if is_whole else Analysis(text)
        features = {*spelling(token, self._marks_starts), *found.grammar}
        if split_tag(token)[1]:
            features = {feature for feature in features if feature[0] not in OF_WORD_FORMS}
        if self._by_frequency:
            features.update(frequency_band(row, len(self.words)))
        may_be_name = is_capitalised or not self._is_cased
        return Word(text, found.lemma, frozenset(features), is_whole, is_capitalised, may_be_name)

    def analysis(self, text: str) -> Analysis:
        if self.has_russian and (found := russian.analyse(text)):
            return found
        if self.language == ENGLISH:
            return english.analyse(text) or Analysis(text)
        return Analysis(self._listed_form(text))

    def _listed_form(self, text: str) -> str:
        """With no grammar of the language: the listed word that is this one less a short ending."""
        listed = lexicon.entries(self.language)
        ends = range(len(text), max(len(text) - LONGEST_ENDING, SHORTEST_STEM + 1), -1)
        return next((text[:end] for end in ends if text[:end] in listed), text)

    @cached_property
    def shares(self) -> dict[Feature, float]:
        counts = Counter(feature for row in self.counted for feature in self.word(row).features)
        return {feature: count / len(self.counted) for feature, count in counts.items()}

    @cached_property
    def features_of_kind(self) -> Counter[str]:
        return Counter(kind for kind, _ in self.shares)

    @cached_property
    def rows_by_lemma(self) -> dict[str, list[int]]:
        """Among the counted words."""
        rows: dict[str, list[int]] = {}
        for row in self.counted:
            rows.setdefault(self.word(row).lemma, []).append(row)
        return rows

    @cached_property
    def lemmas(self) -> dict[str, str]:
        """By spelling, among the first words."""
        texts = dict.fromkeys(map(_text_of, self.words[:PAIRED_WORDS]))
        return {text: self.analysis(text).lemma for text in texts}

    @cached_property
    def forms(self) -> dict[str, list[int]]:
        """The rows of each of those lemmas, without pieces of words."""
        forms: dict[str, list[int]] = {}
        for text, lemma in self.lemmas.items():
            for row in self.rows_by_text[text]:
                if row < PAIRED_WORDS and not is_continuation(self.words[row], self._marks_starts):
                    forms.setdefault(lemma, []).append(row)
        return forms

    @property
    def known_language(self) -> str | None:
        return self.language if self.language != ENGLISH or self.is_known else None

    def rows_of(self, lemma: str) -> set[int]:
        return {*self.rows_by_text[lemma], *self.rows_by_lemma.get(lemma, ())}

    def is_listed(self, row: int) -> bool:
        """Whether it is a word of the language, and not a fragment or a code."""
        word = self.word(row)
        has_grammar = any(kind == "part of speech" for kind, _ in word.features)
        return word.is_whole and len(word.lemma) > 2 and (has_grammar or bool(self.gloss(row)))

    @property
    def is_token_table(self) -> bool:
        return self.features_of_kind["piece"] > 0

    @property
    def is_known(self) -> bool:
        """Whether the language was found, and not just assumed."""
        sample = self.counted[::10]
        return 10 * sum(map(self.is_listed, sample)) > len(sample)

    @property
    def foreign(self) -> str | None:
        """The language whose words are glossed."""
        if self.language != ENGLISH:
            return self.language
        return RUSSIAN if self.has_russian else None

    def _has_sure_lemma(self, word: Word) -> bool:
        return self.foreign == RUSSIAN or word.lemma == word.text

    def rows_meaning(self, english_word: str) -> list[int]:
        """Those that are glossed so."""
        if not (language := self.foreign):
            return []
        lemmas = (
            lemma
            for lemma in lexicon.entries(language)
            if any(
                f" {each.lower()}".endswith(f" {english_word}")
                for each in lexicon.glosses(language, lemma)
            )
        )
        return sorted(set().union(*map(self.rows_of, lemmas)))

    def glosses(self, row: int) -> list[str]:
        if not self.foreign or not (word := self.word(row)).is_whole or word.is_short:
            return []
        forms = word.lemma, word.lemma.removesuffix("ся")  # a Russian passive
        return next(filter(None, (lexicon.glosses(self.foreign, form) for form in forms)), [])

    def gloss(self, row: int, topic: str | None = None) -> str:
        """In English, in the sense that suits a pole's name; empty if there is none."""
        if not self.foreign:
            return ""
        word, senses = self.word(row), self.glosses(row)
        if not word.features.isdisjoint(russian.SPOKEN_NAMES) and len(word.text) > 3:
            return next(
                (each for each in senses if each[0].isupper()), russian.romanised(word.lemma)
            )
        fitting = (each for words in words_about(topic) for each in senses if each.lower() in words)
        gloss = next(fitting, senses[0] if senses and self._has_sure_lemma(word) else "")
        return "" if gloss.lower() == word.text else gloss


vocabulary_of = once_per_model(Vocabulary)
"""Analysing a model's words takes a second."""

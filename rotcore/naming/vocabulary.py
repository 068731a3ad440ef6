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
"""A tagged word is a lemma, and so gets no features of these kinds, which belong to its forms."""
PAIRED_WORDS = 50_000
"""Translations between two models are sought among so many first words, to bound the cost."""
SHORTEST_STEM = 6
"""With no grammar of a language, a shorter listed word is too likely to begin an unrelated one."""
LONGEST_ENDING = 2
"""In such a language, a word may lose so many last letters to match a listed one."""
MARKED_ONE_IN = 10
"""If more than one word in so many begins with ▁, that is how the vocabulary marks word starts."""
CAPITALISED_ONE_IN = 50
"""If more than one word in so many is capitalised, the vocabulary keeps case."""
LISTED_ONE_IN = 10
"""If more than one word in so many is in the lexicon, the language was found and not assumed."""
LANGUAGE_STRIDE = 10
"""Every tenth of the counted words is enough to tell that."""
LONGEST_PIECE = 5
"""A longer token without ▁ is taken for a whole word, since a line's first word has no mark."""
LONGEST_CAPITALISED_PIECE = 3
"""A capital is itself a sign that a word begins, so such a token need not be as long."""
SHORTEST_WORD = 3
"""A shorter word cannot be told from an abbreviation."""
SHORTEST_NAME = 4
"""A shorter word that is read as a Russian name is too doubtful to romanise."""


@dataclass(frozen=True)
class Word:
    text: str
    """Its spelling, without a tokenizer's marks, a tag or case."""
    lemma: str
    features: frozenset[Feature]
    is_whole: bool
    """Whether it is a word, and not a short piece from inside one."""
    is_capitalised: bool
    may_be_name: bool

    @property
    def is_short(self) -> bool:
        """Whether it could be an abbreviation. Chinese, Japanese and Korean words never are."""
        return len(self.text) < SHORTEST_WORD and self.text < "\u3000"


def _text_of(word: str) -> str:
    return normal(bare(word))


class Vocabulary:
    def __init__(self, model: Embedding) -> None:
        self.words, self._by_frequency = model.words, model.by_frequency
        self.counted: list[int] = spread_evenly(len(model), COUNTED_WORDS).tolist()
        sample = [self.words[row] for row in self.counted]
        marked = sum(word.startswith("▁") for word in sample)
        capitalised = sum(bare(word).istitle() for word in sample)
        self._marks_starts = MARKED_ONE_IN * marked > len(sample)
        self._is_cased = CAPITALISED_ONE_IN * capitalised > len(sample)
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
        longest_piece = LONGEST_CAPITALISED_PIECE if is_capitalised else LONGEST_PIECE
        is_whole = not is_piece or (self._marks_starts and len(text) > longest_piece)
        found = self.analysis(text) if is_whole else Analysis(text)
        features = {*spelling(token, self._marks_starts), *found.grammar}
        if split_tag(token)[1]:
            features = {feature for feature in features if feature[0] not in OF_WORD_FORMS}
        if self._by_frequency:
            features.update(frequency_band(row, len(self.words)))
        may_be_name = is_capitalised or not self._is_cased
        return Word(text, found.lemma, frozenset(features), is_whole, is_capitalised, may_be_name)

    def analysis(self, text: str) -> Analysis:
        """Return the lemma and grammar of a word. An unknown word is its own lemma."""
        if self.has_russian and (found := russian.analyse(text)):
            return found
        if self.language == ENGLISH:
            return english.analyse(text) or Analysis(text)
        return Analysis(self._listed_form(text))

    def _listed_form(self, text: str) -> str:
        """Return the listed word that is this one less a short ending, or else the word itself.

        This stands in for a lemmatiser in the languages that have none.
        """
        listed = lexicon.entries(self.language)
        ends = range(len(text), max(len(text) - LONGEST_ENDING - 1, SHORTEST_STEM - 1), -1)
        return next((text[:end] for end in ends if text[:end] in listed), text)

    @cached_property
    def shares(self) -> dict[Feature, float]:
        """The share of the vocabulary that has each feature."""
        counts = Counter(feature for row in self.counted for feature in self.word(row).features)
        return {feature: count / len(self.counted) for feature, count in counts.items()}

    @cached_property
    def features_of_kind(self) -> Counter[str]:
        """How many different features of each kind the vocabulary has."""
        return Counter(kind for kind, _ in self.shares)

    @cached_property
    def rows_by_lemma(self) -> dict[str, list[int]]:
        """The rows of each lemma, among the counted words."""
        rows: dict[str, list[int]] = {}
        for row in self.counted:
            rows.setdefault(self.word(row).lemma, []).append(row)
        return rows

    @cached_property
    def lemmas(self) -> dict[str, str]:
        """The lemma of each spelling, among the first `PAIRED_WORDS`."""
        texts = dict.fromkeys(map(_text_of, self.words[:PAIRED_WORDS]))
        return {text: self.analysis(text).lemma for text in texts}

    @cached_property
    def forms(self) -> dict[str, list[int]]:
        """The rows of each lemma among the first `PAIRED_WORDS`, without pieces of words."""
        forms: dict[str, list[int]] = {}
        for text, lemma in self.lemmas.items():
            for row in self.rows_by_text[text]:
                if row < PAIRED_WORDS and not is_continuation(self.words[row], self._marks_starts):
                    forms.setdefault(lemma, []).append(row)
        return forms

    @property
    def known_language(self) -> str | None:
        """The language's code, or None if English was only assumed."""
        return self.language if self.language != ENGLISH or self.is_known else None

    def rows_of(self, lemma: str) -> set[int]:
        """Return the rows spelled as this lemma, and the counted ones that are its forms."""
        return {*self.rows_by_text[lemma], *self.rows_by_lemma.get(lemma, ())}

    def is_listed(self, row: int) -> bool:
        """Return whether the row is a word of the language, and not a fragment or a code."""
        word = self.word(row)
        has_grammar = any(kind == "part of speech" for kind, _ in word.features)
        return (
            word.is_whole
            and len(word.lemma) >= SHORTEST_WORD
            and (has_grammar or bool(self.gloss(row)))
        )

    @property
    def is_token_table(self) -> bool:
        return self.features_of_kind["piece"] > 0

    @property
    def is_known(self) -> bool:
        """Whether the language was found, and not just assumed."""
        sample = self.counted[::LANGUAGE_STRIDE]
        return LISTED_ONE_IN * sum(map(self.is_listed, sample)) > len(sample)

    @property
    def foreign(self) -> str | None:
        """The language whose words are glossed."""
        if self.language != ENGLISH:
            return self.language
        return RUSSIAN if self.has_russian else None

    def _has_sure_lemma(self, word: Word) -> bool:
        """Return whether the word's lemma was not merely guessed by cutting off an ending."""
        return self.foreign == RUSSIAN or word.lemma == word.text

    def rows_meaning(self, english_word: str) -> list[int]:
        """Return the rows that have a gloss which is this English word, or ends with it."""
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
        """Return the English translations of the row's word, the likeliest first."""
        if not self.foreign or not (word := self.word(row)).is_whole or word.is_short:
            return []
        forms = (
            word.lemma,
            word.lemma.removesuffix("ся"),
        )  # a Russian passive has its active's gloss
        return next(filter(None, (lexicon.glosses(self.foreign, form) for form in forms)), [])

    def gloss(self, row: int, topic: str | None = None) -> str:
        """Return the word in English, in the sense that suits a pole's name, or "" if none."""
        if not self.foreign:
            return ""
        word, senses = self.word(row), self.glosses(row)
        if not word.features.isdisjoint(russian.SPOKEN_NAMES) and len(word.text) >= SHORTEST_NAME:
            return next(
                (each for each in senses if each[0].isupper()), russian.romanised(word.lemma)
            )
        fitting = (each for words in words_about(topic) for each in senses if each.lower() in words)
        gloss = next(fitting, senses[0] if senses and self._has_sure_lemma(word) else "")
        return "" if gloss.lower() == word.text else gloss


vocabulary_of = once_per_model(Vocabulary)
"""It returns a model's vocabulary, which is kept, since analysing the words takes a second."""

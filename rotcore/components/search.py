"""Finding the word that a person means."""

import difflib
import re
from collections.abc import Mapping, Sequence

from rotcore.models.embedding import once_per_model
from rotcore.naming.spelling import RowsByForm, fold

SUGGESTION_WORDS = 100_000
"""Suggestions come from so many first words, since comparing spellings is slow."""
AROUND_A_WORD = " \"'“”„‘’«»[](){}.,;:!?…¿¡。、，\u200b\u200e\u200f\ufeff"
"""What comes along when a word is copied from a sentence."""
QUOTES = " ()\"'“”„‘’«»[]{},;"
BULLET = re.compile(r"^\s*([-–•*]|\d+[.)])\s+(?=\S)")
SUGGESTION_CHARACTERS = 50
"""Only so much of a query is compared, so that a pasted paragraph takes no longer than a word."""
SUGGESTION_LIKENESS = 0.7
"""A word whose difflib ratio with the query is lower is unlikely to be what was meant."""


class Search:
    """An index of a model's words that forgives case, tags and stray punctuation."""

    def __init__(self, words: Sequence[str], index: Mapping[str, int] | None = None) -> None:
        self._words = words
        self._rows = RowsByForm(index or {word: row for row, word in enumerate(words)}, fold)

    def matches(self, query: str) -> list[int]:
        """Return the rows that the query may mean: the nearest in spelling first, then by row."""
        stem, _, tag = query.rpartition("_")
        forms = [query, query.strip(), query.strip().replace(" ", "_")]
        # A tag may be typed in lower case, but "york" in new_york is none unless the model has it.
        tagged = f"{stem}_{tag.upper()}"
        if any(self._words[row].endswith(f"_{tag.upper()}") for row in self._rows[fold(tagged)]):
            forms.append(tagged)
        forms.append(query.strip(AROUND_A_WORD))
        rows = next(filter(None, (self._rows[fold(form)] for form in forms)), [])

        def distance(row: int) -> tuple[bool, ...]:
            word = self._words[row]
            return (
                word not in forms,
                word.casefold() != query.casefold(),
                word not in (f"▁{query}", f"{query}</w>"),
            )

        return sorted(rows, key=distance)

    def suggestions(self, query: str, count: int = 8) -> list[str]:
        """Return up to `count` words that are spelled much like the query."""
        near = difflib.get_close_matches(
            fold(query.strip())[:SUGGESTION_CHARACTERS],
            list(dict.fromkeys(map(fold, self._words[:SUGGESTION_WORDS]))),
            count,
            SUGGESTION_LIKENESS,
        )
        return [self._words[self._rows[form][0]] for form in near]

    def items(self, text: str, splits_spaces: bool = True) -> list[str]:
        """Return the items of a pasted list, including those that the model lacks."""
        items: list[str] = []

        def take(item: str, separators: str) -> None:
            if self.matches(item) or not separators:
                items.append(item.strip())
            else:  # an item that is no word may be several
                for piece in filter(str.strip, item.split(separators[0])):
                    take(piece, separators[1:])

        for line in filter(str.strip, text.splitlines()):
            take(BULLET.sub("", line), "\t;、，, " if splits_spaces else "\t;、，,")
        return [item if fold(item) in self._rows else item.strip(QUOTES) or item for item in items]


search_of = once_per_model(lambda model: Search(model.words, model.index))

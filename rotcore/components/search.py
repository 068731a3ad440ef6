"""Finding the word that a person means."""

import difflib
import re
from collections.abc import Mapping, Sequence

from rotcore.models.embedding import once_per_model
from rotcore.naming.spelling import RowsByForm, fold

SUGGESTION_WORDS = 100_000
AROUND_A_WORD = " \"'“”„‘’«»[](){}.,;:!?…¿¡。、，\u200b\u200e\u200f\ufeff"
"""What comes along when a word is copied from a sentence."""
QUOTES = " ()\"'“”„‘’«»[]{},;"
BULLET = re.compile(r"^\s*([-–•*]|\d+[.)])\s+(?=\S)")


class Search:
    def __init__(self, words: Sequence[str], index: Mapping[str, int] | None = None) -> None:
        self._words = words
        self._rows = RowsByForm(index or {word: row for row, word in enumerate(words)}, fold)

    def matches(self, query: str) -> list[int]:
        """The rows that the query may mean: the nearest in spelling first, then by frequency."""
        stem, _, tag = query.rpartition("_")
        forms = [query, query.strip(), query.strip().replace(" ", "_"), f"{stem}_{tag.upper()}"]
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
        near = difflib.get_close_matches(
            fold(query.strip())[:50],
            list(dict.fromkeys(map(fold, self._words[:SUGGESTION_WORDS]))),
            count,
            0.7,
        )
        return [self._words[self._rows[form][0]] for form in near]

    def items(self, text: str, splits_spaces: bool = True) -> list[str]:
        """Of a pasted list, found or not."""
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

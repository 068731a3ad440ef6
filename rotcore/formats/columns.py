"""Which columns of a table are the words, the vectors and the counts."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "number", "list", "other"]

WORD_NAMES = {"word", "words", "token", "tokens", "term", "key", "lemma", "text", "label", "name"}
COUNT_NAMES = {"count", "counts", "freq", "frequency"}
INDEX_NAMES = {"id", "index", "idx", "rank", "unnamed: 0", "__index_level_0__", "#"}


@dataclass(frozen=True)
class Columns:
    word: int | None
    vector: list[int]
    is_list: bool = False
    count: int | None = None
    notes: tuple[str, ...] = ()


def word_column(names: Sequence[str], variety: Mapping[int, int]) -> int | None:
    """Words are distinct, unlike a column of languages or classes. A heading settles a near tie."""
    varied = [column for column, size in variety.items() if size >= 0.9 * max(variety.values())]
    return min(varied, key=lambda column: names[column] not in WORD_NAMES, default=None)


def choose(
    names: Sequence[str], kinds: Sequence[Kind], whole: Container[int], variety: Mapping[int, int]
) -> Columns | None:
    """`whole` are the columns of whole numbers, and `variety` counts each one's distinct values."""
    names = [name.strip().lower() for name in names]
    numbers = [column for column, kind in enumerate(kinds) if kind == "number"]
    numerals = [column for column in numbers if column in whole and names[column] in WORD_NAMES]
    texts = [column for column, kind in enumerate(kinds) if kind == "text"]
    word = word_column(names, {column: variety[column] for column in texts + numerals})
    count = next((column for column in numbers if names[column] in COUNT_NAMES), None)
    lists = [column for column, kind in enumerate(kinds) if kind == "list"]
    numbers = [column for column in numbers if column not in (word, count)]
    fractions = [column for column in numbers if column not in whole]
    if word is None and (lists or fractions):  # whole numbers beside fractions are names: 1990, 007
        word = next(
            (c for c in numbers if c in whole and (c == numbers[0] or names[c] in INDEX_NAMES)),
            None,
        )
    if lists:
        return Columns(word, lists[:1], True, count)

    vector = [column for column in numbers if column != word and names[column] not in INDEX_NAMES]
    if word is not None and vector and vector[-1] > word:
        vector = [column for column in vector if column > word or column not in whole]  # an index
    # A few columns of whole numbers at either end of many fractions are ids or classes.
    stray = [c for c in vector if len(fractions) >= 8 and not fractions[0] <= c <= fractions[-1]]
    stray = stray if 4 * len(stray) < len(fractions) else []
    notes = [
        f"Left out column {c + 1}, whose whole numbers are no part of the vectors." for c in stray
    ]
    vector = [column for column in vector if column not in stray]
    return Columns(word, vector, False, count, tuple(notes)) if vector else None

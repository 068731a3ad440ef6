"""Which columns of a table are the words, the vectors and the counts."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "number", "list", "other"]

WORD_NAMES = {"word", "words", "token", "tokens", "term", "key", "lemma", "text", "label", "слово"}
COUNT_NAMES = {"count", "counts", "freq", "frequency", "частота"}
INDEX_NAMES = {"id", "index", "idx", "rank", "unnamed: 0", "__index_level_0__", "#", "№"}


@dataclass(frozen=True)
class Columns:
    word: int | None
    vector: list[int]
    is_list: bool
    count: int | None


def choose(names: Sequence[str], kinds: Sequence[Kind], whole: Container[int]) -> Columns | None:
    """`whole` are the columns of whole numbers: before the word, they are an index."""
    names = [name.strip().lower() for name in names]

    def of_kind(*wanted: Kind) -> list[int]:
        return [column for column, kind in enumerate(kinds) if kind in wanted]

    named = [column for column in of_kind("text", "number") if names[column] in WORD_NAMES]
    word = next(iter(named + of_kind("text")), None)
    numbers = [column for column in of_kind("number") if column != word]
    count = next((column for column in numbers if names[column] in COUNT_NAMES), None)
    if lists := of_kind("list"):
        return Columns(word, lists[:1], True, count)
    vector = [column for column in numbers if names[column] not in COUNT_NAMES | INDEX_NAMES]
    if word is not None and vector and vector[-1] > word:
        vector = [column for column in vector if column > word or column not in whole]
    return Columns(word, vector, False, count) if vector else None

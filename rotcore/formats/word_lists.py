"""Lists of words: the names of a matrix's rows, or a ranking by frequency."""

import math
import re
from itertools import islice, pairwise

from rotcore.errors import FormatError
from rotcore.formats import delimited, npy
from rotcore.formats.collect import looks_alphabetical
from rotcore.formats.columns import COUNT_NAMES, INDEX_NAMES, WORD_NAMES, word_column
from rotcore.formats.files import File, Stream
from rotcore.formats.numbers import NUMBER
from rotcore.formats.rows import Options
from rotcore.formats.text import declared_encoding, decode, numbered_lines

GROUPED = re.compile(r"[1-9]\d{0,2}([,. \xa0\u202f]\d{3})+")


class WordList:
    """A word on each line, perhaps with a count, a rank or an id, and perhaps under a header."""

    def __init__(self, file: File, options: Options) -> None:
        self.name = file.name
        self._is_array = npy.holds_words(file)
        rows = (
            [[word] for word in npy.read_words(file, options)]
            if self._is_array
            else _cells(file, options)
        )
        filled = [cells for cells in rows if any(cells)] or [[""]]
        names = [cell.lower() for cell in filled[0]]
        columns = [[cells[i] if cells[i:] else "" for cells in filled] for i in range(len(names))]
        numbers = {
            i: values
            for i, cells in enumerate(columns)
            if len(names) > 1 and (values := _numbers(cells))
        }
        texts = {i: len(set(cells)) for i, cells in enumerate(columns) if i not in numbers}
        word = word_column(names, texts) or 0
        numbers.pop(word, None)

        is_named = names[word] in WORD_NAMES and len(names) > 1
        has_header = is_named or any(math.isnan(values[0]) for values in numbers.values())
        self._may_have_header = not has_header and (
            len(names) > 1 or names[0] in {*WORD_NAMES, "0"}
        )
        self._columns = {
            names[i] if has_header else str(i): values[has_header:] for i, values in numbers.items()
        }
        is_known = self._is_array or declared_encoding(file.head, options.encoding)
        self.words, self.notes = decode(columns[word][has_header:], "utf-8" if is_known else None)
        self._blank_rows = [row for row, cells in enumerate(rows) if not any(cells)]

    def naming(self, rows: int) -> tuple[list[str], list[float]] | None:
        """The word of each of so many rows, and their counts if a column is headed so."""
        words = list(self.words)
        if len(words) + len(self._blank_rows) == rows:  # a blank word, such as Keras's padding
            for row in self._blank_rows:
                words.insert(row, "")
        if len(words) == rows + 1 and self._may_have_header:
            return words[1:], []
        if len(words) != rows:
            return None
        counts = next((values for name, values in self._columns.items() if name in COUNT_NAMES), [])
        if len(self.words) != rows:
            return words, []
        for name, values in self._columns.items():
            is_numbering = sorted(values) in (list(range(rows)), list(range(1, rows + 1)))
            if is_numbering and name != "rank" and _is_rank(name, values):
                order = sorted(range(rows), key=values.__getitem__)
                return [words[i] for i in order], counts and [counts[i] for i in order]
        return words, counts

    def frequencies(self) -> dict[str, float]:
        """Higher for a more frequent word. Without numbers, the list's order is the ranking."""
        by_preference = sorted(
            self._columns.items(),
            key=lambda column: (column[0] not in COUNT_NAMES, _is_rank(*column)),
        )
        name, values = next(iter(by_preference), ("rank", list(map(float, range(len(self.words))))))
        scores = [-value for value in values] if _is_rank(name, values) else values
        pairs = [pair for pair in zip(self.words, scores, strict=True) if not math.isnan(pair[1])]
        pairs.sort(key=lambda pair: -pair[1])
        if looks_alphabetical([word for word, _ in pairs[:200]]):
            raise FormatError(
                f"{self.name} is itself in alphabetical order. A frequency list has the most "
                "frequent word first, or a count beside each word."
            )
        return dict(reversed(pairs))


def _is_rank(name: str, values: list[float]) -> bool:
    """Unlike counts, ranks are distinct, and no larger than the list is long."""
    if name in COUNT_NAMES | INDEX_NAMES:
        return name in INDEX_NAMES
    is_falling = all(a >= b for a, b in pairwise(values))
    is_dense = all(0 <= value <= 2 * len(values) and value.is_integer() for value in values)
    return is_dense and not is_falling and len(set(values)) > 0.9 * len(values)


def _numbers(cells: list[str]) -> list[float] | None:
    """With NaN for a heading or a gap; None if the column is not mostly numbers."""
    are_whole = all(cell.isdecimal() or GROUPED.fullmatch(cell) for cell in cells[1:] if cell)

    def value(cell: str) -> float:
        if are_whole and GROUPED.fullmatch(cell):
            return float(re.sub(r"\D", "", cell))
        return (
            float(cell.replace(",", ".").replace("−", "-")) if NUMBER.fullmatch(cell) else math.nan
        )

    values = list(map(value, cells))
    return values if sum(map(math.isnan, values[1:])) < 0.1 * (len(values) - 1) else None


def _cells(file: File, options: Options) -> list[list[str]]:
    with Stream(file) as stream:
        lines = list(islice(numbered_lines(stream, options.encoding), options.limits.words + 1))
    options.limits.check_size(len(lines), 1)
    filled = [line.strip(" \t") for _, line in lines if line.strip(" \t")]
    for delimiter in "\t;,":
        if len(filled) > 1 and all(delimiter in line for _, line in lines[:100] if line.strip()):
            rows = [cells for _, cells in delimited.split(lines, delimiter)]
            if len(set(map(len, rows))) == 1 or delimiter == "\t":
                return [[cell.strip(" ") for cell in cells] for cells in rows]
    # Numbers before or after the word, with spaces between; the first line may be a header.
    for pattern in (r"(\d+) +([\d.]+) +(.+)", r"(.*\S) +(-?[\d.]+)", r"(\d+) +(.+)"):
        if len(filled) > 1 and all(re.fullmatch(pattern, line) for line in filled[1:]):
            found = (re.fullmatch(pattern, line) or line for line in filled)
            rows = [
                each.split() if isinstance(each, str) else list(each.groups()) for each in found
            ]
            if len(rows[0]) == len(rows[1]):
                return rows
    return [[delimited.unquote(line.strip(" \t"))] for _, line in lines]

"""Lists of words: the names of a matrix's rows, or a ranking by frequency."""

import re
from itertools import islice, pairwise

from rotcore.formats import delimited, npy
from rotcore.formats.columns import COUNT_NAMES, WORD_NAMES
from rotcore.formats.files import File, Stream
from rotcore.formats.rows import Options
from rotcore.formats.text import declared_encoding, decode, numbered_lines

COUNT = re.compile(r"[0-9]+([.,][0-9]+)?(e[-+]?[0-9]+)?", re.IGNORECASE)


class WordList:
    def __init__(self, file: File, options: Options) -> None:
        self.name = file.name
        is_array = npy.holds_words(file)
        rows = (
            [[word] for word in npy.read_words(file, options)]
            if is_array
            else _cells(file, options)
        )
        names = [cell.lower() for cell in rows[0]] if rows and not is_array else []
        numeric = [i for i in range(len(names)) if _is_counts(rows[1:] or rows, i)]
        word_columns = [i for i, name in enumerate(names) if name in WORD_NAMES]
        count_columns = [i for i in numeric if names[i] in COUNT_NAMES]
        self.may_have_header = len(names) > 1 or bool(word_columns)
        self.names_counts = bool(count_columns)

        word = next(iter(word_columns + [i for i in range(len(names)) if i not in numeric]), 0)
        count = next(iter(count_columns + [i for i in reversed(numeric) if i != word]), None)
        tokens = [cells[word] if word < len(cells) else "" for cells in rows]
        is_known = is_array or declared_encoding(file.head, options.encoding)
        self.words, self.notes = decode(tokens, "utf-8" if is_known else None)
        self.counts = [] if count is None else [_count(cells[count]) for cells in rows]

    def naming(self, rows: int) -> list[str] | None:
        """The words, if there is one for each of so many rows."""
        if self.may_have_header and len(self.words) == rows + 1:
            return self.words[1:]
        return self.words if len(self.words) == rows else None

    def frequencies(self) -> dict[str, float]:
        """Higher for a more frequent word. Without counts, the list's order is the ranking."""
        counts = self.counts
        # A column that numbers the lines is a rank, not a count.
        is_rank = all(b - a == 1 for a, b in pairwise(counts[1:]))
        if not counts or (is_rank and len(counts) > 3):
            counts = [-float(row) for row in range(len(self.words))]
        return dict(zip(reversed(self.words), reversed(counts), strict=True))


def _cells(file: File, options: Options) -> list[list[str]]:
    with Stream(file) as stream:
        filled = (row for row in numbered_lines(stream, options.encoding) if row[1].strip(" \t"))
        lines = list(islice(filled, options.limits.words + 1))
    options.limits.check_size(len(lines), 1)
    opening = [line for _, line in lines[:100]]
    for delimiter in "\t;,":
        if opening and all(delimiter in line for line in opening):
            rows = [
                [cell.strip(" ") for cell in cells]
                for _, cells in delimited.split(lines, delimiter)
            ]
            if len(set(map(len, rows))) == 1 or delimiter == "\t":
                return rows
    words = [line.strip(" \t") for _, line in lines]
    for pattern in (r"(.*\S) +([0-9.]+)", r"([0-9]+) +(.+)"):
        matches = [re.fullmatch(pattern, word) for word in words]
        if len(matches) > 1 and all(matches):
            return [list(match.groups()) for match in matches if match]
    return [[word] for word in words]


def _is_counts(rows: list[list[str]], column: int) -> bool:
    return all(column < len(cells) and COUNT.fullmatch(cells[column]) for cells in rows)


def _count(cell: str) -> float:
    return float(cell.replace(",", ".")) if COUNT.fullmatch(cell) else -1

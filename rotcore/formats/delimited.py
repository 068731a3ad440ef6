"""CSV and TSV as people and spreadsheets save them: lines to cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from rotcore.errors import FormatError
from rotcore.formats.text import LONGEST_LINE, SAMPLE_LINES

DELIMITERS = "\t;,|"
QUOTED = re.compile(r'"((?:[^"]|"")+)"')

Row = tuple[int, list[str]]

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def split(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    """Each row that has something in it, with the number of its first line."""
    rows = _split_plainly(lines, delimiter) if delimiter in "\t " else _split_csv(lines, delimiter)
    return (row for row in rows if any(cell.strip(" ") for cell in row[1]))


def _split_csv(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    started: list[int] = []

    def text() -> Iterator[str]:
        for number, line in lines:
            started.append(number)
            yield line + "\n"

    try:
        for cells in csv.reader(text(), delimiter=delimiter):
            yield started[0], cells
            started.clear()
    except csv.Error as error:
        raise FormatError(
            f"Line {started[0]:,} is not valid CSV. Look there for a quote that is not closed."
        ) from error


def _split_plainly(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    """Most programs write tabs without quoting, so a quote there may be a word or part of one."""
    quotes_all = None
    lines = iter(lines)
    for number, line in lines:
        if '\t"[' in line and line.count('"') % 2:  # NumPy wraps a long array over several lines
            for _, more in islice(lines, 10_000):
                line += " " + more
                if '"' in more:
                    break
            line = line.replace('\t"[', "\t[").replace(']"', "]")
        cells = line.split("\t") if delimiter == "\t" else line.split()
        if quotes_all is None and len(cells) > 1:
            quotes_all = sum(bool(QUOTED.fullmatch(cell)) for cell in cells) > 1
        if '"' in line:
            cells = [unquote(cell, bool(quotes_all)) for cell in cells]
        yield number, cells


def unquote(cell: str, always: bool = False) -> str:
    match = QUOTED.fullmatch(cell)
    if match and (always or any(mark in match[1] for mark in '",;')):
        return match[1].replace('""', '"')
    return "" if always and cell == '""' else cell


def sample(lines: list[str], delimiter: str) -> list[list[str]]:
    """The cells of a file's opening lines, or none if they cannot be split this way."""
    try:
        return [cells for _, cells in islice(split(enumerate(lines, 1), delimiter), SAMPLE_LINES)]
    except FormatError:
        return []


def width(cells: list[str]) -> int:
    """How many cells there are, up to the last that is filled."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip(" ")), 0)


def usual_width(rows: list[list[str]]) -> int:
    widths = Counter(width(cells) for cells in reversed(rows[:-1] if len(rows) > 3 else rows))
    return max(widths, key=lambda size: (size > 1, widths[size]), default=0)


def counts_up(cells: list[str]) -> bool:
    """Whether they are an index: 0, 1, 2 or 1, 2, 3."""
    return any(cells == [str(i + start) for i in range(len(cells))] for start in (0, 1))

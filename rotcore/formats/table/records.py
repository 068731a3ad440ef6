"""JSON and JSON Lines: a list of records, a record a line, or a dictionary by word or by column."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap
from typing import Any

from rotcore.base.errors import FormatError, LimitError
from rotcore.base.limits import MB, current_limits
from rotcore.formats.files import File, Stream
from rotcore.formats.numbers import is_fraction
from rotcore.formats.reading import Reading
from rotcore.formats.table.grid import SAMPLE_ROWS, Cells, Grid, as_cell, cells_from
from rotcore.formats.text import as_text, opening, texts

STRING = rb'"(?:[^"\\\n]|\\.)*"'
START = re.compile(rb'\s*(\{\s*%s\s*:|\[\s*(\{\s*"|\[\s*[-"0-9]|%s\s*[,\]]))' % (STRING, STRING))
BETWEEN = re.compile(r"[\s,:\]}]*")
MOST_AT_ONCE = 20 * MB
"""The most JSON that is parsed in one piece, since parsed it takes ten times the memory."""
MOST_GAPS = 10_000_000
"""The most empty cells. Records with different keys can make a vast table from a small file."""
DIMENSION = re.compile(r"(d|dim|dimension|v|x)?[ _]?[0-9]+", re.IGNORECASE)

Record = dict[Any, Any]
"""A row's cells, by heading or by position."""
PROBED_ENTRIES = 4
"""So many of a dictionary's first entries show whether it is by word or by column."""
FEWEST_COLUMN_CELLS = 3
"""An entry with fewer cells is taken for a word's own, and not for a whole column."""
FEWEST_DIMENSION_WORDS = 8
"""A numbered entry with fewer keys may be one row with a few named scores, and not a dimension."""
LONGEST_NUMBER = 32
"""A value that ends within so many characters of a piece's end may be a number that goes on."""
TEXT_LIMIT_DIVISOR = 3
"""JSON by columns is parsed whole, so it may have only a third of the limit on text."""


def recognises(file: File) -> bool:
    return bool(START.match(opening(file)))


def grid(file: File, chosen: Reading) -> Grid:
    with Stream(file) as stream:
        records = _records(stream)
        first = list(islice(records, SAMPLE_ROWS))
        is_uneven = len(set(map(frozenset, first))) > 1
        is_small = (stream.expected_size or 0) <= MOST_AT_ONCE
        keys = _keys(file, chain(first, records if is_uneven or is_small else ()))

    def batches(stream: Stream, width: int) -> Iterator[Cells]:
        rows = ([record.get(key) for key in keys] for record in _records(stream))
        return cells_from(enumerate(rows, 1), width)

    sample = [
        (place, [as_cell(each.get(key)) for key in keys]) for place, each in enumerate(first, 1)
    ]
    is_headed = all(isinstance(key, str) for key in keys)
    return Grid(sample, batches, headings=keys if is_headed else [])


def _keys(file: File, records: Iterable[Record]) -> list[Any]:
    """Return every key of the records, in order. Raise LimitError if they leave too many gaps.

    Records need not share their keys: a bag of words, for one, names only the words that it has.
    """
    keys: Record = {}
    filled = 0
    for count, record in enumerate(records, 1):
        keys |= record
        filled += len(record)
        if count * len(keys) - filled > MOST_GAPS:
            raise LimitError(
                f"As a table, {file.name} has more than {MOST_GAPS:,} empty cells, the limit. "
                "Save it as lines of row, column and count."
            )
    return list(keys)


def _records(stream: Stream) -> Iterator[Record]:
    """Return the file's rows as records, whichever shape its JSON has."""
    first, *others = re.split("[\r\n]+", as_text(opening(stream.file)).strip(), maxsplit=2)
    is_lines = bool(others) and first.rstrip().endswith(("}", "]")) and "," not in others[0][:2]
    closer = "" if is_lines else {"{": "}", "[": "]"}[first[0]]
    values = _values(stream, closer)
    if closer != "}":
        return _listed(values)
    entries = zip(values, values, strict=False)
    top = list(islice(entries, PROBED_ENTRIES))
    if any(_holds_rows(value) for _, value in top) or all(starmap(_is_dimension, top)):
        most = min(MOST_AT_ONCE, current_limits().text_mb * MB // TEXT_LIMIT_DIVISOR)
        if (stream.expected_size or 0) > most:
            raise LimitError(
                f"{stream.file.name} is JSON by columns, for which the limit is "
                f"{most // MB} MB. Save it with a record for each row."
            )
        return _by_column([*top, *entries])
    return _by_word(chain(top, entries))


def _listed(values: Iterator[Any]) -> Iterator[Record]:
    """Yield a record for each item of a list, or for each line of JSON Lines."""
    top = list(islice(values, 2))
    lone_keys = {tuple(each) for each in top if isinstance(each, dict) and len(each) == 1}
    for value in chain(top, values):
        if not isinstance(value, dict):
            is_row = isinstance(value, list) and any(isinstance(each, str) for each in value[:2])
            yield dict(enumerate(value if is_row else [value]))
        elif len(lone_keys) == 2:  # each record's one key is its word
            yield from _by_word(value.items())
        else:
            yield value


def _by_word(entries: Iterable[tuple[str, Any]]) -> Iterator[Record]:
    """Yield a record for each word of a dictionary, with the word as its first cell."""
    for key, value in entries:
        yield {"key": key, **value} if isinstance(value, dict) else {0: key, 1: value}


def _holds_rows(value: Any) -> bool:
    """Return whether a dictionary's entry is a whole column or table.

    A word's own entry would be a vector, an id, or a few cells of several kinds.
    """
    cells = list(value.values()) if isinstance(value, dict) else value
    if (
        not isinstance(cells, list)
        or len(cells) < FEWEST_COLUMN_CELLS
        or is_fraction(str(cells[0]))
    ):
        return False
    return {type(cell) for cell in cells[:SAMPLE_ROWS]} in ({str}, {list}, {dict})


def _is_dimension(key: str, value: Any) -> bool:
    """Return whether an entry is a numbered column, such as "d0", from each word to its value."""
    is_long = isinstance(value, dict) and len(value) >= FEWEST_DIMENSION_WORDS
    if not (DIMENSION.fullmatch(key) and is_long):
        return False
    are_words = 2 * sum(bool(re.search("[0-9]", word)) for word in value) < len(value)
    return are_words and {type(cell) for cell in value.values()} == {float}


def _by_column(entries: list[tuple[str, Any]]) -> Iterator[Record]:
    """Return the rows of a dictionary of columns.

    The columns are the entries that are as long as the table. If there is only one such entry, it
    is the table itself.
    """
    filled = {key: value for key, value in entries if value and isinstance(value, list | dict)}
    matrices = [each for each in filled.values() if type(each) is list and type(each[0]) is list]
    size = max(map(len, matrices or filled.values()), default=0)
    columns = {key: value for key, value in filled.items() if len(value) == size}
    if len(columns) == 1:
        [table] = columns.values()
        return _by_word(table.items()) if isinstance(table, dict) else _listed(iter(table))
    by_row = [
        each if isinstance(each, dict) else dict(enumerate(each)) for each in columns.values()
    ]
    return (
        {"": row} | {key: cells.get(row) for key, cells in zip(columns, by_row, strict=True)}
        for row in dict.fromkeys(chain(*by_row))
    )


def _values(stream: Stream, closer: str) -> Iterator[Any]:
    """Yield the JSON values inside the outermost brackets, with a dictionary's keys among them.

    They come one at a time, since all together would take ten times the file's size in memory.
    `closer` is the last bracket, or "" for JSON Lines.
    """
    decoder, pieces = json.JSONDecoder(), texts(stream)
    text, start, line = next(pieces).lstrip()[len(closer) :], 0, 1
    ending: Iterable[str | None] = [None]
    for piece in chain(pieces, ending):
        line += text.count("\n", 0, start)
        text, start = text[start:] + (piece or ""), 0
        while (start := BETWEEN.match(text, start).end()) < len(text):  # type: ignore[union-attr]
            try:
                value, end = decoder.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                if piece is not None and len(text) - start <= MOST_AT_ONCE:
                    break
                line += text.count("\n", 0, start)
                raise FormatError(
                    f"The JSON of {stream.file.name} is cut short or damaged from line {line:,}, "
                    f"or has an entry there above the limit of {MOST_AT_ONCE // MB} MB. Save it "
                    "again, with a record for each row."
                ) from error
            if piece is not None and end > len(text) - LONGEST_NUMBER:
                break
            yield value
            start = end
    if not text.rstrip().endswith(closer):
        raise FormatError(f"{stream.file.name} is cut short. Download or save it again.")

"""JSON and JSON Lines: a list of records, a record a line, or a dictionary by word or by column."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from rotcore.errors import FormatError, LimitError
from rotcore.formats.files import File, Stream
from rotcore.formats.table.grid import SAMPLE_ROWS, Cells, Grid, as_cell, cells_from
from rotcore.formats.text import as_text, opening, texts
from rotcore.limits import MB
from rotcore.reading import Reading

STRING = rb'"(?:[^"\\\n]|\\.)*"'
START = re.compile(rb'\s*(\{\s*%s\s*:|\[\s*(\{\s*"|\[\s*[-"0-9]|%s\s*[,\]]))' % (STRING, STRING))
BETWEEN = re.compile(r"[\s,:\]}]*")
MOST_AT_ONCE = 20 * MB

Record = dict[Any, Any]
"""A row's cells, by heading or by position."""


def recognises(file: File) -> bool:
    return bool(START.match(opening(file)))


def grid(file: File, chosen: Reading) -> Grid:
    with Stream(file) as stream:
        first = list(islice(_records(stream), SAMPLE_ROWS))
    keys = list(dict.fromkeys(key for record in first for key in record))

    def batches(stream: Stream, width: int) -> Iterator[Cells]:
        rows = ([record.get(key) for key in keys] for record in _records(stream))
        return cells_from(enumerate(rows, 1), width)

    sample = [
        (place, [as_cell(each.get(key)) for key in keys]) for place, each in enumerate(first, 1)
    ]
    is_headed = all(isinstance(key, str) for key in keys)
    return Grid(sample, batches, headings=keys if is_headed else [])


def _records(stream: Stream) -> Iterator[Record]:
    first, *others = re.split("[\r\n]+", as_text(opening(stream.file)).strip(), maxsplit=2)
    is_lines = bool(others) and first.rstrip().endswith(("}", "]")) and "," not in others[0][:2]
    closer = "" if is_lines else {"{": "}", "[": "]"}[first[0]]
    values = _values(stream, closer)
    if closer != "}":
        return _listed(values)
    entries = zip(values, values, strict=False)
    top = list(islice(entries, 4))
    if any(_holds_rows(value) for _, value in top):
        if (stream.expected_size or 0) > MOST_AT_ONCE:
            raise LimitError(
                f"{stream.file.name} is JSON by columns, for which the limit is "
                f"{MOST_AT_ONCE // MB} MB. Save it with a record for each row."
            )
        return _by_column([*top, *entries])
    return _by_word(chain(top, entries))


def _listed(values: Iterator[Any]) -> Iterator[Record]:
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
    for key, value in entries:
        yield {"key": key, **value} if isinstance(value, dict) else {0: key, 1: value}


def _holds_rows(value: Any) -> bool:
    """Unlike a word's entry, which is a vector, an id, or a few cells of several kinds."""
    cells = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(cells, list) or len(cells) < 3:
        return False
    return {type(cell) for cell in cells[:SAMPLE_ROWS]} in ({str}, {list}, {dict})


def _by_column(entries: list[tuple[str, Any]]) -> Iterator[Record]:
    """The longest entries are the columns. If there is only one, it is the whole table."""
    sizes = {key: len(value) for key, value in entries if isinstance(value, list | dict)}
    columns = {key: value for key, value in entries if sizes.get(key) == max(sizes.values())}
    if len(columns) == 1:
        [table] = columns.values()
        return _by_word(table.items()) if isinstance(table, dict) else _listed(iter(table))
    cells = [each.values() if isinstance(each, dict) else each for each in columns.values()]
    return (dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True))


def _values(stream: Stream, closer: str) -> Iterator[Any]:
    """Those inside the outermost brackets, one at a time: whole, they take ten times the file."""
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
            if piece is not None and end > len(text) - 32:  # a number may go on in the next piece
                break
            yield value
            start = end
    if not text.rstrip().endswith(closer):
        raise FormatError(f"{stream.file.name} is cut short. Download or save it again.")

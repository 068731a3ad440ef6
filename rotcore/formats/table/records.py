"""JSON and JSON Lines: a list of records, a record a line, or a dictionary by word."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from rotcore.errors import FormatError
from rotcore.formats.files import File, Stream
from rotcore.formats.table.grid import SAMPLE_ROWS, Cells, Grid, as_cell, cells_from
from rotcore.formats.text import LONGEST_LINE, as_text, opening, texts
from rotcore.reading import Reading

START = re.compile(rb'\s*(\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[\s*[-"0-9]|"[^"\n]*"\s*[,\]]))')
BETWEEN = re.compile(r"[\s,:\]}]*")
KEY = "key"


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


def _records(stream: Stream) -> Iterator[dict[Any, Any]]:
    """Each row's cells, by heading or by position."""
    first, *others = as_text(opening(stream.file)).strip().split("\n", 2)
    is_lines = bool(others) and first.rstrip().endswith(("}", "]")) and "," not in others[0][:2]
    closer = "" if is_lines else {"{": "}", "[": "]"}[first[0]]
    values = _values(stream, closer)
    if closer == "}":
        for key, value in zip(values, values, strict=False):
            yield {KEY: key, **value} if isinstance(value, dict) else {0: key, 1: value}
        return
    for value in values:
        is_row = isinstance(value, list) and any(isinstance(each, str) for each in value[:2])
        yield value if isinstance(value, dict) else dict(enumerate(value if is_row else [value]))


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
                if piece is not None and len(text) - start <= LONGEST_LINE:
                    break
                line += text.count("\n", 0, start)
                raise FormatError(
                    f"From line {line:,}, {stream.file.name} is not JSON with a short entry for "
                    "each row. It may be cut short or damaged."
                ) from error
            if piece is not None and end > len(text) - 32:  # a number may go on in the next piece
                break
            yield value
            start = end
    if not text.rstrip().endswith(closer):
        raise FormatError(f"{stream.file.name} is cut short. Download or save it again.")

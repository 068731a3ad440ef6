"""Numbers written as text."""

import re

import numpy as np

from rotcore.arrays import Floats
from rotcore.errors import FormatError, counted, quoted
from rotcore.formats.text import as_token

NUMBER = re.compile(
    r"[-+−]?(([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE
)
FRACTION = re.compile(r"[-+−]?([0-9]*[.,][0-9]+(e[-+]?[0-9]+)?|[0-9]+e[-+][0-9]+)", re.IGNORECASE)


class RowError(FormatError):
    """A bad row. A short or unfinished one is forgiven at the very end of a file."""

    is_short = False
    is_unfinished = False

    def __init__(self, line: int, found: str) -> None:
        super().__init__(f"Line {line:,} has {found}. Correct or remove that line.")
        self.line = line


def parse_good_rows(
    rows: list[bytes], lines: list[int], dimensions: int
) -> tuple[Floats, RowError | None]:
    """The rows before the first that has something other than a number, and that row's error."""
    if not rows:
        return np.empty((0, dimensions), np.float32), None
    if (matrix := _parse(rows, dimensions)) is not None:
        return matrix, None
    bad = next(i for i, row in enumerate(rows) if _parse([row], dimensions) is None)
    field = next((f for f in rows[bad].split(b" ") if _parse([f], 1) is None), rows[bad])
    found = quoted(as_token(field)) if field else "an empty cell"
    error = RowError(lines[bad], f"{found} where a number should be")
    error.is_unfinished = rows[bad].rpartition(b" ")[2] == field
    return parse_good_rows(rows[:bad], lines, dimensions)[0], error


def wrong_length(line: int, found: int, dimensions: int) -> RowError:
    error = RowError(line, f"{counted(found, 'number')} where the vectors have {dimensions:,}")
    error.is_short = found < dimensions
    return error


def _parse(rows: list[bytes], dimensions: int) -> Floats | None:
    if (matrix := _parse_plain(rows, dimensions)) is not None:
        return matrix
    plain = [row.replace(b",", b".").replace("−".encode(), b"-") for row in rows]
    return _parse_plain(plain, dimensions)


def _parse_plain(rows: list[bytes], dimensions: int) -> Floats | None:
    """A matrix, if every row is `dimensions` plain numbers with one space between them."""
    import pyarrow as pa

    text = b" ".join([*rows, b""])
    spaces = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(" "))
    row_ends = np.cumsum([len(row) + 1 for row in rows]) - 1
    if (
        len(spaces) != len(rows) * dimensions
        or (spaces[dimensions - 1 :: dimensions] != row_ends).any()
    ):
        return None
    # Arrow reads the text in place, as strings that are in turn a number and a null: its space.
    offsets = np.zeros(2 * len(spaces) + 1, np.int32)
    offsets[1::2], offsets[2::2] = spaces, spaces + 1
    validity = b"\x55" * (len(spaces) // 4 + 1)
    buffers = [pa.py_buffer(buffer) for buffer in (validity, offsets, text)]
    try:
        values = pa.Array.from_buffers(pa.binary(), 2 * len(spaces), buffers).cast(pa.float32())
    except pa.ArrowInvalid:
        return None
    numbers = np.frombuffer(values.buffers()[1], np.float32, len(values))[::2]
    return np.ascontiguousarray(numbers).reshape(len(rows), dimensions)

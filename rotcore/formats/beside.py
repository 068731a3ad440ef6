"""The columns of a table that are neither its names nor its vector."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from rotcore import columns
from rotcore.formats import numbers
from rotcore.formats.table import Column, Table
from rotcore.formats.table.grid import Cells
from rotcore.wording import counted, quoted

MOST_COLUMNS = 50
MISSING = {*numbers.MISSING, "nan", "NaN", "NaT", "<NA>"} - {"None"}
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
"""It would not come back the same from a number."""
STRAYS = 0.02


def choose(table: Table, *used: Sequence[Column]) -> dict[str, Column]:
    """By name. A column may be empty in the first rows, and filled further down."""
    taken = {column for each in used for column in each}
    chosen: dict[str, Column] = {}
    for column in table.columns:
        is_plain_index = column.is_index or (column.cells and column.counts_up and not column.key)
        is_of_use = (
            (column.cells or column.heading) and column.kind != "list" and not is_plain_index
        )
        if is_of_use and column not in taken and len(chosen) < MOST_COLUMNS:
            name = column.heading or f"column {column.index + 1}"
            chosen[f"{name} ({column.index + 1})" if name in chosen else name] = column
    return chosen


def cells_of(cells: Cells, chosen: Mapping[str, Column]) -> dict[str, list[str]]:
    return {name: cells.texts(column.index) for name, column in chosen.items()}


def typed(
    cells: Mapping[str, list[str]], decimal: str
) -> tuple[dict[str, columns.Column], list[str]]:
    """Each as numbers, dates or text, and notes."""
    found, notes = {}, []
    for name, written in cells.items():
        filled = [None if (text := cell.strip()) in MISSING else text for cell in written]
        if any(filled):
            found[name], note = _as_numbers(filled, decimal) or _as_dates_or_text(filled)
            notes += [f"Column {quoted(name)} {note}"] if note else []
    return found, notes


def _as_numbers(cells: list[str | None], decimal: str) -> tuple[columns.Column, str] | None:
    import pyarrow as pa

    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    if not any(map(numbers.NUMBER.fullmatch, distinct[:20])) or any(map(CODE.fullmatch, distinct)):
        return None
    mark = numbers.proven_mark(distinct[:1000]) or decimal
    values, is_bad = numbers.to_numbers(pa.array(cells, pa.string()), mark)
    if is_bad.sum() > STRAYS * len(cells):
        return None
    if is_bad.any():
        stray = quoted(str(cells[is_bad.argmax()]))
        count = counted(int(is_bad.sum()), "cell")
        note = f"has {count} such as {stray} among numbers, taken as missing."
        return np.where(is_bad, np.nan, values), note
    are_whole = np.isfinite(values).all() and all(map(numbers.WHOLE.fullmatch, distinct))
    return (values.astype(np.int64) if are_whole else values), ""


def _as_dates_or_text(cells: list[str | None]) -> tuple[columns.Column, str]:
    readings = columns.dates_in(cells)
    if len(readings) == 1:
        return readings[0], ""
    doubt = "may have the day or the month first, so it stays text. Write dates as 2024-03-31."
    return np.array(cells, object), doubt if readings else ""

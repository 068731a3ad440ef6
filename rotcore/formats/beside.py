"""The columns of a table that are neither its names nor its vector."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from rotcore.base.wording import counted, quoted
from rotcore.formats import columns, numbers
from rotcore.formats.table import Column, Table
from rotcore.formats.table.grid import Cells

MOST_COLUMNS = 50
MISSING = {*numbers.MISSING, "nan", "NaN", "NaT", "<NA>", "-", "–", "—", "?"}
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
"""It would not come back the same from a number."""
UNIT = re.compile("[$€£¥₽₹%]")
DIGIT = re.compile("[0-9]")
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
    """Each as numbers, dates or text, and notes. In text, NA may well be a name."""
    found, notes = {}, []
    for name, written in cells.items():
        texts = [cell.strip() or None for cell in written]
        if not any(texts):
            continue
        values = [None if text in MISSING else text for text in texts]
        readings = _as_numbers(values, decimal) or _as_dates(values)
        if len(readings) == 1:
            found[name] = readings[0]
            strays = (
                text
                for text, kept in zip(values, columns.is_filled(readings[0]), strict=True)
                if text and not kept
            )
            if lost := list(strays):
                count = counted(len(lost), "cell")
                notes.append(
                    f"In column {quoted(name)}, took {count} such as {quoted(lost[0])} as missing."
                )
        else:
            found[name] = np.array(texts, object)
        if len(readings) > 1:
            notes.append(
                f"Column {quoted(name)} may have the day or the month first, so it stays text. "
                "Write dates as 2024-03-31."
            )
    return found, notes


def _as_numbers(cells: list[str | None], decimal: str) -> list[columns.Column]:
    import pyarrow as pa

    units = {unit for cell in dict.fromkeys(cells) for unit in UNIT.findall(cell or "")}
    if len(units) == 1:  # dollars beside euros are no one number
        cells = [cell and UNIT.sub("", cell).strip() for cell in cells]
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    if not any(map(numbers.NUMBER.fullmatch, distinct[:20])) or any(map(CODE.fullmatch, distinct)):
        return []
    mark = numbers.proven_mark(distinct[:1000]) or decimal
    values, is_bad = numbers.to_numbers(pa.array(cells, pa.string()), mark)
    if is_bad.sum() > STRAYS * sum(map(bool, cells)):
        return []
    values = np.where(is_bad, np.nan, values)
    are_whole = np.isfinite(values).all() and all(map(numbers.WHOLE.fullmatch, distinct))
    return [values.astype(np.int64) if are_whole else values]


def _as_dates(cells: list[str | None]) -> list[columns.Column]:
    dated = [cell if cell and DIGIT.search(cell) else None for cell in cells]
    strays = dated.count(None) - cells.count(None)
    return columns.dates_in(dated) if strays <= STRAYS * sum(map(bool, cells)) else []

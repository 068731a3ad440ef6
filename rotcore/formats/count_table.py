"""Counts from a table: wide, or as lines of row, column and count."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from rotcore.coclusters.counts import Counts, check_cells
from rotcore.errors import FormatError, LimitError
from rotcore.formats import numbers
from rotcore.formats.corpus import require_size
from rotcore.formats.files import File, Stream
from rotcore.formats.rows import Options, reporting
from rotcore.formats.table import (
    COUNT_HEADINGS,
    ID_HEADINGS,
    WORD_HEADINGS,
    Column,
    Table,
    is_table,
    is_total,
    open_table,
    word_column,
)
from rotcore.formats.table.grid import Cells
from rotcore.reading import Reading
from rotcore.wording import counted, quoted

AMOUNTS = {*COUNT_HEADINGS, "value", "weight", "amount", "qty", "quantity", "rating", "n"}
RECORDS = "{} looks like a list of records: which two columns name its rows and its columns?"
THINGS = {"user", "item", "customer", "doc", "document", "year", "row", "column", "no", "nr"}
ID = re.compile(r"(\b|_)(id|Id|ID)$|[a-z](Id|ID)$")


def read_counts(file: File, options: Options) -> Counts:
    file = require_size(file, options.limits)
    if not is_table(file):
        raise FormatError(f"{file.name} is not a table. Save it as CSV.")
    with reporting(options) as options:
        table = open_table(file, options.readings.get("reading", Reading()))
        table, names, amounts = _roles(table)
        table.settle(options, "reading", names=names, counts=amounts)
        if len(names) > 2 or len(amounts) < 3 - max(len(names), 1) or (names[1:] and amounts[1:]):
            raise FormatError(
                f"{file.name} is not a table of counts. It needs a header of column names above "
                "rows of numbers, or three columns: row, column and count."
            )
        counts = _counts(table, names, amounts, options)
    counts.readings = options.found
    return counts


def _roles(table: Table) -> tuple[Table, list[Column], list[Column]]:
    """Two columns of names and one of counts make a long table. Any other is wide."""
    names, amounts = table.given("names"), table.given("counts")
    if names is None:
        names = _long_names(table) or _wide_names(table)
    lacks_header = table.grid.headings is None and not table.header and table.chosen.header is None
    if len(names) < 2 and lacks_header and len(table.grid.sample) > 1:
        return _roles(_with_numbers_as_header(table))
    if amounts is None:
        amounts = [
            each
            for each in table.free("number", "empty")
            if (each.cells or each.key) and each not in names and not each.is_index
        ]
        if len(names) == 2:
            amounts = [each for each in amounts if each.key in AMOUNTS][:1] or amounts[-1:]
    return table, names, amounts


def _with_numbers_as_header(table: Table) -> Table:
    """Rising ones are years or the like."""
    headed = table.headed(table.first)
    years = [each.heading or "" for each in headed.of_kind("number")]
    if not (all(map(str.isdecimal, years)) and all(int(a) < int(b) for a, b in pairwise(years))):
        headed.doubts["header"] = f"The first {table.unit} may be a header of numbers, or counts."
    return headed


def _long_names(table: Table) -> list[Column]:
    """Two columns of text, or two of three columns that look like the pairs of a long table."""
    columns = [each for each in table.free("text", "number") if not each.is_index]
    texts = [each for each in columns if each.kind == "text"]
    if amounts := table.given("counts"):
        return [] if amounts[1:] else (texts if len(texts) == 2 else columns)[:2]
    amount = next((each for each in columns if each.key in AMOUNTS and each not in texts), None)
    if len(texts) >= 2:
        # Beside many counts, a second text only describes the row.
        if len(columns) - len(texts) > (2 if amount else 1) and any(
            each.variety == 1 for each in texts
        ):
            return []
        if len(texts) > 2 or not (amount or len(columns) == 3):
            table.doubts["names"] = RECORDS.format(table.file.name)
        return texts[:2]
    if len(columns) != 3:
        return []
    first, second = [each for each in columns if each is not amount][:2]
    if texts and texts[0] not in (first, second):
        return []
    pairs = set(zip(first.cells, second.cells, strict=False))
    signs = [
        amount is not None and (min(first.variety, second.variety) < 1 or not texts),
        max(first.variety, second.variety) <= 0.75 and len(pairs) >= 0.9 * len(first.cells),
        all(each.kind == "text" or _names_things(each) for each in (first, second)),
        first.heading is None and (not texts or first.variety < 1),
    ]
    # An index may name the rows of a wide table, so beside one a single sign is too little.
    needed = 2 if any(each.is_index for each in table.columns) and not texts else 1
    return [first, second] if sum(signs) >= needed else []


def _wide_names(table: Table) -> list[Column]:
    """Text, or else a first column of whole numbers that is headed, ordered or sized as ids are."""
    names, numeric = word_column(table.free("text")), table.free("number")
    if not names and numeric and (first := numeric[0]).is_whole:
        ids = [int(cell.replace("−", "-")) for cell in first.cells]
        longest = max((len(cell) for each in numeric[1:] for cell in each.cells), default=0)
        is_a_run = ids == sorted(ids) or max(ids) - min(ids) < len(ids)
        are_ids = first.variety == 1 and (is_a_run or len(str(min(ids))) > longest)
        names = [first] if first.is_index or _names_things(first) or are_ids else []
    if names and names[0].variety <= 0.5:
        table.doubts["names"] = RECORDS.format(table.file.name)
    return names


def _names_things(column: Column) -> bool:
    return column.key in THINGS | ID_HEADINGS | WORD_HEADINGS or bool(
        ID.search(column.heading or "")
    )


def _counts(table: Table, names: list[Column], amounts: list[Column], options: Options) -> Counts:
    limits, is_long = options.limits, len(names) == 2
    rows: dict[str, int] = {}
    columns: dict[str, int] = {}
    headings = [each.heading or str(each.index + 1) for each in amounts]
    across = _numbered([] if is_long else headings, columns)
    found: list[tuple[Any, Any, Any]] = []
    with Stream(table.file) as stream:
        for cells in table.batches(stream):
            labels = [[name.strip(" ") for name in cells.texts(each.index)] for each in names]
            labels = labels or [[str(len(rows) + row + 1) for row in range(len(cells))]]
            values = _values(table, cells, labels, amounts)
            down, (place, amount) = _numbered(labels[0], rows), np.nonzero(values)
            right = _numbered(labels[1], columns)[place] if is_long else across[amount]
            found.append((values[place, amount], down[place], right))
            check_cells(sum(len(each[0]) for each in found), limits)
            limits.check_size(max(len(rows), len(columns)), 1)
            options.progress(stream.done)
    if not found:
        raise FormatError(f"{table.file.name} has a header but no rows.")
    if max(map(len, [*rows, *columns])) > limits.text_characters:
        raise LimitError(
            f"A name is longer than the limit of {limits.text_characters:,} characters."
        )
    values, down, right = map(np.concatenate, zip(*found, strict=True))
    matrix = coo_array((values, (down, right)), (len(rows), len(columns))).tocsr()
    notes = [_account(names, amounts), *table.notes]
    if repeats := len(values) - matrix.nnz:
        notes.append(f"Added up {counted(repeats, 'repeated cell')}.")
    row_names, column_names, matrix = _without_totals(list(rows), list(columns), matrix, notes)
    return Counts(row_names, column_names, matrix, notes)


def _numbered(names: list[str], known: dict[str, int]) -> Any:
    return np.array([known.setdefault(name, len(known)) for name in names], np.int32)


def _values(table: Table, cells: Cells, labels: list[list[str]], amounts: list[Column]) -> Any:
    width, unit = len(table.columns), table.unit
    # Tabs at the end of a line are easily lost, but commas are not.
    least = 1 if table.grid.parts.get("delimiter") == "tab" else amounts[-1].index + 1
    for place, length, row, *column in zip(cells.places, cells.lengths, *labels, strict=True):
        if not least <= length <= width:
            raise numbers.RowError(
                place, f"{counted(length, 'cell')} where the table has {width:,}", unit
            )
        if not (is_total(row) or all([row, *column])):
            raise numbers.RowError(place, "no name", unit)
    flat = cells.stacked([each.index for each in amounts])
    values, is_bad = numbers.to_numbers(flat, table.decimal)
    for faults, what in ((is_bad | np.isinf(values), "not a number"), (values < 0, "negative")):
        if faults.any():
            amount, row = divmod(int(faults.argmax()), len(cells))
            name = quoted(labels[1][row]) if labels[1:] else amounts[amount]
            raise FormatError(
                f"The cell {quoted(str(flat[faults.argmax()]).strip())} on {unit} "
                f"{cells.places[row]:,} (row {quoted(labels[0][row])}, column {name}) is {what}. "
                "A count is zero or more, or left empty."
            )
    return np.nan_to_num(values).reshape(len(amounts), -1).T


def _account(names: list[Column], amounts: list[Column]) -> str:
    if len(names) == 2:
        return f"Read columns {names[0]}, {names[1]} and {amounts[0]} as row, column and count."
    if names:
        return f"Read as a wide table with row names in column {names[0]}."
    return "Read as a wide table with no row names, and numbered its rows."


def _without_totals(
    rows: list[str], columns: list[str], matrix: Any, notes: list[str]
) -> tuple[list[str], list[str], Any]:
    """A row or column that is named as a total, and is the sum of the others."""
    for _ in ("rows", "columns"):
        for index in [index for index, name in enumerate(rows) if is_total(name)]:
            others = [other for other in range(len(rows)) if other != index]
            total, rest = matrix[[index]].sum(axis=0), matrix[others].sum(axis=0)
            if "" in columns:  # a long table's total has no column
                total, rest = total.sum(), rest.sum()
            if len(others) > 1 and np.allclose(total, rest, rtol=1e-3):
                notes.append(f"Left out {quoted(rows[index])}, the sum of the others.")
                rows, matrix = [rows[other] for other in others], matrix[others]
                break
        else:
            if is_total(rows[-1]):
                notes.append(f"Kept {quoted(rows[-1])}, which is not the sum of the others.")
        rows, columns, matrix = columns, rows, matrix.T.tocsr()
    return rows, columns, matrix

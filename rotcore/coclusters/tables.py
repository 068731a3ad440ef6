"""Counts from a table: wide, or as lines of row, column and count."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from rotcore.coclusters.cells import Cell, Numbers, readings
from rotcore.coclusters.counts import Counts, check_cells
from rotcore.errors import FormatError, LimitError, counted, quoted
from rotcore.formats import File, archives, delimited
from rotcore.formats.detect import refuse_stand_in
from rotcore.formats.files import Stream
from rotcore.formats.text import declared_encoding, decode, is_text, numbered_lines, opening_lines
from rotcore.limits import MB, Limits, current_limits
from rotcore.progress import Progress, silent
from rotcore.sources import PathLike

TOTALS = {"total", "totals", "grand total", "sum", "all", "итого", "всего", "общий итог"}


@dataclass(frozen=True)
class Shape:
    delimiter: str
    skipped: int
    """Rows of title and header."""
    first: int
    """Columns before the row names: empty ones, or an index."""
    columns: list[str] | None
    """None for lines of row, column and count."""


def load_counts(
    table: PathLike, *, encoding: str | None = None, progress: Progress | None = None
) -> Counts:
    """A CSV or TSV table, wide or as (row, column, count) lines."""
    file = File.at(Path(table).expanduser())
    return read_table(file, encoding, current_limits(), progress or silent)


def read_table(file: File, encoding: str | None, limits: Limits, progress: Progress) -> Counts:
    if (file.size or 0) > limits.corpus_mb * MB:
        raise LimitError(f"{file.name} is larger than the limit of {limits.corpus_mb:,} MB.")
    refuse_stand_in(file)
    if archives.recognises(file) or not (encoding or is_text(file)):
        raise FormatError(f"{file.name} is not a text table. Save it as CSV.")
    shape = _shape(file, encoding)
    rows: dict[str, int] = {}
    columns = {name: index for index, name in enumerate(dict.fromkeys(shape.columns or ()))}
    numbers = Numbers(shape.delimiter)
    places = array("i"), array("i")
    with Stream(replace(file, most_mb=limits.corpus_mb)) as stream:
        lines = delimited.split(numbered_lines(stream, encoding), shape.delimiter)
        for count, cell in enumerate(_cells(islice(lines, shape.skipped, None), shape)):
            row, column = (
                rows.setdefault(cell[1], len(rows)),
                columns.setdefault(cell[2], len(columns)),
            )
            if numbers.add(cell):
                places[0].append(row)
                places[1].append(column)
            if count % 50_000 == 0:
                check_cells(len(places[0]), limits)
                limits.check_size(max(len(rows), len(columns)), 1)
                progress(stream.done)
    check_cells(len(places[0]), limits)
    matrix = coo_array((numbers.values(), places), (max(len(rows), 1), len(columns) or 1)).tocsr()
    names, notes = decode(
        [*rows, *columns], "utf-8" if declared_encoding(file.head, encoding) else None
    )
    if len(max(names, key=len, default="")) > limits.token_characters:
        raise LimitError(
            f"A name is longer than the limit of {limits.token_characters:,} characters."
        )
    if repeats := len(places[0]) - matrix.nnz:
        notes.append(f"Added up {counted(repeats, 'repeated cell')}.")
    row_names, matrix = _without_total(names[: len(rows)], matrix, "row", notes)
    column_names, turned = _without_total(names[len(rows) :], matrix.T.tocsr(), "column", notes)
    return Counts(row_names, column_names, turned.T, notes)


def _shape(file: File, encoding: str | None) -> Shape:
    lines = opening_lines(file, encoding)
    samples = {
        delimiter: delimited.sample(lines, delimiter) for delimiter in delimited.DELIMITERS + " "
    }

    def rows_of_numbers(delimiter: str) -> int:
        return sum(len(cells) > 2 and any(map(readings, cells[1:])) for cells in samples[delimiter])

    most = max(map(rows_of_numbers, samples))
    if not most:
        raise FormatError(
            f"{file.name} is not a table of numbers. It needs a header of column names above "
            "named rows, or lines of row, column and count."
        )
    delimiter = next(each for each in samples if rows_of_numbers(each) >= 0.6 * most)
    rows = [[cell.strip(" ") for cell in cells] for cells in samples[delimiter]]
    first = min(next(i for i, cell in enumerate(cells) if cell) for cells in rows)
    # A title has fewer cells than a header, which lacks at most its corner.
    filled = [sum(map(bool, cells)) for cells in rows]
    usual = sorted(filled)[-1 - len(rows) // 4]
    top = next(i for i, size in enumerate(filled) if size >= max(usual - 1, 2))
    header, body = rows[top], rows[top + 1 :] or rows[top:]
    if len(header) == len(body[0]) - 1:
        header = ["", *header]  # R gives row names no heading
    leads = [cells[first] if cells[first:] else "" for cells in body]
    if not header[first] and delimited.counts_up(leads) and not _mostly_numbers(body, first + 1):
        first += 1

    is_all_numbers = all(map(readings, header[first : delimited.width(header)]))
    if max(delimited.width(header), delimited.usual_width(body)) - first == 3:
        leads = [cells[first] for cells in rows[top:] if cells[first:]]
        is_named = header[-1].lower() in ("count", "n", "value", "weight", "freq", "frequency")
        if (
            is_all_numbers
            or is_named
            or len(set(leads)) < len(leads)
            or not _mostly_numbers(body, first + 1)
        ):
            top = next((i for i, size in enumerate(filled) if size >= 3), top)
            has_header = not readings([*rows[top], "", ""][first + 2])
            return Shape(delimiter, top + has_header, first, None)
    names = header[first + 1 : delimited.width(header)]
    looks_like_counts = all(map(readings, names)) and (
        len(set(names)) < len(names) or "0" in names[1:]
    )
    if header[first] and (is_all_numbers or looks_like_counts):
        raise FormatError(f"{file.name} has no header. Add a first line that names the columns.")
    return Shape(delimiter, top + 1, first, names)


def _mostly_numbers(rows: list[list[str]], column: int) -> bool:
    cells = [cells[column] for cells in rows if cells[column:] and cells[column]]
    return 2 * sum(bool(readings(cell)) for cell in cells) >= len(cells)


def _cells(lines: Iterator[delimited.Row], shape: Shape) -> Iterator[Cell]:
    expected = 3 if shape.columns is None else len(shape.columns) + 1
    for line, cells in lines:
        cells = cells[shape.first :]
        # A tab or space at the end of a line is easily lost, but a comma is not.
        least = 1 if shape.delimiter == "\t" and shape.columns else expected
        if delimited.width(cells) > expected or len(cells) < least:
            raise FormatError(
                f"Line {line:,} has {counted(len(cells), 'cell')} where the table has {expected:,}."
            )
        row = cells[0].strip(" ")
        if not row:
            raise FormatError(f"Line {line:,} has no row name. Name the row, or remove it.")
        if shape.columns is None:
            yield line, row, cells[1].strip(" "), cells[2]
            continue
        yield line, row, shape.columns[0], ""  # so that an empty row is counted as dropped
        for column, text in zip(shape.columns, cells[1:], strict=False):
            if text and text != "0":
                yield line, row, column, text


def _without_total(
    names: list[str], matrix: Any, kind: str, notes: list[str]
) -> tuple[list[str], Any]:
    """A pivot table ends with the sum of its other rows, which would be counted twice."""
    is_total = len(names) > 2 and names[-1].lower() in TOTALS
    if is_total and np.allclose(matrix[:-1].sum(axis=0), matrix[-1:].sum(axis=0), rtol=1e-3):
        notes.append(f"Left out the {kind} {quoted(names[-1])}, which is the sum of the others.")
        return names[:-1], matrix[:-1]
    return names, matrix

"""Counts from a table: wide, or as lines of row, column and count."""

from array import array
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from rotcore.coclusters.cells import Numbers
from rotcore.coclusters.counts import Counts, check_cells
from rotcore.coclusters.shapes import TOTALS, shape_of
from rotcore.errors import FormatError, LimitError, counted, quoted
from rotcore.formats import File, archives, delimited
from rotcore.formats.detect import refuse_stand_in
from rotcore.formats.files import Stream
from rotcore.formats.text import declared_encoding, decode, is_text, numbered_lines
from rotcore.limits import MB, Limits, current_limits
from rotcore.progress import Progress, silent
from rotcore.sources import PathLike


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
    shape = shape_of(file, encoding)
    rows: dict[str, int] = {}
    columns = {name: index for index, name in enumerate(dict.fromkeys(shape.columns))}
    numbers = Numbers(shape.delimiter)
    places = array("i"), array("i")
    with Stream(replace(file, most_mb=limits.corpus_mb)) as stream:
        lines = delimited.split(numbered_lines(stream, encoding), shape.delimiter)
        for count, cell in enumerate(shape.cells(islice(lines, shape.skipped, None))):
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


def _without_total(
    names: list[str], matrix: Any, kind: str, notes: list[str]
) -> tuple[list[str], Any]:
    """A pivot table ends with the sum of its other rows, which would be counted twice."""
    is_total = len(names) > 2 and names[-1].lower() in TOTALS
    if is_total and np.allclose(matrix[:-1].sum(axis=0), matrix[-1:].sum(axis=0), rtol=1e-3):
        notes.append(f"Left out the {kind} {quoted(names[-1])}, which is the sum of the others.")
        return names[:-1], matrix[:-1]
    return names, matrix

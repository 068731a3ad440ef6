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
from rotcore.errors import LimitError, counted, quoted
from rotcore.formats import File, delimited
from rotcore.formats.corpus import require_text
from rotcore.formats.files import Stream
from rotcore.formats.text import declared_encoding, decode, numbered_lines
from rotcore.limits import Limits, current_limits
from rotcore.progress import Progress, silent
from rotcore.sources import PathLike


def load_counts(
    table: PathLike, *, encoding: str | None = None, progress: Progress | None = None
) -> Counts:
    """A CSV or TSV table, wide or as (row, column, count) lines."""
    file = File.at(Path(table).expanduser())
    return read_table(file, encoding, current_limits(), progress or silent)


def read_table(file: File, encoding: str | None, limits: Limits, progress: Progress) -> Counts:
    require_text(file, encoding, limits, "is not a text table. Save it as CSV")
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
    row_names, column_names = names[: len(rows)], names[len(rows) :]
    has_margins = all(
        each[-1:] and each[-1].lower() in TOTALS for each in (row_names, column_names)
    )
    row_names, matrix = _without_total(row_names, matrix, has_margins, notes)
    column_names, turned = _without_total(column_names, matrix.T.tocsr(), has_margins, notes)
    return Counts(row_names, column_names, turned.T, [shape.note, *notes])


def _without_total(
    names: list[str], matrix: Any, has_margins: bool, notes: list[str]
) -> tuple[list[str], Any]:
    """A pivot table begins or ends with the sum of its other rows, which would be counted twice."""
    for place, others in ((-1, slice(0, -1)), (0, slice(1, None))) if len(names) > 2 else ():
        total = matrix[[place]].sum(axis=0)
        is_sum = np.allclose(matrix[others].sum(axis=0), total, rtol=1e-3)
        is_unmistakable = names[place].lower() in TOTALS or (
            len(names) > 3 and np.count_nonzero(total) > 2
        )
        if (is_sum and is_unmistakable) or (has_margins and place == -1):
            notes.append(f"Left out {quoted(names[place])}, which sums up the others.")
            return names[others], matrix[others]
    return names, matrix

"""Vectors in a table. With no column of names it is a bare matrix."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from rotcore.arrays import Floats
from rotcore.errors import FormatError
from rotcore.formats import numbers
from rotcore.formats.files import Stream
from rotcore.formats.numbers import GROUPED, WHOLE, RowError
from rotcore.formats.rows import Batch, Options, Rows, are_classes, numbered
from rotcore.formats.table import (
    COUNT_HEADINGS,
    ID_HEADINGS,
    Column,
    Table,
    family,
    is_total,
    word_column,
)
from rotcore.formats.table.grid import Cells
from rotcore.formats.text import opening_lines
from rotcore.wording import quoted

NOT_DIMENSIONS = {*ID_HEADINGS, "zipf", "norm", "idf", "cluster", "class", "label"}
DIMENSION = re.compile(r"(d|dim|dimension|v|x)?[ _]?[0-9]+", re.IGNORECASE)


class VectorTable:
    def __init__(self, table: Table) -> None:
        self.table = table
        names, counts, vector = map(table.given, ("names", "counts", "vector"))
        if names is None:
            names = word_column(table.free("text", "number")) or self._numbers_as_names()
        if counts is None:
            counts = [each for each in table.free("number") if each.key in COUNT_HEADINGS][:1]
        self.names, self.counts = names, counts
        self.vector = self._vector() if vector is None else vector
        self.is_list = any(column.kind == "list" for column in self.vector)
        self.dimensions = len(self.vector)
        if self.is_list:
            self.dimensions = _lengths(self.vector[0]).most_common(1)[0][0]

    def _numbers_as_names(self) -> list[Column]:
        """Whole numbers beside fractions are names, such as 1990, unless they are a plain index."""
        columns = self.table.free("number", "list")
        for column in [each for each in columns if each.key in ID_HEADINGS] + columns[:1]:
            is_beside_fractions = not all(each.is_whole for each in columns)
            is_dimension = family(column.key) and family(column.key) == family(columns[-1].key)
            if column.is_whole and is_beside_fractions and not is_dimension:
                return [] if column.is_index and column.counts_up else [column]
        return []

    def _vector(self) -> list[Column]:
        """A column of lists, or else those with numbered headings, or else the other numbers."""
        table = self.table
        if lists := table.free("list"):
            even = [each for each in lists if len(_lengths(each)) == 1 and "." in each.cells[0]]
            if len(even) > 1:
                table.doubts["vector"] = f"Both {even[0]} and {even[1]} may be the vector."
            return (even or lists)[:1]
        columns = [
            each
            for each in table.free("number", "empty")
            if (each.cells or family(each.key))
            and each not in self.names + self.counts
            and not (each.is_index and each.index == 0)
            and each.key not in NOT_DIMENSIONS
        ]
        families = Counter(filter(None, (family(each.key) for each in columns))).most_common(2)
        (largest, size), (_, second) = [*families, (None, 0), (None, 0)][:2]
        if 2 * second > size > 1:
            table.doubts["vector"] = "The numbered columns may be one vector or several."
        elif size > 1 and 2 * size >= len(columns):
            return [each for each in columns if family(each.key) == largest]
        return self._without_strays(columns)

    def _without_strays(self, columns: list[Column]) -> list[Column]:
        """Whole numbers before the names, or at the ends of many fractions, are ids or classes."""
        start = self.names[0].index if self.names else 0
        if columns and columns[-1].index > start:
            columns = [each for each in columns if each.index >= start or not each.is_whole]
        fractions = [each.index for each in columns if not each.is_whole]
        if len(fractions) >= max(8, 0.8 * len(columns)):
            columns = [each for each in columns if fractions[0] <= each.index <= fractions[-1]]
        if len(columns) > 2 and is_total(columns[-1].heading or "") and _adds_up(columns):
            columns = columns[:-1]
        is_score = len(columns) == 1 and (
            columns[0].is_whole or (columns[0].key and not family(columns[0].key))
        )
        is_about_texts = (
            self.has_sentences
            and len(columns) < 8
            and all(
                each.is_whole or (each.key and not family(each.key) and len(each.key) > 1)
                for each in columns
            )
        )
        return [] if is_score or is_about_texts else columns

    @property
    def has_sentences(self) -> bool:
        texts = [cell for each in self.names for cell in each.cells]
        return sum(cell.count(" ") for cell in texts) > 1.5 * len(texts)

    @property
    def is_glove(self) -> bool:
        """A bare word and numbers between spaces, which have a faster reader of their own."""
        table = self.table
        if table.grid.parts.get("delimiter") != "space" or table.header or self.is_list:
            return False
        is_quoted = all(line.startswith('"') for line in opening_lines(table.file)[:3])
        if not self.names:
            return all(column.is_whole for column in self.vector)
        return self.names[0].index == 0 and not (is_quoted and len(table.grid.sample) > 1)

    @property
    def is_narrow(self) -> bool:
        are_whole = all(column.is_whole for column in self.vector)
        return self.dimensions <= 1 or (self.dimensions <= 3 and are_whole)

    @property
    def is_transposed(self) -> bool:
        names = [cell for column in self.names for cell in column.cells]
        has_words = sum(bool(each.key and not family(each.key)) for each in self.vector) >= 8
        return has_words and all(map(DIMENSION.fullmatch, names))

    def settle(self, options: Options) -> None:
        if len(self.vector) > 2:  # neither of two rows of headings can be a vector
            self.table.doubts.pop("header", None)
        if self.names and self.is_transposed:
            self.table.doubts["names"] = TRANSPOSED.format(self.table.file.name)
        roles = {"names": self.names, "vector": self.vector, "counts": self.counts}
        self.table.settle(options, "reading", **roles)
        if len(self.names) > 1 or len(self.counts) > 1 or (self.is_list and len(self.vector) > 1):
            raise FormatError("The names, the counts and a list of numbers are one column each.")

    def read(self, stream: Stream, options: Options) -> Rows:
        table = self.table
        rows = Rows(self.dimensions, declared=table.grid.rows, unit=table.unit, are_cells=True)
        rows.has_counts, rows.notes = bool(self.counts), list(table.notes)
        if not self.names and rows.declared is None:
            with Stream(table.file) as again:
                rows.declared = sum(map(len, table.batches(again)))
        batches = self._batches(stream, rows, options)
        rows.batches = _without_total(batches, rows) if self.names else batches
        if self.names and are_classes(self.names[0].cells):
            rows.batches = numbered(rows.batches, rows)
        return rows

    def _batches(self, stream: Stream, rows: Rows, options: Options) -> Iterator[Batch]:
        runs, earlier = self.table.batches(stream), None
        for cells in runs:
            vectors, fault = self._vectors(cells)
            if cells.unfinished and not fault and self._is_cut(earlier, cells, stream, options):
                vectors, fault = vectors[:-1], RowError(cells.places[-1], "a number cut short")
            good = cells[: len(vectors)]
            names = good.texts(self.names[0].index) if self.names else []
            counts = ranking(self.table, good, self.counts[0]).tolist() if self.counts else []
            yield Batch(names, vectors, good.places.tolist(), counts)
            if fault:
                is_last = fault.place == cells.places[-1] and not next(runs, None)
                if not (is_last and (fault.is_short or cells.unfinished)):
                    raise fault
                rows.cut_short_at = fault.place
            earlier = cells

    def _is_cut(self, earlier: Cells | None, last: Cells, stream: Stream, options: Options) -> bool:
        if self.vector[-1] is not self.table.columns[-1]:
            return False
        if self.is_list and last.texts(self.vector[0].index)[-1].rstrip().endswith(("]", ")", "}")):
            return False
        cells = [
            cell.strip()
            for run in filter(None, [earlier and earlier[-20:], last])
            for row in zip(*(run.texts(column.index) for column in self.vector), strict=True)
            for cell in row
        ]
        written = numbers.items(" ".join(cells)) if self.is_list else cells
        return numbers.cut_inside_a_number(written, stream.broke_off or options.must_be_whole)

    def _vectors(self, cells: Cells) -> tuple[Floats, RowError | None]:
        """The rows before the first bad one, and that row's error."""
        table, size, count = self.table, self.dimensions, len(cells)
        surplus = np.where(
            cells.lengths > self.vector[-1].index, 0, cells.lengths - len(table.columns)
        )
        surplus += np.maximum(cells.lengths - len(table.columns), 0)
        if self.is_list:
            lists = numbers.to_lists(cells.column(self.vector[0].index))
            lengths = lists.value_lengths().fill_null(0).to_numpy()
            sizes = np.where(lengths > 0, lengths, size) + surplus
            flat, rows = lists.flatten(), np.repeat(np.arange(count), lengths)
        else:
            sizes, flat = size + surplus, cells.stacked([each.index for each in self.vector])
            rows = np.tile(np.arange(count), size)
        values, is_bad = numbers.to_numbers(flat, "point" if self.is_list else table.decimal)
        end, fault = count, None
        if is_bad.any():
            worst = np.flatnonzero(is_bad)[rows[is_bad].argmin()]
            end = rows[worst]
            fault = numbers.not_a_number(cells.places[end], flat[worst].as_py().strip(), table.unit)
        if len(wrong := np.flatnonzero(sizes[: end + 1] != size)) and "..." not in str(fault):
            end = wrong[0]
            fault = numbers.wrong_length(cells.places[end], max(sizes[end], 0), size, table.unit)
        vectors = np.full((end, size), np.nan, np.float32)
        with np.errstate(over="ignore"):
            if self.is_list:
                vectors[lengths[:end] > 0] = values[rows < end].reshape(-1, size)
            else:
                vectors[:] = values.reshape(size, count).T[:end]
        return vectors, fault


TRANSPOSED = "{} seems to have its words in the header. If so, transpose it: a word for each row."


def ranking(table: Table, cells: Cells, column: Column) -> Floats:
    """A column of counts. Counts are whole, so there 1.200 beside 900 is above a thousand."""
    decimal = table.decimal
    grouped = [found for found in map(GROUPED.fullmatch, column.cells) if found]
    if grouped and not table.chosen.decimal and any(map(WHOLE.fullmatch, column.cells)):
        by_groups = {".": "comma", ",": "point"}[grouped[0][1]]
        decimal = numbers.proven_mark(column.cells) or by_groups
    values, is_bad = numbers.to_numbers(cells.stacked([column.index]), decimal)
    if is_bad.any():
        row = is_bad.argmax()
        raise numbers.not_a_number(cells.places[row], cells.texts(column.index)[row], table.unit)
    return values


def _lengths(column: Column) -> Counter[int]:
    return Counter(len(numbers.items(cell)) for cell in column.cells[:20])


def _adds_up(columns: list[Column]) -> bool:
    with suppress(ValueError):
        *parts, total = ([float(cell.replace(",", ".")) for cell in each.cells] for each in columns)
        return np.allclose(np.sum(parts, axis=0), total, atol=0.01)
    return False


def _without_total(batches: Iterator[Batch], rows: Rows) -> Iterator[Batch]:
    """A row that is named as a total, and is the sum of those above it."""
    above, count = np.zeros(rows.dimensions), 0
    for batch in batches:
        finite = np.nan_to_num(batch.vectors, posinf=0, neginf=0).astype(np.float64)
        for row in [row for row, name in enumerate(batch.tokens) if is_total(name)]:
            total = above + finite[:row].sum(axis=0)
            error = np.linalg.norm(finite[row] - total)
            if count + row > 1 and error <= 0.01 * np.linalg.norm(total):
                rows.notes.append(f"Left out {quoted(batch.tokens[row])}, the sum of the others.")
                rows.declared = rows.declared and rows.declared - 1
                batch = batch.only([other for other in range(len(finite)) if other != row])
                break
        above, count = above + finite.sum(axis=0), count + len(finite)
        yield batch

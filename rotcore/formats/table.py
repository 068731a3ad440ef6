"""Vectors in CSV or TSV: a word column with number columns or one column of lists.

Without a word column it is a bare matrix, such as the TensorBoard Projector's vectors.tsv.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rotcore.formats import columns, delimited
from rotcore.formats.columns import Columns, Kind
from rotcore.formats.files import File, Stream
from rotcore.formats.numbers import FRACTION, NUMBER, RowError, parse_good_rows, wrong_length
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.text import (
    SAMPLE_LINES,
    as_bytes,
    declared_encoding,
    numbered_lines,
    opening_lines,
)

LIST = re.compile(r"\s*(array\(|tensor\()?[\[({]?([-+0-9.eEnaif\s,;]*)[\])}]?(,[^()]*)?\)?\s*")
WHOLE = re.compile("-?[0-9]+")
BATCH_VALUES = 100_000


@dataclass(frozen=True)
class Layout:
    delimiter: str
    skipped: int
    """Rows of title and header."""
    width: int
    columns: Columns
    dimensions: int


def recognises(file: File, encoding: str | None) -> bool:
    layout = _layout(file, encoding)
    return layout is not None and layout.columns.word is not None


def recognises_matrix(file: File, encoding: str | None) -> bool:
    return _layout(file, encoding) is not None


def _items(cell: str) -> list[str]:
    match = LIST.fullmatch(re.sub(r"np\.float\d+\(([^()]*)\)", r"\1", cell))
    return re.findall(r"[^\s,;]+", match[2]) if match else [cell]


def _kind(cell: str) -> Kind:
    cell = cell.strip(" ")
    if NUMBER.fullmatch(cell):
        return "number"
    items = _items(cell)
    # Bare whole numbers are what is left of decimal commas after a wrong split.
    is_vector = len(items) > 1 and (not cell[-1].isdigit() or "." in cell)
    if is_vector and all(NUMBER.fullmatch(item) for item in items):
        return "list"
    return "text" if cell else "other"


def _layout(file: File, encoding: str | None) -> Layout | None:
    lines = opening_lines(file, encoding, most=None)  # a cell may span many
    for delimiter in delimited.DELIMITERS:
        if any(delimiter in line for line in lines[:SAMPLE_LINES]) and (
            layout := _fit(lines, delimiter)
        ):
            return layout
    layout = _fit(lines, " ") if any(re.search(r"\d\.\d", line) for line in lines[:9]) else None
    # Words and numbers between spaces are GloVe, unless R has put its quotes around them.
    is_from_r = bool(lines) and lines[0].count('" "') > 1
    return layout if layout and (layout.columns.word is None or is_from_r) else None


def _fit(lines: list[str], delimiter: str) -> Layout | None:
    rows = delimited.sample(lines, delimiter)
    width = delimited.usual_width(rows)
    full = [cells[:width] for cells in rows if delimited.width(cells) == width]
    # A word such as "," in a file of spaces would pass for a table of one row.
    spaced = sum(_holds_a_vector(cells[0]) for cells in rows)
    if width < 2 or spaced >= len(full) or (len(rows) > 8 and 2 * len(full) < len(rows)):
        return None
    body = full[1:][-13:-1] if len(full) > 8 else full[1:] or full
    kinds = [_column_kind([cells[column] for cells in body]) for column in range(width)]
    if (
        kinds.count("text") > 1
        and "list" not in kinds
        and kinds.count("text") > kinds.count("number")
    ):
        return None

    # The title and the header are the rows above the first that holds numbers.
    skipped = next((i for i, cells in enumerate(rows) if _is_data(cells, kinds)), len(rows))
    if skipped < len(rows) - 1 and _is_numbered_header(rows[skipped], kinds, body):
        skipped += 1
    header = rows[skipped - 1] if skipped else []
    if len(header) == width - 1:
        header = ["", *header]  # R gives row names no heading
    names = header[:width] if delimited.width(header) == width else [""] * width
    if skipped == len(rows):
        return None

    first_column = [cells[0].strip(" ") for cells in rows[skipped:]]
    if delimited.counts_up(first_column) and ("text" in kinds[1:] or (header and not names[0])):
        kinds[0] = "other"  # an index
    cells_of = [[cells[column].strip(" ") for cells in body] for column in range(width)]
    whole = [column for column, cells in enumerate(cells_of) if all(map(WHOLE.fullmatch, cells))]
    variety = {column: len(set(cells)) for column, cells in enumerate(cells_of)}
    if not (chosen := columns.choose(names, kinds, whole, variety)):
        return None
    size = len(_items(body[-1][chosen.vector[0]])) if chosen.is_list else len(chosen.vector)
    return Layout(delimiter, skipped, width, chosen, size)


def _column_kind(cells: list[str]) -> Kind:
    kinds = [_kind(cell) for cell in cells]
    if 2 * kinds.count("list") >= len(kinds):
        return "list"
    if "text" not in kinds:
        return "number" if "number" in kinds else "other"
    # A stray word among fractions is a fault in a vector. Among whole numbers it is a word.
    fractions = sum(bool(FRACTION.fullmatch(cell.strip(" "))) for cell in cells)
    return "number" if 2 * fractions >= len(cells) else "text"


def _is_data(cells: list[str], kinds: list[Kind]) -> bool:
    matches = [
        _kind(cell) == kind
        for cell, kind in zip(cells, kinds, strict=False)
        if kind in ("number", "list")
    ]
    return 2 * sum(matches) > len(matches)


def _is_numbered_header(cells: list[str], kinds: list[Kind], body: list[list[str]]) -> bool:
    """pandas heads its columns 0, 1, 2, which would pass for a vector."""
    whole = [cell for cell in map(str.strip, cells) if cell.isdecimal()]
    if not whole or not delimited.counts_up(whole) or any(map(FRACTION.fullmatch, cells)):
        return False
    is_named = any(
        cell.strip().lower() in {"", *columns.WORD_NAMES} for cell in cells[: len(kinds)]
    )
    return is_named or (len(whole) > 1 and any(map(FRACTION.fullmatch, body[-1])))


def _holds_a_vector(cell: str) -> bool:
    fields = cell.split(" ")
    return fields[0][:1] != "[" and any(map(FRACTION.fullmatch, fields[1:]))


def read(stream: Stream, options: Options) -> Rows:
    file = stream.file
    layout = _layout(file, options.encoding)
    assert layout
    rows = Rows(layout.dimensions, unit="line", padded=True, notes=list(layout.columns.notes))
    rows.has_counts = layout.columns.count is not None
    rows.encoding = "utf-8" if declared_encoding(file.head, options.encoding) else None
    if layout.columns.word is None:
        with Stream(file) as again:
            rows.declared = sum(1 for _ in _body(again, layout, options))
    rows.batches = _batches(_body(stream, layout, options), layout, rows)
    return rows


def _body(stream: Stream, layout: Layout, options: Options) -> Iterator[delimited.Row]:
    lines = numbered_lines(stream, options.encoding)
    return islice(delimited.split(lines, layout.delimiter), layout.skipped, None)


def _batches(body: Iterator[delimited.Row], layout: Layout, rows: Rows) -> Iterator[Batch]:
    word, count = layout.columns.word, layout.columns.count
    while block := list(islice(body, BATCH_VALUES // layout.dimensions + 1)):
        numbers, fault = [], None
        for line, cells in block:
            try:
                numbers.append(_numbers(line, cells, layout))
            except RowError as error:
                fault = error
                break
        places = [line for line, _ in block]
        vectors, earlier_fault = parse_good_rows(numbers, places, layout.dimensions)
        good = [cells for _, cells in block[: len(vectors)]]
        tokens = [] if word is None else [cells[word] for cells in good]
        counts = [] if count is None else _counts([cells[count] for cells in good], places)
        yield Batch(tokens, vectors, places, counts)
        if fault := earlier_fault or fault:
            if not fault.is_short or fault.line != places[-1] or next(body, None):
                raise fault
            rows.cut_short_at = fault.line


def _numbers(line: int, cells: list[str], layout: Layout) -> bytes:
    surplus = delimited.width(cells) - layout.width
    if surplus > 0 or len(cells) < layout.width:
        raise wrong_length(line, max(layout.dimensions + surplus, 0), layout.dimensions)
    fields = [cells[column].strip(" ") for column in layout.columns.vector]
    if layout.columns.is_list:
        fields = _items(fields[0])
        if "..." in fields:
            raise RowError(
                line, "a vector abridged with “...”. Save it with .tolist(), or as Parquet"
            )
        if len(fields) != layout.dimensions:
            raise wrong_length(line, len(fields), layout.dimensions)
    elif "" in fields:
        fields = [field or "nan" for field in fields]  # as pandas writes a missing value
    return as_bytes(" ".join(fields))


def _counts(cells: list[str], lines: list[int]) -> list[float]:
    # Only the order matters, so thousands separators are dropped rather than interpreted.
    plain = [re.sub(r"(?<=[1-9 \d])[, \xa0](?=\d{3}\b)", "", cell.strip()) for cell in cells]
    counts, fault = parse_good_rows([as_bytes(cell or "0") for cell in plain], lines, 1)
    if fault:
        raise fault
    return [float(count) for count in counts[:, 0]]

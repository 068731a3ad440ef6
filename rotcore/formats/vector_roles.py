"""Which columns of a table are the names, the vector and the counts."""

from collections import Counter
from contextlib import suppress

import numpy as np

from rotcore.formats import numbers
from rotcore.formats.rows import are_classes
from rotcore.formats.table import (
    COUNT_HEADINGS,
    ID_HEADINGS,
    Column,
    Table,
    family,
    is_total,
    naming_column,
    word_column,
)

MOST_SCORES = 50
SCORES_OR_VECTOR = "The numbers beside the texts may be scores, or a vector."
SCORES = {"zipf", "norm", "idf"}
CLASSES = {"cluster", "class", "label"}
CODES = ID_HEADINGS | CLASSES


def roles(table: Table) -> tuple[list[Column], list[Column], list[Column], bool]:
    """The names, the vector and the counts; and whether the names are texts."""
    vector, counts = table.given("vector"), table.given("counts")
    names, numerals = word_column(table.free("text", "number")), _numbers_as_names(table)
    are_ids = bool(numerals) and numerals[0].is_headed_as_id
    if not names or (are_ids and are_classes(names[0].cells)):
        names = numerals
    names, of_texts = naming_column(table, names or _numbers_as_classes(table))
    if counts is None and of_texts:
        counts = []
    if counts is None:
        headed = (each for each in table.free("number") if each.key in COUNT_HEADINGS)
        counts = [each for each in headed if not any(cell[0] == "-" for cell in each.cells)][:1]
    vector = _vector(table, names, counts, of_texts) if vector is None else vector
    if of_texts and 1 < len(vector) <= MOST_SCORES and all(each.is_whole for each in vector):
        table.doubts["vector"] = SCORES_OR_VECTOR
    return names, vector, counts, of_texts


def list_lengths(column: Column) -> Counter[int]:
    return Counter(len(numbers.items(cell)) for cell in column.cells[:20])


def _numbers_as_classes(table: Table) -> list[Column]:
    """With nothing else to name the rows."""
    headed = (each for each in table.free("number") if each.key in CLASSES and each.is_whole)
    return [each for each in headed if are_classes(each.cells)][:1]


def _numbers_as_names(table: Table) -> list[Column]:
    """Whole numbers beside fractions are names, such as 1990, unless they are a plain index."""
    columns = table.free("number", "list")
    if all(each.is_whole for each in columns):
        return []
    is_beside_lists = any(each.kind == "list" for each in columns)
    ids = [each for each in columns if each.is_headed_as_id or is_beside_lists]
    for column in [each for each in ids if each.variety == 1] + columns[:1]:
        is_dimension = family(column.key) and family(column.key) == family(columns[-1].key)
        is_plain_index = column.is_index and column.counts_up
        if _is_code(column) and not (is_dimension or is_plain_index):
            return [column]
    return []


def _vector(
    table: Table, names: list[Column], counts: list[Column], of_texts: bool
) -> list[Column]:
    """A column of lists, or else those with numbered headings, or else the other numbers."""
    if lists := table.free("list"):
        even = [each for each in lists if len(list_lengths(each)) == 1 and "." in each.cells[0]]
        if len(even) > 1:
            table.doubts["vector"] = f"Both {even[0]} and {even[1]} may be the vector."
        return (even or lists)[:1]
    columns = [
        each
        for each in table.free("number", "empty")
        if (each.cells or family(each.key))
        and each not in names + counts
        and not (each.is_index and each.index == 0)
        and not (each.key in SCORES or (each.key in CODES and each.is_whole))
    ]
    families = Counter(filter(None, (family(each.key) for each in columns))).most_common(2)
    (largest, size), (_, second) = [*families, (None, 0), (None, 0)][:2]
    if 2 * second > size > 1:
        table.doubts["vector"] = "The numbered columns may be one vector or several."
    elif size > 1 and 2 * size >= len(columns):
        return [each for each in columns if family(each.key) == largest]
    return _unless_scores(table, of_texts, _without_strays(names, columns))


def _without_strays(names: list[Column], columns: list[Column]) -> list[Column]:
    """Whole numbers before the names, or at the ends of many fractions, are ids or classes."""
    start = names[0].index if names else 0
    if columns and columns[-1].index > start:
        columns = [each for each in columns if each.index >= start or not _is_code(each)]
    fractions = [each.index for each in columns if not _is_code(each)]
    if len(fractions) >= max(8, 0.8 * len(columns)):
        columns = [each for each in columns if fractions[0] <= each.index <= fractions[-1]]
    elif len(fractions) > 1:
        named = [each for each in columns if each.key and not family(each.key)]
        classes = [each for each in named if _is_code(each) and are_classes(each.cells)]
        columns = (
            [each for each in columns if each not in classes] if len(classes) == 1 else columns
        )
    if len(columns) > 2 and is_total(columns[-1].heading or "") and _adds_up(columns):
        columns = columns[:-1]
    return columns


def _unless_scores(table: Table, of_texts: bool, columns: list[Column]) -> list[Column]:
    """One named number beside a word is no vector, nor are a few beside a sentence."""
    named = [each for each in columns if each.is_whole or (each.key and not family(each.key))]
    if named != columns or not (len(columns) == 1 or (len(columns) < 8 and of_texts)):
        return columns
    if sum(not each.is_whole for each in columns) > 2:
        table.doubts["vector"] = SCORES_OR_VECTOR
        return columns
    return []


def _is_code(column: Column) -> bool:
    """Zeros alone may be the top of a sparse dimension."""
    return column.is_whole and set(column.cells) != {"0"}


def _adds_up(columns: list[Column]) -> bool:
    with suppress(ValueError):
        *parts, total = ([float(cell.replace(",", ".")) for cell in each.cells] for each in columns)
        return np.allclose(np.sum(parts, axis=0), total, atol=0.01)
    return False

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
"""Up to so many columns of whole numbers beside texts may be scores, so the person is asked."""
SCORES_OR_VECTOR = "The numbers beside the texts may be scores, or a vector."
SCORES = {"zipf", "norm", "idf"}
"""Headings of numbers that describe a word, and are no part of its vector."""
CLASSES = {"cluster", "class", "label"}
CODES = ID_HEADINGS | CLASSES
FEWEST_DIMENSIONS = 8
"""So many columns of numbers are surely a vector. Fewer may be a handful of scores."""
LEAST_FRACTIONS = 0.8
"""If this share of the columns is fractions, whole numbers at their ends are not dimensions."""
MEASURED_LISTS = 20
"""So many of a column's lists show their usual length. Splitting all of them would be slow."""
TOTAL_TOLERANCE = 0.01
"""A total may differ from the sum by so much, since the cells may have been rounded."""


def roles(table: Table) -> tuple[list[Column], list[Column], list[Column], bool]:
    """Return the columns of names, vector and counts, and whether the names are texts."""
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
    """Return how many of a column's first lists have each length."""
    return Counter(len(numbers.items(cell)) for cell in column.cells[:MEASURED_LISTS])


def _numbers_as_classes(table: Table) -> list[Column]:
    """Return a column of class numbers, if there is one. It names the rows if nothing else can."""
    headed = (each for each in table.free("number") if each.key in CLASSES and each.is_whole)
    return [each for each in headed if are_classes(each.cells)][:1]


def _numbers_as_names(table: Table) -> list[Column]:
    """Return a column of whole numbers that names the rows, as 1990 may, if there is one.

    It must stand beside fractions or lists, and be neither a plain index nor a numbered dimension.
    """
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
    """Return the vector's columns: one of lists, or those with numbered headings, or the rest.

    The rest are the other columns of numbers, without ids, classes, totals and scores.
    """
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
    """Return the columns without those that are ids, classes or a total.

    Whole numbers are ids or classes if they come before the names or at the ends of many fractions,
    or are the one named column that mostly repeats.
    """
    start = names[0].index if names else 0
    if columns and columns[-1].index > start:
        columns = [each for each in columns if each.index >= start or not _is_code(each)]
    fractions = [each.index for each in columns if not _is_code(each)]
    if len(fractions) >= max(FEWEST_DIMENSIONS, LEAST_FRACTIONS * len(columns)):
        columns = [each for each in columns if fractions[0] <= each.index <= fractions[-1]]
    elif len(fractions) > 1:
        named = [each for each in columns if each.key and not family(each.key)]
        classes = [each for each in named if _is_code(each) and are_classes(each.cells)]
        if len(classes) == 1:
            columns = [each for each in columns if each not in classes]
    if len(columns) > 2 and is_total(columns[-1].heading or "") and _adds_up(columns):
        columns = columns[:-1]
    return columns


def _unless_scores(table: Table, of_texts: bool, columns: list[Column]) -> list[Column]:
    """Return the columns, or none if they are scores and no vector.

    One named number beside a word is a score, and so are a few beside a text. If more than two of
    those are fractions, they are kept, and the table gets a doubt.
    """
    named = [each for each in columns if each.is_whole or (each.key and not family(each.key))]
    are_few = len(columns) == 1 or (len(columns) < FEWEST_DIMENSIONS and of_texts)
    if named != columns or not are_few:
        return columns
    if sum(not each.is_whole for each in columns) > 2:
        table.doubts["vector"] = SCORES_OR_VECTOR
        return columns
    return []


def _is_code(column: Column) -> bool:
    """Return whether a column may be ids or classes: whole numbers that are not all zero.

    Zeros alone may be the first rows of a sparse dimension.
    """
    return column.is_whole and set(column.cells) != {"0"}


def _adds_up(columns: list[Column]) -> bool:
    """Return whether the last column is the sum of the others."""
    with suppress(ValueError):
        *parts, total = ([float(cell.replace(",", ".")) for cell in each.cells] for each in columns)
        return np.allclose(np.sum(parts, axis=0), total, atol=TOTAL_TOLERANCE)
    return False

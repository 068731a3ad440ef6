"""A table's numbers as spreadsheets write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5."""

import re
from array import array
from typing import Any

import numpy as np

from rotcore.errors import FormatError, quoted

Cell = tuple[int, str, str, str]
"""Its line, row name, column name and text."""

USUAL_DECIMAL_MARK = {",": ".", ";": ","}
SPACED = re.compile(r"[+-]?\d{1,3}([ \xa0\u202f'’]\d{3})+([.,]\d+)?")
# For each decimal mark, the numbers that can be written with it.
WRITTEN_WITH = {
    ".": re.compile(
        r"[+-]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)"
    ),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+(,\d*)?|(\d+,?\d*|,\d+)([eE][+-]?\d+)?)"),
}


def readings(cell: str) -> dict[str, float]:
    """The cell's value by each decimal mark that makes sense of it."""
    text = cell.strip().replace("−", "-")
    if SPACED.fullmatch(text):
        text = re.sub(r"[ \xa0\u202f'’]", "", text)
        marks = [mark for mark in WRITTEN_WITH if mark in text] or list(WRITTEN_WITH)
        return dict.fromkeys(marks, float(text.replace(",", ".")))
    return {
        mark: float(text.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, pattern in WRITTEN_WITH.items()
        if pattern.fullmatch(text)
    }


class Numbers:
    """Reads cells. Whether 1,234 is above a thousand is settled by the other cells."""

    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        self._values = {".": array("d"), ",": array("d")}
        self._proof: dict[str, Cell] = {}
        self._doubt: Cell | None = None

    def add(self, cell: Cell) -> bool:
        """Whether it is above zero, and so was kept."""
        text = cell[3].strip() or "0"
        found = dict.fromkeys(".,", float(text)) if text.isdecimal() else readings(text)
        if not found:
            raise FormatError(f"{_name(cell)} is not a number. Correct it, or leave it empty.")
        values = list(found.values())
        if values[0] < 0:
            raise FormatError(f"{_name(cell)} is negative. Cells must be zero or more.")
        if len(found) == 1:
            self._proof.setdefault(next(iter(found)), cell)
        elif values[0] != values[1]:
            self._doubt = self._doubt or cell
        if values[0]:
            for mark, kept in self._values.items():
                kept.append(found.get(mark, values[0]))
        return bool(values[0])

    def values(self) -> Any:
        mark = next(iter(self._proof)) if len(self._proof) == 1 else None
        if self._doubt and not self._proof:
            mark = USUAL_DECIMAL_MARK.get(self._delimiter, ".")
            # With no other cell to go by, only the usual decimal mark can be trusted.
            if mark not in self._doubt[3] and self._delimiter != ",":
                mark = None
        if self._doubt and mark is None:
            raise FormatError(
                f"{_name(self._doubt)} could have a decimal mark or a thousands separator. "
                "Save the table without thousands separators, and with decimal points."
            )
        return np.array(self._values[mark or "."])


def _name(cell: Cell) -> str:
    line, row, column, text = cell
    return f"The cell {quoted(text)} on line {line:,} (row {quoted(row)}, column {quoted(column)})"

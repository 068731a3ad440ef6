"""Rows of cells as a workbook or as CSV, in which a person's text stays text."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import IO, Any

from rotcore.base.errors import LimitError
from rotcore.present import Row

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CSV_GUARD = (
    "In CSV, a cell that a spreadsheet would run, such as =1+2, gets a leading apostrophe. Excel "
    "may still turn 007 into 7, so take the Excel file for that."
)

SIGNS = "=+\\-@＝＋－＠"
"""The characters that can begin a formula, with their full-width forms."""
FORMULA = re.compile(rf"\s*[{SIGNS}].", re.DOTALL)
SIGNED_NUMBER = re.compile(r"\s*[+-][0-9.,]+([eE][+-]?[0-9]+)?%?\s*")

# These are the limits of Excel itself.
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
LARGEST_EXACT, FIRST_YEAR = 10**15, 1901
"""Excel keeps 15 digits of a number, and its dates are not reliable before this year."""
WIDEST_COLUMN = 60
"""The widest column, in characters. A column of texts would push the others out of sight."""
NARROWEST_COLUMN, COLUMN_MARGIN = 8, 2
"""The characters of room that any column gets, since floats are not measured, and its margin."""


def guard(text: str) -> str:
    """Return the text, with an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{text}" if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text) else text


def write_csv(
    out: IO[bytes],
    rows: Iterable[Row],
    decimal_comma: bool = False,
    guarded: Callable[[str], str] = guard,
) -> None:
    """Write the rows as CSV, with each text passed through `guarded`.

    With `decimal_comma`, semicolons separate the cells.
    """

    def cell(value: str | float) -> str:
        if isinstance(value, str):
            return guarded(value)
        return f"{value:.7g}".replace(".", "," if decimal_comma else ".")

    # Without the byte-order mark, Excel assumes a local code page.
    text = io.TextIOWrapper(out, "utf-8-sig", newline="")
    csv.writer(text, delimiter=";" if decimal_comma else ",").writerows(
        map(cell, row) for row in rows
    )
    text.detach()


def require_to_fit_a_sheet(rows: int, columns: int, longest_cell: int) -> None:
    """Raise an error if Excel would cut off a sheet of this size."""
    for size, most, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (longest_cell, LONGEST_CELL, "characters in a cell"),
    ):
        if size > most:
            raise LimitError(
                f"Excel holds up to {most:,} {what}, and this needs {size:,}. Take CSV or Parquet."
            )


def write_xlsx(out: IO[bytes], rows: Iterable[Row]) -> None:
    """Write one sheet, whose first row is the headings."""
    from xlsxwriter import Workbook

    with Workbook(out, {"constant_memory": True, "use_zip64": True}) as book:
        sheet, widths = book.add_worksheet(), dict[int, int]()
        heading = book.add_format({"bold": True, "num_format": "@"})
        styles = {
            str: book.add_format({"num_format": "@"}),  # so that editing 007 leaves it text
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        for row, cells in enumerate(rows):
            require_to_fit_a_sheet(row + 1, len(cells), 0)
            for column, cell in enumerate(cells):
                if type(cell) is float:  # nearly every cell is, so these go first
                    if math.isfinite(cell):
                        sheet.write_number(row, column, cell)
                elif cell is not None and cell != "":
                    cell = _as_excel_holds_it(cell)
                    style = styles.get(type(cell)) if row else heading
                    _write_cell(sheet, row, column, cell, style)
                    widths[column] = max(widths.get(column, 0), len(str(cell)))
        for column, width in widths.items():
            sheet.set_column(
                column, column, min(max(width, NARROWEST_COLUMN) + COLUMN_MARGIN, WIDEST_COLUMN)
            )
        sheet.freeze_panes(1, 0)


def _as_excel_holds_it(value: Any) -> Any:
    """Return the value, or its text if Excel would change it, as by dropping a time zone."""
    if isinstance(value, int):
        return value if abs(value) < LARGEST_EXACT else str(value)
    if isinstance(value, date) and value.year >= FIRST_YEAR:
        if not isinstance(value, datetime):
            return value
        if value.tzinfo is None and not value.microsecond:
            return datetime.combine(value.date(), value.time())
    return str(value)


def _write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
        return
    require_to_fit_a_sheet(row + 1, column + 1, len(value))
    if value.startswith("<r>"):  # XlsxWriter would take it for its own markup, so it goes in parts
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
    else:
        sheet.write_string(row, column, value, style)


WRITERS: dict[str, Callable[[IO[bytes], Iterable[Row]], None]] = {
    "xlsx": write_xlsx,
    "csv": write_csv,
}

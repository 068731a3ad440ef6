"""How a table of counts is laid out: wide, or as lines of row, column and count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rotcore.coclusters.cells import Cell, readings
from rotcore.errors import FormatError, counted
from rotcore.formats import File, delimited
from rotcore.formats.columns import COUNT_NAMES
from rotcore.formats.text import opening_lines

TOTALS = {
    "total",
    "totals",
    "grand total",
    "total result",
    "gesamtergebnis",
    "sum",
    "all",
    "итого",
    "всего",
    "общий итог",
}
AMOUNTS = {*COUNT_NAMES, "value", "weight", "amount", "qty", "quantity", "rating"}
RECORDS = "{} looks like a list of records. Keep only three columns: row, column and count."


@dataclass(frozen=True)
class Shape:
    delimiter: str
    skipped: int
    """Rows of title and header."""
    width: int
    places: Sequence[int]
    """Of the row name and, in a long table, of the column name and the count."""
    columns: Sequence[str] = ()
    """Of a wide table."""

    @property
    def note(self) -> str:
        """How the table was understood, so that a wrong guess is seen."""
        above = f", below {counted(self.skipped, 'line')} of heading" * bool(self.skipped)
        first, *rest = (place + 1 for place in self.places)
        if self.columns:
            return f"Read as a wide table with row names in column {first}{above}."
        return f"Read columns {first}, {rest[0]} and {rest[1]} as row, column and count{above}."

    def cells(self, lines: Iterator[delimited.Row]) -> Iterator[Cell]:
        # Tabs at the end of a line are easily lost, but commas are not.
        least = self.places[0] + 1 if self.delimiter == "\t" and self.columns else self.width
        for line, cells in lines:
            if delimited.width(cells) > self.width or len(cells) < least:
                found = counted(len(cells), "cell")
                raise FormatError(f"Line {line:,} has {found} where the table has {self.width:,}.")
            row, *rest = (cells[place].strip(" ") for place in self.places)
            if rest and not rest[0] and row.lower() in TOTALS:
                continue
            if not all([row, *rest[:1]]):
                raise FormatError(f"Line {line:,} lacks a name. Fill it in, or remove the line.")
            if rest:
                yield line, row, rest[0], rest[1]
                continue
            yield line, row, self.columns[0], ""  # so that an empty row is counted as dropped
            for column, text in zip(self.columns, cells[self.places[0] + 1 :], strict=False):
                if text and text != "0":
                    yield line, row, column, text


def shape_of(file: File, encoding: str | None) -> Shape:
    delimiter, rows = _split(file, opening_lines(file, encoding))
    first = min(next(i for i, cell in enumerate(cells) if cell) for cells in rows)
    # A title has fewer cells than a header, which lacks at most its corner.
    filled = [sum(map(bool, cells)) for cells in rows]
    usual = sorted(filled)[-1 - len(rows) // 4]
    top = next(i for i, size in enumerate(filled) if size >= min(max(usual - 1, 2), usual))
    header, body = rows[top], rows[top + 1 :] or rows[top:]
    if len(header) == len(body[0]) - 1:
        header = ["", *header]  # R gives row names no heading
    width = max(delimited.width(header), delimited.usual_width(body))
    header, *body = ([*cells, *[""] * width][:width] for cells in [header, *body])
    headings = [cell.lower() for cell in header]
    leads = [cells[first] for cells in body]
    if not header[first] and all(map(str.isdecimal, leads)) and len(set(leads)) == len(leads):
        is_named = AMOUNTS & set(headings) or (
            headings[first + 1 :][:1] != [] and headings[first + 1].endswith("id")
        )
        first += bool(is_named or not _mostly_numbers(body, first + 1))  # past a pandas index

    columns = range(first, width)
    leads = [cells[first] for cells in [header, *body]]
    repeats = len(set(leads)) <= 0.75 * len(leads)
    texts = [column for column in columns if not _mostly_numbers(body, column)]
    amount = next((i for i in columns if headings[i] in AMOUNTS and i not in texts), None)
    others = [column for column in columns if column != amount]
    if amount is not None and len(others) > 1 and (texts != [first] or repeats or len(others) == 2):
        names = others if len(others) == 2 else texts
        if len(names) != 2:
            raise FormatError(RECORDS.format(file.name))
        return Shape(delimiter, top + 1, width, [*names, amount])
    if len(columns) == 3 and (all(map(readings, header[first:])) or repeats or first + 1 in texts):
        top = next((i for i, size in enumerate(filled) if size >= 3), top)
        heading = [*rows[top], "", ""][first + 2]  # pandas heads an unnamed column 0
        return Shape(delimiter, top + (heading == "0" or not readings(heading)), width, columns)
    return Shape(delimiter, top + 1, width, [first], _column_names(file, header[first:], leads))


def _split(file: File, lines: list[str]) -> tuple[str, list[list[str]]]:
    """By the first delimiter that gives rows with numbers in them."""
    samples = {each: delimited.sample(lines, each) for each in delimited.DELIMITERS + " "}
    scores = {
        each: sum(len(cells) > 2 and any(map(readings, cells)) for cells in rows)
        for each, rows in samples.items()
    }
    if not (most := max(scores.values())):
        raise FormatError(
            f"{file.name} is not a table of numbers. It needs a header of column names above "
            "named rows, or lines of row, column and count."
        )
    delimiter = next(each for each, score in scores.items() if score >= 0.6 * most)
    return delimiter, [[cell.strip(" ") for cell in cells] for cells in samples[delimiter]]


def _column_names(file: File, header: list[str], row_names: list[str]) -> list[str]:
    corner, *names = header
    are_counts = all(map(readings, names)) and (len(set(names)) < len(names) or "0" in names[1:])
    if not (names and all(names)) or (corner and (are_counts or all(map(readings, header)))):
        raise FormatError(f"{file.name} needs a header: a first line that names every column.")
    if 2 * len(set(row_names)) <= len(row_names):
        raise FormatError(RECORDS.format(file.name))
    return names


def _mostly_numbers(rows: list[list[str]], column: int) -> bool:
    cells = [cells[column] for cells in rows if cells[column:] and cells[column]]
    return 2 * sum(bool(readings(cell)) for cell in cells) >= len(cells)

"""The one reader of tables. It finds the header and what each column holds.

The readers of vectors, lists of words, counts and annotations then give those columns their roles.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from rotcore.base.errors import FormatError, ReadingError
from rotcore.base.wording import counted, quoted, shortened
from rotcore.formats.choices import TableChoices
from rotcore.formats.files import File, Stream
from rotcore.formats.numbers import GROUPED, WHOLE, is_fraction, proven_mark
from rotcore.formats.plain import are_texts
from rotcore.formats.reading import DECIMAL_MARKS, ROLES, TITLES, Preview, Reading, written
from rotcore.formats.rows import Options
from rotcore.formats.table import delimited, parquet, records, workbook
from rotcore.formats.table.grid import Cells, Grid, Kind, extent, kind_of
from rotcore.formats.text import encoding_notes, is_text

WORD_HEADINGS = {
    "word", "words", "token", "tokens", "term", "key", "lemma", "text", "label", "name",
}  # fmt: skip
TEXT_HEADINGS = {
    "text", "texts", "sentence", "document", "content", "message", "body", "review", "comment",
    "question", "abstract", "description", "utterance", "tweet", "текст",
}  # fmt: skip
COUNT_HEADINGS = {"count", "counts", "freq", "frequency"}
ID_HEADINGS = {"id", "index", "idx", "rank", "#"}
ID_ENDING = re.compile(r"(\b|_)(id|Id|ID)$|[a-z](Id|ID)$")
INDEX_HEADINGS = {"", "unnamed: 0", "__index_level_0__", "level_0"}
"""What pandas and R put above their row labels."""
TOTAL = re.compile(
    r"\b((sub)?total[se]?|sum|all|overall|summe|gesamt\w*|totaal|suma|razem|итого?|всего|сумма"
    r"|合计|总计|合計)\b",
    re.IGNORECASE,
)
PREVIEW_ROWS = 4
"""A preview shows so many rows of data, and at most as many of the lines above them."""
CHECK_THE_READING = "Check how the table is read."
"""It ends the remark on a doubt that no one could be asked about."""
PREVIEW_CHARACTERS = 40
"""A cell is cut to this length in a preview, since it may be a whole text or vector."""
LISTED_COLUMNS = 6
"""A note names so many columns and counts the rest, so that it stays short."""
TYPICAL_ROWS = 20
"""So many rows from the middle of the sample, clear of any title, show what each column holds."""
NEAR_TIE = 0.9
"""A column with this share of the most distinct cells can still be the words, by its heading."""
LONGEST_TOTAL = 30
"""A longer name is a text that happens to have a word such as "total" or "all" in it."""
NUMERIC_SHARE = 0.75
"""A column with some text still holds numbers if about this share of its cells does."""


def is_table(file: File) -> bool:
    return parquet.recognises(file) or workbook.recognises(file) or is_text(file)


def open_table(file: File, chosen: Reading) -> "Table":
    """Return the table as it was first read, or else by the rules for what is not `chosen`."""
    if earlier := _earlier_choices(file):
        # A decimal mark that a person sets also holds for counts, unlike one that a rule found.
        chosen = replace(earlier.reading, decimal=chosen.decimal)
    kinds = (each for each in (parquet, workbook, records) if each.recognises(file))
    grid = next(kinds, delimited).grid(file, chosen)
    if not grid.sample:
        raise FormatError(f"{file.name} has no rows. Download or save it again.")
    return Table(file, grid, chosen)


def _earlier_choices(file: File) -> TableChoices | None:
    """Return what was chosen when this table was first read, if that has been kept."""
    return file.earlier.tables.get(file.fingerprint) if file.earlier else None


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    heading: str | None
    """Its heading, or None in a table with no header."""
    cells: list[str]
    """Its cells in the table's first rows, without the empty ones."""
    kind: Kind

    def __str__(self) -> str:
        return quoted(self.heading) if self.heading else str(self.index + 1)

    @property
    def key(self) -> str | None:
        """Its heading in lower case, to look up among the known headings."""
        return self.heading and self.heading.lower().removeprefix("# ")  # as numpy.savetxt writes

    @cached_property
    def is_whole(self) -> bool:
        return self.kind == "number" and all(map(WHOLE.fullmatch, self.cells))

    @cached_property
    def variety(self) -> float:
        """The share of its cells that are distinct."""
        return len(set(self.cells)) / max(len(self.cells), 1)

    @property
    def is_index(self) -> bool:
        """Whether it is whole numbers under a heading that pandas or R gives to row labels."""
        return self.is_whole and self.key in INDEX_HEADINGS

    @property
    def is_headed_as_id(self) -> bool:
        return self.key in ID_HEADINGS or bool(ID_ENDING.search(self.heading or ""))

    @property
    def counts_up(self) -> bool:
        """Whether its cells are 0, 1, 2… or 1, 2, 3…"""
        return _counts_up(self.cells)


class Table:
    """A grid whose header has been found, and whose columns each have a kind.

    `doubts` has a question for each part of the reading that has two plausible values.
    """

    def __init__(self, file: File, grid: Grid, chosen: Reading, header: int | None = None) -> None:
        self.file, self.grid, self.chosen = file, grid, chosen
        self.unit = "line" if "delimiter" in grid.parts else "row"
        self.notes, self.doubts = list(grid.notes), dict(grid.doubts)
        earlier = _earlier_choices(file)
        self._remarks = list(earlier.remarks) if earlier else []
        """What the rules have said of their own choices."""
        self.header, self.first, headings = 0, 1, grid.headings
        if headings is None:
            if earlier:
                self.header, self.first = earlier.reading.header or 0, earlier.first
            else:
                self.header, self.first = self._top(chosen.header if header is None else header)
            headings = dict(grid.sample).get(self.header, [])
        body = [cells for place, cells in grid.sample if place >= self.first]
        width = Counter(map(extent, body)).most_common(1)[0][0] if body else 0
        if self.header and len(headings) == width - 1 and headings[0]:
            headings = ["", *headings]  # R gives row names no heading
        if grid.headings is not None:
            width = len(grid.sample[0][1])
        by_index = dict(enumerate(headings))
        self.columns = [
            _column(index, by_index.get(index, "") if headings else None, body, grid)
            for index in range(max(width, extent(headings)))
        ]
        self.decimal = (earlier.reading if earlier else chosen).decimal or self._decimal()

    def headed(self, line: int) -> "Table":
        """Return the same table with its header on this line, or with none for 0."""
        return Table(self.file, self.grid, self.chosen, line)

    def of_kind(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    def _top(self, line: int | None) -> tuple[int, int]:
        """Return the header's line or 0, and the line at which the data starts.

        `line` is the header's line as it was given: 0 for no header, or None to look for one.
        """
        rows = self.grid.sample
        if line and line not in dict(rows):
            raise FormatError(
                f"Line {line:,} of {self.file.name} is blank or too far down to be a header."
            )
        if line:
            return line, line + 1
        late = [cells for _, cells in rows[len(rows) // 2 :][:TYPICAL_ROWS]]
        width = max(map(extent, late))
        columns = [_column(index, None, late, self.grid) for index in range(width)]
        margin = next((column.index for column in columns if column.cells), 0)
        # A header may lack its corner, so that cell is not counted.
        filled = [sum(map(bool, cells[margin + 1 :])) for _, cells in rows]
        usual = sorted(filled)[len(rows) // 2]
        top = next(index for index, size in enumerate(filled) if 2 * size >= usual)
        while (
            width > 1  # in a single column, a title cannot be told from a word
            and top + 2 < len(rows)
            and _has_headings(rows[top + 1][1], columns)
            and (filled[top + 1] > filled[top] or _has_headings(rows[top][1], columns))
        ):
            top += 1
            if filled[top - 1] >= filled[top]:
                lines = f"{self.unit}s {rows[top - 1][0]} and {rows[top][0]}"
                self.doubts["header"] = f"Both {lines} of {self.file.name} look like a header."
        if titles := [place for place, cells in rows[:top] if any(map(is_fraction, cells))]:
            self._remarks.append(f"Skipped {self.unit} {titles[0]}, taking it for a title.")
        place, cells = rows[top]
        is_header = line is None and top + 1 < len(rows) and _is_header(cells, columns)
        return (place, place + 1) if is_header else (0, place)

    def _decimal(self) -> str:
        """Return the decimal mark that the numbers prove, or else the usual one for the delimiter.

        If a number such as 1.234 would then be above a thousand, the table may get a doubt.
        """
        cells = [cell for column in self.of_kind("number") for cell in column.cells]
        marked = [cell for cell in cells if not WHOLE.fullmatch(cell)]
        if proven := proven_mark(cells if marked else []):
            return proven
        delimiter = self.grid.parts.get("delimiter")
        usual = "comma" if delimiter == "semicolon" else "point"
        doubtful = (cell for cell in marked if GROUPED.fullmatch(cell))
        if (
            delimiter != "comma"
            and (cell := next(doubtful, ""))
            and DECIMAL_MARKS[usual] not in cell
        ):
            question = f"{quoted(cell)} may have a decimal mark or a thousands separator."
            self.doubts["decimal"] = question
        return usual

    def given(self, role: str) -> list[Column] | None:
        """Return the columns that the person gave this role, or None if it is left to the rule."""
        indices = self.chosen.columns(role, [column.heading or "" for column in self.columns])
        return None if indices is None else [self.columns[index] for index in indices]

    def free(self, *kinds: Kind) -> list[Column]:
        """Return the columns of these kinds to which the person has given no role."""
        taken = {column for role in ROLES for column in self.given(role) or ()}
        return [column for column in self.of_kind(*kinds) if column not in taken]

    def settle(
        self,
        options: Options,
        key: str,
        beside: Mapping[str, Column] | None = None,
        **roles: Sequence[Column],
    ) -> None:
        """Report the reading, say what it keeps `beside` or leaves out, and ask about any doubt."""
        reading = options.found[key] = self._reading(roles, beside or {})
        used = [column for columns in roles.values() for column in columns]
        if len(set(used)) < len(used):
            raise FormatError(f"Column {Counter(used).most_common(1)[0][0]} has two roles.")
        unused = set(self.columns) - {*used, *(beside or {}).values()}
        if kept := [each for each in (beside or {}).values() if each.cells and each not in used]:
            self.notes.append(f"Beside the vectors, kept {_some(kept, key)}")
        if others := [
            column
            for column in self.columns
            if column in unused
            and column.cells
            and not (column.counts_up and (column.is_index or not column.key))
        ]:
            self.notes.append(f"Left out {_some(others, key)}")
        for part, question in self.doubts.items():
            if getattr(self.chosen, part) is None:
                if options.asks:
                    raise ReadingError(question, key, part, written(reading.parts[part]))
                self._remarks.append(f"{question} {CHECK_THE_READING}")
        self.notes += self._remarks + encoding_notes(self.file)
        self.write_down(**roles)

    def write_down(self, **roles: Sequence[Column]) -> None:
        """Add the table's reading to its file's choices. Any other role has no column."""
        parts = dict.fromkeys(ROLES, "none") | self._parts(roles) | {"decimal": self.decimal}
        whole = TableChoices(Reading.of(parts), self.first, list(self._remarks))
        self.file.choices.tables[self.file.fingerprint] = whole

    def _parts(self, roles: dict[str, Sequence[Column]]) -> dict[str, Any]:
        """Return the parts of the reading that this kind of table has."""
        parts = dict(self.grid.parts)
        if self.grid.headings is None:
            parts |= {"header": self.header, "decimal": self.decimal}
        elif self.chosen.decimal or "decimal" in self.doubts:  # its numbers are written as text
            parts["decimal"] = self.decimal
        return parts | {role: [each.index + 1 for each in used] for role, used in roles.items()}

    def _reading(self, roles: dict[str, Sequence[Column]], beside: Mapping[str, Column]) -> Reading:
        """Return the reading with these roles, and with a preview of the table's top."""
        above = [row for row in self.grid.sample if row[0] < self.first][-PREVIEW_ROWS:]
        below = [row for row in self.grid.sample if row[0] >= self.first][:PREVIEW_ROWS]
        rows = [
            (place, [shortened(cell, PREVIEW_CHARACTERS) for cell in cells])
            for place, cells in above + below
        ]
        headings = [column.heading or "" for column in self.columns]
        kept = [column.index for column in beside.values()]
        preview = Preview(list(roles), headings, rows, self.first, kept)
        return Reading(**self._parts(roles), preview=preview)

    def rows(self) -> Iterator[list[str]]:
        """Yield every row as text, with any title or header. It is for tables of only words."""
        self.write_down()
        width = max(len(cells) for _, cells in self.grid.sample)
        if self.grid.headings:
            yield self.grid.headings
        with Stream(self.file) as stream:
            for cells in self.grid.batches(stream, width):
                yield from map(list, zip(*map(cells.texts, range(width)), strict=True))

    def batches(self, stream: Stream) -> Iterator[Cells]:
        """Yield the rows below the header, in runs."""
        for cells in self.grid.batches(stream, len(self.columns)):
            above = int((cells.places < self.first).sum())
            if body := cells[above:]:
                yield body


def _some(columns: Sequence[Column], key: str) -> str:
    """Return the end of a note that counts these columns and names the first few."""
    unlisted = len(columns) - LISTED_COLUMNS
    more = f" and {unlisted:,} more" if unlisted > 0 else ""
    listed = ", ".join(map(str, columns[:LISTED_COLUMNS]))
    return f"{counted(len(columns), 'column')} of {TITLES[key]}: {listed}{more}."


def naming_column(table: Table, by_rule: list[Column]) -> tuple[list[Column], bool]:
    """Return the column that names the rows, in a list, and whether it holds texts.

    The person's choice comes first. Otherwise it is `by_rule`, but a column of texts wins over ids.
    """
    text, names = table.given("text"), table.given("names")
    if text:
        return text, True
    if names is None:
        names = by_rule
        is_id = not names or names[0].is_headed_as_id or not names[0].cells or _is_coded(names[0])
        texts = [each for each in table.free("text") if _is_prose(each)]
        if texts and text is None and (is_id or names[0] in texts or names[0].kind == "number"):
            names = [
                max(
                    texts,
                    key=lambda each: (each.key in TEXT_HEADINGS, len("".join(set(each.cells)))),
                )
            ]
    return names, text is None and bool(names) and _is_prose(names[0])


def naming_roles(columns: list[Column], of_texts: bool) -> dict[str, list[Column]]:
    """Return the roles `names` and `text` for `Table.settle`.

    The unused one is stated as empty, so that a reading shows whether the rows are words or texts.
    """
    return {"names": [], "text": columns} if of_texts else {"names": columns, "text": []}


def _is_prose(column: Column) -> bool:
    """Return whether a column holds texts. Under a heading such as "comment", phrases will do."""
    are_phrases = 2 * sum(" " in cell for cell in column.cells) > len(column.cells)
    return are_texts(column.cells) or (column.key in TEXT_HEADINGS and are_phrases)


def _is_coded(column: Column) -> bool:
    """Return whether every cell looks like a date, an address or a serial number."""
    return column.key not in WORD_HEADINGS and all(
        re.search("[0-9/@]", cell) for cell in column.cells
    )


def word_column(columns: Sequence[Column]) -> list[Column]:
    """Return the column that most likely holds the words, in a list that is empty if none does.

    It is the text with the most distinct cells, since classes repeat. A heading settles a near tie.
    """
    # A vocabulary may begin with numerals, so the first column can be words by its heading alone.
    lead = next((each for each in columns if not each.is_index), None)
    texts = [
        each
        for each in columns
        if each.kind == "text" or (each is lead and each.key in WORD_HEADINGS)
    ]
    most = max((each.variety * len(each.cells) for each in texts), default=0)
    varied = [each for each in texts if each.variety * len(each.cells) >= NEAR_TIE * most]
    return sorted(varied, key=lambda each: each.key not in WORD_HEADINGS)[:1]


def is_total(name: str) -> bool:
    """Return whether a row or column is named as a total."""
    return len(name) <= LONGEST_TOTAL and bool(TOTAL.search(name))


def _column(index: int, heading: str | None, rows: list[list[str]], grid: Grid) -> Column:
    """Return one column of these rows, with the kind that its cells show."""
    cells = [row[index] for row in rows if index < len(row) and row[index]]
    kinds = Counter(map(kind_of, cells))
    kind: Kind = "number" if kinds["number"] else "empty"
    if kinds["list"] and 2 * kinds["list"] >= len(cells):
        kind = "list"
    elif kinds["text"] or kinds["list"] or index in grid.texts:
        # A stray word among numbers is a faulty number. But the first column, or one that the
        # format declares as text, may hold words of which most are numerals.
        may_hold_words = index == 0 or index in grid.texts
        # The share is rounded to the nearest cell, so that one stray in three cells is allowed.
        is_numeric = kinds["number"] >= int(NUMERIC_SHARE * len(cells) + 0.5)
        kind = "number" if is_numeric and not may_hold_words else "text"
    return Column(index, heading, cells, kind)


def _has_headings(cells: list[str], columns: list[Column]) -> bool:
    """Return whether a row has mostly text where the rows below have numbers."""
    below = [each for each in columns if each.kind in ("number", "list")]
    cells = ["", *cells] if len(cells) == len(columns) - 1 else cells
    kinds = [kind_of(cells[each.index]) for each in below if each.index < len(cells)]
    return kinds.count("text") > kinds.count("number") + kinds.count("list")


def _is_header(cells: list[str], columns: list[Column]) -> bool:
    """Return whether a row is a header, either of text or of rising column numbers."""
    if _has_headings(cells, columns):
        return True
    # pandas heads its columns 0, 1, 2, which would pass for data.
    numbers = [cell for cell in cells if kind_of(cell) in ("number", "list")]
    is_named = len(columns) > 1 and any(
        cell.lower() in WORD_HEADINGS | INDEX_HEADINGS
        for cell, column in zip(cells, columns, strict=False)
        if column.cells
    )
    has_fractions = any(map(is_fraction, (cell for each in columns for cell in each.cells)))
    is_unlike_the_rest = len(numbers) > 1 and has_fractions
    are_whole = all(re.fullmatch(r"\d+(\.0)?", number) for number in numbers)
    if is_named and is_unlike_the_rest and are_whole:
        return all(float(a) < float(b) for a, b in pairwise(numbers))
    return _counts_up(numbers) and (is_named or is_unlike_the_rest)


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def family(heading: str | None) -> str | None:
    """Return the pattern that a numbered heading shares with its like, or None if it has none.

    It is "d#" for d0, d1 and d2, and "#" for x, y and z.
    """
    general, parts = re.subn("[0-9]+|(?<![a-z])[xyz]$", "#", heading or "")
    return general if parts else None

"""CSV, TSV and other lines of cells. Arrow splits them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from rotcore.base.errors import LimitError
from rotcore.base.limits import MB
from rotcore.formats.files import File, Stream
from rotcore.formats.numbers import NUMBER, is_fraction, items
from rotcore.formats.reading import DELIMITERS, MOST_COLUMNS, Reading
from rotcore.formats.table.grid import SAMPLE_ROWS, Cells, Grid, Row, kind_of
from rotcore.formats.text import LONGEST_LINE, Block, as_text, line_blocks

SAMPLE_BYTES = MB // 4
"""The delimiter is chosen from so much of the file's top, since each candidate parses it anew."""
UNUSED = "\x1f"
"""A control character that stands in as the delimiter where each line is one cell."""
BARE_LIST = re.compile(r"\[[-+.0-9eE, ]+\]$", re.MULTILINE)
QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
SPACED_CELL = re.compile(r'"(?:[^"\t]|"")*"(?![^ \t])|[^ \t]+')
LINE_OVERHEAD = 50
"""Each line counts as so many bytes longer, so that very short ones do not make a huge sample."""
LEAST_LINES = 6
"""The sample has at least so many lines, however long they are, so that it gets past a header."""
SCORED_ROWS = 10
"""A delimiter is scored on the last so many rows that it splits, which are clear of any title."""
LEAST_SPLIT = 0.8
"""A delimiter must split about this share of the rows below the titles. A few may be faulty."""
SPARE_TITLES = 3
"""A delimiter must split nearly as many rows as it takes for titles, which may be so many more."""
LEAST_EVENNESS = 0.5
"""Spaces are a delimiter only if more than this share of the rows has one number of cells."""
MOST_WORDS_A_ROW = 2.5
"""Rows that average more words than this, and more words than numbers, are sentences."""
UNSPLIT_EVENNESS = 0.01
"""This score for using no delimiter is so low that it loses a tie to any delimiter that fits."""
QUOTED_LINES = 0.9
"""With so many quoted cells for each line, the quotes are the file's and not its words' own."""


def grid(file: File, chosen: Reading) -> Grid:
    """Return the file's grid, split by the chosen delimiter or else by the best one.

    The best splits nearly every row. Among several that do, it is the one that finds most numbers.
    """
    with Stream(file) as stream:
        top = _top(line_blocks(stream))
    names = [chosen.delimiter] if chosen.delimiter else DELIMITERS
    found = []
    for name in names:
        dialect = Dialect.of(DELIMITERS[name], top)
        if chosen.delimiter or dialect.usual > 1 or name == "none":
            rows = dialect.sample(top)
            found.append((_merit(rows, name), name, dialect, rows))
    _, name, dialect, rows = max(found, key=lambda each: each[0])
    return Grid(
        rows, lambda stream, width: dialect.batches(line_blocks(stream), width), {"delimiter": name}
    )


def _top(blocks: Iterator[Block]) -> list[bytes]:
    """Return the first lines of a file, from which its delimiter is chosen."""
    lines: list[bytes] = []
    size = 0
    for block in blocks:
        for line in block.lines:
            lines.append(line)
            size += len(line) + LINE_OVERHEAD
            if size > SAMPLE_BYTES and len(lines) >= LEAST_LINES:
                return lines
    return lines


def _merit(rows: list[Row], name: str) -> tuple[float, ...]:
    """Return a key that is greater for the delimiter that splits these rows better.

    In order, it says whether the delimiter fits at all, whether it is a tab, how many numbers it
    finds in a row, how little text it leaves, and how even the rows are.
    """
    sizes = [len(cells) for _, cells in rows]
    titles = next((index for index, size in enumerate(sizes) if size > 1), len(rows))
    split = [cells for _, cells in rows if len(cells) > 1]
    scored = split[-SCORED_ROWS:]
    late = [cell for cells in scored for cell in cells]
    kinds = Counter(map(kind_of, late))
    numbers = kinds["number"] + sum(len(items(cell)) for cell in late if kind_of(cell) == "list")
    evenness = max(Counter(sizes[titles:]).values(), default=0) / max(len(rows) - titles, 1)
    fits = len(split) > max(
        LEAST_SPLIT * (len(rows) - titles) - 1, titles - SPARE_TITLES, 0 if numbers else 1
    )
    if name == "space":  # sentences have spaces too
        is_numbered = [any(map(NUMBER.fullmatch, cells)) for cells in split[1:]]
        fits &= evenness > LEAST_EVENNESS
        fits &= (kinds["list"] > 0 or all(is_numbered)) and numbers > 0
        fits &= kinds["text"] <= max(MOST_WORDS_A_ROW * len(scored), numbers)
    if name == "none":
        return True, False, numbers, 0, UNSPLIT_EVENNESS
    return (
        fits,
        name == "tab",
        numbers / max(len(scored), 1),
        -kinds["text"] if numbers else 0,
        evenness,
    )


@dataclass(frozen=True)
class Dialect:
    """How a file's lines are split into cells."""

    delimiter: str
    usual: int
    """How many cells most lines have."""

    @classmethod
    def of(cls, delimiter: str, lines: list[bytes]) -> "Dialect":
        """Return the dialect with this delimiter, and the number of cells that it usually gives."""
        dialect = cls(delimiter, 0)
        text = dialect._quoted.sub("", dialect._prepared(lines))
        sizes = Counter(line.count(dialect._mark) + 1 for line in text.split("\n"))
        return replace(dialect, usual=max(sizes, key=lambda size: (size > 1, sizes[size])))

    @property
    def _mark(self) -> str:
        """The character at which Arrow splits. Spaces between cells have become tabs by then."""
        return {" ": "\t", "": UNUSED}.get(self.delimiter, self.delimiter)

    @cached_property
    def _opening(self) -> str:
        """The pattern of a quote that opens a quoted cell.

        A quote that is a whole cell is a word.
        """
        mark = self._mark
        if self.usual < 2:
            return rf'"(?<![^{mark}\n]")(?![{mark}\n][^"]*\n)'
        # A quote just before a line break may open a cell of several lines. It is the row's last
        # cell instead only if a numbered row follows, or the text ends.
        ends_a_row = rf'(?<=[{mark}]")\n(?:[0-9]+[{mark}][^"]*\n|\Z)'
        return rf'"(?<![^{mark}\n]")(?![{mark}][^"]*\n|{ends_a_row})'

    @cached_property
    def _quoted(self) -> re.Pattern[str]:
        """The pattern of a whole quoted cell."""
        return re.compile(rf'{self._opening}[^"]*+(?:""[^"]*+)*+" *(?![^{self._mark}\n])')

    def sample(self, lines: list[bytes]) -> list[Row]:
        """Return the first rows that are not blank, with their line numbers."""
        whole, _ = self._whole_records(self._prepared(lines))
        parts = self._split(whole or self._prepared(lines), 1)
        rows = (
            (place, [cell.strip(" ") for cell in cells])
            for table, places in parts
            for place, *cells in zip(places.tolist(), *table.to_pydict().values(), strict=True)
        )
        return list(islice((row for row in sorted(rows) if any(row[1])), SAMPLE_ROWS))

    def batches(self, blocks: Iterable[Block], width: int) -> Iterator[Cells]:
        first, rest = 1, ""
        for block in blocks:
            text = rest + self._prepared(block.lines)
            text, rest = (text, "") if block.unfinished else self._whole_records(text)
            yield self._cells(text, first, width, block.unfinished)
            first += text.count("\n")
        yield self._cells(rest, first, width, False)

    def _prepared(self, lines: list[bytes]) -> str:
        """Return the lines as text that Arrow can split, with one kind of line break."""
        text = as_text(b"\n".join([*lines, b""]))
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "]" in text:  # a list that was printed with no quotes around it
            text = BARE_LIST.sub(lambda found: f"[{'|'.join(items(found[0]))}]", text)
        # Arrow sees a quoted cell only if no space comes before its quote.
        if self._mark in ",;|" and '"' in text and f'{self._mark} "' in text:
            inside = rf"[^{self._mark}\n]"
            text = re.sub(rf"(?<!{inside}) *({QUOTED}) *(?!{inside})", r"\1", text)
        if self.delimiter == " ":
            text = "\n".join("\t".join(self._between_spaces(line)) for line in text.split("\n"))
        return text

    def _between_spaces(self, line: str) -> list[str]:
        """Return a line's cells.

        Surplus ones are joined into a phrase, unless they are fractions.
        """
        cells = SPACED_CELL.findall(line)
        if self.usual and (surplus := len(cells) - self.usual) > 0:
            start = next((i for i, cell in enumerate(cells) if not NUMBER.fullmatch(cell)), 0)
            phrase = slice(start, start + surplus + 1)
            if not any(map(is_fraction, cells[phrase][1:])):
                cells[phrase] = [" ".join(cells[phrase])]
        return cells

    def _whole_records(self, text: str) -> tuple[str, str]:
        """Return the text's whole rows, and the rest: a row whose quoted cell is not closed yet."""
        if '"' not in text:
            return text, ""
        masked = self._quoted.sub(lambda cell: "_" * len(cell[0]), text)
        unclosed = re.search(rf'{self._opening}[^"]*+(?:""[^"]*+)*+\Z', masked)
        if not unclosed or len(text) - unclosed.start() > LONGEST_LINE:
            return text, ""
        end = masked.rfind("\n", 0, unclosed.start()) + 1
        return text[:end], text[end:]

    def _with_sound_quotes(self, text: str) -> str:
        """Return the text with quotes that belong to a word escaped, so that it is valid CSV."""
        mark = self._mark
        literal = rf'"(?<![^{mark}\n]")[^{mark}\n]*'
        quoted = self._quoted.findall(text)
        # Files with tabs, spaces or one cell a line are mostly written with no quoting. There,
        # quotes count as CSV's only if nearly every line has them, or some cell needs them.
        is_quoting = (
            mark in ",;|"
            or (
                '"' not in self._quoted.sub("", text)
                and (
                    len(quoted) >= max(QUOTED_LINES * text.strip().count("\n"), 2)
                    or bool(re.match(f"{QUOTED}\t{QUOTED}", text))  # R's header
                    or any(re.search(r'[\t\n",;]', cell[1:-1]) for cell in quoted)
                    or (self.delimiter == " " and any(" " in cell for cell in quoted))
                )
            )
        )
        return re.sub(
            f"({self._quoted.pattern})|{literal}" if is_quoting else f"(){literal}",
            lambda cell: cell[1] or '"' + cell[0].replace('"', '""') + '"',
            text,
        )

    def _split(self, text: str, first: int) -> list[tuple[Any, Any]]:
        """Return an Arrow table for each number of cells that rows have, with those rows' lines."""
        import pyarrow.compute as pc

        if not text:
            return []
        text = self._with_sound_quotes(text) if '"' in text else text
        odd: defaultdict[int, list[Any]] = defaultdict(list)
        usual = self._parse(text, self.usual, odd)
        taken = [row.number - 1 for rows in odd.values() for row in rows]
        parts = [(usual, np.setdiff1d(np.arange(len(usual) + len(taken)), taken))]
        for size, rows in odd.items():
            table = self._parse("".join(row.text + "\n" for row in rows), size, defaultdict(list))
            parts.append((table, np.array([row.number - 1 for row in rows])))
        heights = np.ones(len(usual) + len(taken), int)
        if len(heights) < text.count("\n"):
            for table, records in parts:
                heights[records] += sum(pc.count_substring(each, "\n").to_numpy() for each in table)
        lines = first + np.cumsum(heights) - heights
        return [(table, lines[rows]) for table, rows in parts if len(table)]

    def _parse(self, text: str, size: int, odd: defaultdict[int, list[Any]]) -> Any:
        """Return an Arrow table of the rows with `size` cells. The rest go into `odd`, by size."""
        import pyarrow as pa
        from pyarrow import csv

        if size > MOST_COLUMNS:
            raise LimitError(f"A line has {size:,} cells; the limit is {MOST_COLUMNS:,}.")

        def set_aside(row: Any) -> str:
            odd[row.actual_columns].append(row)
            return "skip"

        names, content = list(map(str, range(size))), text.encode()
        return csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            csv.ParseOptions(
                delimiter=self._mark,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    def _cells(self, text: str, first: int, width: int, unfinished: bool) -> Cells:
        """Return the text's rows that are not blank, in order, cut or padded to `width` cells."""
        import pyarrow as pa
        import pyarrow.compute as pc

        parts = self._split(text, first)
        if len(parts) == 1 and (table := parts[0][0]).num_columns == width:
            ends = pc.binary_length(pc.ascii_trim(table.column(width - 1), " "))
            if pc.min(ends).as_py():  # every row is full, as is usual
                return Cells(table, parts[0][1], np.full(len(table), width), unfinished)
        schema = pa.schema([(str(index), pa.string()) for index in range(width)])
        tables, places, lengths = [schema.empty_table()], [np.empty(0, int)], [np.empty(0, int)]
        for table, lines in parts:
            size = table.num_columns
            flat = pa.concat_arrays([column.combine_chunks() for column in table.columns])
            filled = pc.binary_length(pc.ascii_trim(flat, " ")).to_numpy().reshape(size, -1) > 0
            kept = filled.any(axis=0)
            extents = size - filled[::-1].argmax(axis=0)
            tables.append(table.select(range(min(size, width))).filter(kept))
            places.append(lines[kept])
            lengths.append(np.maximum(extents, min(size, width))[kept])
        order = np.argsort(np.concatenate(places))
        table = pa.concat_tables(tables, promote_options="default").take(order)
        return Cells(
            table, np.concatenate(places)[order], np.concatenate(lengths)[order], unfinished
        )

"""A person's annotations as CSV, out and back in."""

import io
import re
from collections.abc import Iterable

from rotcore.base.errors import FormatError, LimitError
from rotcore.base.limits import MB
from rotcore.base.wording import quoted
from rotcore.components.annotations import Annotation
from rotcore.formats.files import File, Stream, refuse_stand_in
from rotcore.formats.numbers import RowError
from rotcore.formats.reading import Reading
from rotcore.formats.table import is_table, open_table
from rotcore.methods.table import METHODS
from rotcore.present import Row
from rotcore.present.files.spreadsheet import write_csv

COLUMNS = ["method", "component", "name", "note"]
NEEDED = {"method", "name", "note", "word_1"}
MOST_MB = 5
"""The largest file that is imported. It is read into memory, and may come from a stranger."""
MOST_ANNOTATIONS = 5000
"""The most that are imported at once, since each must be looked for among the components."""
MOST_DIGITS = 9
"""A component's number is only a hint, so an absurdly long one is cut and not refused."""

NOT_TEXT = re.compile(
    r"[\s=+\-@']|[$€£(.]?\d[\d\s.,:/%eE+)-]*([ap]m)?$|(true|false)$|#[a-z/0]+[!?]?$"
    r"|\d*-?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(-?\d+|(?<=\d-...))$",
    re.IGNORECASE,
)
"""What a spreadsheet would run, or turn into a number, a date or a truth value.

Unlike other exports, this file is meant to be edited in one and imported again, and a note is lost
if its words come back changed. So all of these get an apostrophe, which the import takes off.
"""


def annotations_csv(annotations: Iterable[Annotation]) -> bytes:
    """Return the annotations as CSV, each with the words by which its component is found."""
    ordered = list(annotations)  # the order decides which name is a component's title
    width = max((len(each.words) for each in ordered), default=1)
    rows: list[Row] = [
        [each.method, each.k, each.name, each.text, *each.words, *[""] * (width - len(each.words))]
        for each in ordered
    ]
    headings, out = [*COLUMNS, *(f"word_{place + 1}" for place in range(width))], io.BytesIO()
    write_csv(out, [headings, *rows], guarded=_kept_as_text)
    return out.getvalue()


def _kept_as_text(text: str) -> str:
    """Return the text, with an apostrophe before it if a spreadsheet would change it."""
    return f"'{text}" if NOT_TEXT.match(text) else text


def _as_written(cell: str) -> str:
    """Return a cell without the apostrophe that `_kept_as_text` put before it."""
    return cell[1:] if cell.startswith("'") and NOT_TEXT.match(cell[1:]) else cell


def read_annotations(file: File) -> list[Annotation]:
    """Return the annotations in an exported file, which a spreadsheet may have saved since."""
    if (file.size or 0) > MOST_MB * MB:
        raise LimitError(f"{file.name} is larger than the limit of {MOST_MB} MB.")
    refuse_stand_in(file)
    not_notes = FormatError(
        f"{file.name} is not a file of notes. It needs the columns {', '.join(COLUMNS)}, word_1."
    )
    if not is_table(file):
        raise not_notes
    table = open_table(file, Reading())
    for line, cells in table.grid.sample:
        if {cell.lower() for cell in cells} >= NEEDED:
            table = table.headed(line)
            break
    if not {column.key for column in table.columns} >= NEEDED:
        raise not_notes
    annotations: list[Annotation] = []
    with Stream(file) as stream:
        for run in table.batches(stream):
            columns = {each.key or "": run.texts(each.index) for each in table.columns}
            for row, place in enumerate(run.places):
                if run.lengths[row] > len(table.columns):
                    raise RowError(place, "more cells than the header; put its note in quotes")
                found = {key: _as_written(texts[row].strip(" ")) for key, texts in columns.items()}
                annotations.append(_annotation(place, found))
            if len(annotations) > MOST_ANNOTATIONS:
                raise LimitError(
                    f"{file.name} has more than {MOST_ANNOTATIONS:,} notes, the limit."
                )
    return annotations


def _annotation(place: int, cells: dict[str, str]) -> Annotation:
    """Return the annotation in one row. `place` says where the row is, for an error."""
    keys = sorted(
        (key for key in cells if key.startswith("word_")), key=lambda key: (len(key), key)
    )
    words = [cells[key] for key in keys if cells[key]]
    if cells["method"].lower() not in METHODS:
        raise RowError(place, f"the unknown method {quoted(cells['method'])}")
    if not words:
        raise RowError(place, "no words by which to find its component")
    k = cells.get("component", "").removesuffix(".0")
    number = int(k[:MOST_DIGITS]) if k.isdecimal() else 0
    return Annotation(cells["method"].lower(), number, words, cells["name"], cells["note"])

"""A person's notes as CSV, out and back in."""

import csv
import io
from collections.abc import Iterable

from rotcore.components.anchors import ANCHOR_WORDS
from rotcore.components.notes import Note
from rotcore.errors import FormatError, LimitError, quoted
from rotcore.export.spreadsheet import Row, to_csv, unguard
from rotcore.formats import File
from rotcore.formats.corpus import Corpus
from rotcore.limits import MB, current_limits
from rotcore.rotations.methods import METHODS

WORD_COLUMNS = [f"word_{place}" for place in range(1, ANCHOR_WORDS + 1)]
COLUMNS = ["method", "component", "name", "note", *WORD_COLUMNS]
NOTES_MB = 5
MOST_NOTES = 5000


def notes_csv(notes: Iterable[Note]) -> bytes:
    ordered = sorted(notes, key=lambda note: (note.method, note.k))
    rows: list[Row] = [
        [
            note.method,
            note.k,
            note.name,
            note.text,
            *[*note.words, *[""] * ANCHOR_WORDS][:ANCHOR_WORDS],
        ]
        for note in ordered
    ]
    return to_csv([COLUMNS, *rows])


def read_notes(name: str, content: bytes) -> list[Note]:
    if len(content) > NOTES_MB * MB:
        raise LimitError(f"{name} is larger than the limit of {NOTES_MB} MB.")
    encoding = Corpus(File.of(name, content), None, current_limits(), punctuation=False).encoding
    text = content.decode(encoding, "backslashreplace").removeprefix("\ufeff")
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        for cells in reader:
            header = [cell.strip().lower() for cell in cells]
            if {"method", "name", "note", WORD_COLUMNS[0]} <= set(header):
                rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
                if len(rows) > MOST_NOTES:
                    raise LimitError(f"{name} has more than the limit of {MOST_NOTES:,} notes.")
                return [_note(line, header, row) for line, row in rows]
    raise FormatError(f"{name} is not a file of notes. It needs the columns {', '.join(COLUMNS)}.")


def _note(line: int, header: list[str], row: list[str]) -> Note:
    values = (unguard(cell.strip(" ")) for cell in row)
    cells = dict.fromkeys(COLUMNS, "") | dict(zip(header, values, strict=False))
    words = [cells[column] for column in WORD_COLUMNS if cells[column]]
    if "".join(row[len(header) :]).strip():
        raise FormatError(f"Line {line:,} has more cells than the header. Put its note in quotes.")
    if cells["method"].lower() not in METHODS:
        raise FormatError(f"Line {line:,} has the unknown method {quoted(cells['method'])}.")
    if not words:
        raise FormatError(f"Line {line:,} has no words, so its component cannot be found.")
    k = int(cells["component"][:9]) if cells["component"].isdecimal() else 0
    return Note(cells["method"].lower(), k, words, cells["name"], cells["note"])

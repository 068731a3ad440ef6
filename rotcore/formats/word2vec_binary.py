"""word2vec binary: a `count dims` line, then each word, a space and its float32 values."""

import re
from collections.abc import Iterator

import numpy as np

from rotcore.errors import FormatError
from rotcore.formats.files import File, Stream
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.text import BROKEN, CONTROL, as_bytes, as_token
from rotcore.limits import MB

HEADER = re.compile(rb"[ \t]*([0-9]{1,18}) +([0-9]{1,18}) *\r?\n")


def recognises(file: File, encoding: str | None) -> bool:
    header = HEADER.match(file.head)
    body = file.head[header.end() :][:4096] if header else b""
    return bool(CONTROL.search(body) or BROKEN.search(as_token(body)[:-3] + "."))


def read(stream: Stream, options: Options) -> Rows:
    header = HEADER.match(stream.file.head)
    assert header
    stream.take(header.end())
    rows = Rows(int(header[2]), declared=int(header[1]), encoding=options.encoding or "utf-8")
    rows.batches = _batches(stream, rows, 4 * options.limits.token_characters + 2)
    return rows


def _batches(stream: Stream, rows: Rows, longest_token: int) -> Iterator[Batch]:
    width = 4 * rows.dimensions
    data, place = b"", 1
    while chunk := stream.take(MB):
        data += chunk
        view, start = memoryview(data), 0
        raw, values = [], []
        while 0 <= (space := data.find(b" ", start, start + longest_token)) < len(data) - width:
            # The C tool ends each vector with a newline, and gensim does not.
            raw.append(data[start:space].removeprefix(b"\n"))
            start = space + 1 + width
            values.append(view[space + 1 : start])
        tokens = as_token(b" ".join(raw)).split(" ") if raw else []
        if place == 1 and _are_pieces_of_numbers(tokens):
            raise FormatError(
                f"The rows of {stream.file.name} do not hold {rows.dimensions:,} float32 values, "
                "as its header says. Save the vectors again as float32."
            )
        vectors = np.frombuffer(b"".join(values), "<f4").reshape(-1, rows.dimensions)
        yield Batch(tokens, vectors, range(place, place + len(tokens)))
        data, place = data[start:], place + len(tokens)
        if space < 0 and len(data) >= longest_token:
            raise FormatError(
                f"Row {place:,} of {stream.file.name} does not start with a word of a length "
                "within the limit. The file is damaged: download or save it again."
            )
    if data.strip():
        rows.cut_short_at = place


def _are_pieces_of_numbers(tokens: list[str]) -> bool:
    garbled = sum(
        bool(CONTROL.search(as_bytes(token)) and BROKEN.search(token)) for token in tokens
    )
    return garbled > 1 and 4 * garbled > len(tokens)

"""word2vec binary: a `count dims` line, then each word, a space and its float32 values."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rotcore.base.arrays import FLOAT32_BYTES, Floats
from rotcore.base.errors import FormatError
from rotcore.formats.files import File, Stream
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.text import CHUNK, CONTROL, MOST_LETTER_BYTES, SNIFFED_BYTES, as_text, is_utf8

HEADER = re.compile(rb"[ \t]*([0-9]{1,18}) +([0-9]{1,18}) *\r?\n")
WORD_PART = re.compile(rb"[^\x00-\x20]{1,200} ")
CHECKED_VALUES = 16
"""The rest of a phrase would lie at the start of a vector, so only so many values are checked."""
ABSURDLY_LARGE = 1e12
"""No real vector has so large a value, but letters that are read as float32 often give one."""
ABSURDLY_SMALL = 1e-15
"""Nor does one start with so small a value, which a space that is read as an exponent gives."""
TOKENS_FOR_EACH_GARBLED = 4
"""If more than one word in so many is garbled, the rows are not the size that the header says."""


def recognises(file: File) -> bool:
    header = HEADER.match(file.head)
    body = file.head[header.end() :][:SNIFFED_BYTES] if header else b""
    # The cut may fall inside a letter, so the last word of a full sample is left out.
    whole_words = body.rpartition(b" ")[0] if len(body) == SNIFFED_BYTES else body
    return bool(CONTROL.search(body) or not is_utf8(whole_words))


def read(stream: Stream, options: Options) -> Rows:
    header = HEADER.match(stream.file.head)
    assert header
    stream.take(header.end())
    rows = Rows(int(header[2]), declared=int(header[1]))
    # A word may have a line break before it, and has a space after it.
    rows.batches = _batches(stream, rows, MOST_LETTER_BYTES * options.limits.token_characters + 2)
    return rows


def _batches(stream: Stream, rows: Rows, longest_token: int) -> Iterator[Batch]:
    data, place = b"", 1
    while chunk := stream.take(CHUNK):
        data += chunk
        tokens, vectors, used = _split(data, rows.dimensions, longest_token, with_phrases=False)
        if _are_absurd(vectors).any():
            tokens, vectors, used = _split(data, rows.dimensions, longest_token, with_phrases=True)
        if place == 1 and _are_pieces_of_numbers(tokens):
            raise FormatError(
                f"The rows of {stream.file.name} do not hold {rows.dimensions:,} float32 values, "
                "as its header says. Save the vectors again as float32."
            )
        rows.row_bytes = rows.row_bytes or used / max(len(tokens), 1)
        words = as_text(b"\n ".join(tokens), stream.file.encoding).split("\n ") if tokens else []
        yield Batch(words, vectors, range(place, place + len(tokens)))
        data, place = data[used:], place + len(tokens)
        if len(data) >= longest_token and b" " not in data[:longest_token]:
            raise FormatError(
                f"Row {place:,} of {stream.file.name} does not start with a word of a length "
                "within the limit. The file is damaged: download or save it again."
            )
    if data.strip():
        rows.cut_short_at = place


def _split(
    data: bytes, dimensions: int, longest: int, with_phrases: bool
) -> tuple[list[bytes], Floats, int]:
    """Return the words and vectors of the data's whole rows, and how many bytes those take."""
    view, width, start = memoryview(data), FLOAT32_BYTES * dimensions, 0
    tokens, values = [], []
    while 0 <= (space := data.find(b" ", start, start + longest)) < len(data) - width:
        if with_phrases and (space := _end_of_phrase(data, space, dimensions)) >= len(data) - width:
            break
        # The C tool ends each vector with a newline, and gensim does not.
        tokens.append(data[start:space].removeprefix(b"\n"))
        start = space + 1 + width
        values.append(view[space + 1 : start])
    vectors = np.frombuffer(b"".join(values), "<f4").reshape(-1, dimensions)
    return tokens, vectors, start


def _are_absurd(vectors: Floats) -> NDArray[np.bool_]:
    """Return which rows begin with values that look like text that was read as float32."""
    sizes = np.abs(vectors[:, :CHECKED_VALUES])
    return np.asarray(
        ((sizes > ABSURDLY_LARGE) & (sizes < np.inf)).any(axis=1)
        | ((sizes[:, 0] > 0) & (sizes[:, 0] < ABSURDLY_SMALL))
    )


def _end_of_phrase(data: bytes, space: int, dimensions: int) -> int:
    """Return the position of the space that really ends a word, from this one on.

    gensim writes "los angeles" with its space, which looks like the end of the word.
    """
    width = FLOAT32_BYTES * dimensions
    while (more := WORD_PART.match(data, space + 1)) and space + width < len(data):
        vector = np.frombuffer(data, "<f4", dimensions, space + 1)
        if not is_utf8(more[0]) or not _are_absurd(vector[None])[0]:
            break
        space = more.end() - 1
    return space


def _are_pieces_of_numbers(tokens: list[bytes]) -> bool:
    """Return whether many of the words are really bytes from the middle of vectors."""
    garbled = sum(bool(CONTROL.search(token) and not is_utf8(token)) for token in tokens)
    return garbled > 1 and TOKENS_FOR_EACH_GARBLED * garbled > len(tokens)

"""Bytes to text. Every reader of text starts from `chunks`, which gives UTF-8."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from rotcore.base.errors import FormatError, LimitError
from rotcore.base.limits import MB
from rotcore.formats.files import HEAD_BYTES, File, Stream

CHUNK = 2 * MB
"""Text is read so many bytes at a time, which bounds the memory that a long file takes."""
LONGEST_LINE = 4 * MB
"""A line is held whole until it ends, so a file with no line breaks must be refused."""
SAMPLE_LINES = 60
"""A format of text is recognised by so many of its first lines."""
SAMPLE_WORDS = 500
"""The search for words beyond ASCII, from which to guess the encoding, ends once it has so many."""
MOST_SAMPLE_WORDS = 10 * SAMPLE_WORDS
"""One chunk may hold far more such words. Only so many are kept, to keep the guess quick."""
SAMPLE_CHUNKS = 12
"""The search also ends after so many chunks that have any such word, however few it has found."""
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")

_encodings: WeakKeyDictionary[File, str] = WeakKeyDictionary()
SNIFFED_BYTES = 4096
"""So many bytes are enough to tell text from binary data."""
BYTES_FOR_EACH_CONTROL = 50
"""Text has at most one control character in so many bytes. Random bytes have about one in 12."""
LONGEST_BLANK = MB // 2
"""A chunk of so much blank space is refused, since no limit on rows would ever end such a file."""
MOST_LETTER_BYTES = 4
"""The most bytes that one character takes, in UTF-8 or in a NumPy array."""


@dataclass(frozen=True)
class Block:
    first: int
    """The number of its first line."""
    text: bytes
    """Whole lines, each with its break."""
    newline: bytes
    unfinished: bool = False
    """Whether the text is what follows the file's last line break."""

    @cached_property
    def lines(self) -> list[bytes]:
        return [self.text] if self.unfinished else self.text.split(self.newline)[:-1]


def as_text(raw: bytes, encoding: str | None = None) -> str:
    """Return the bytes as text, in which a broken byte stays visible as \\xNN."""
    return raw.decode(encoding or "utf-8", "backslashreplace")


def is_utf8(raw: bytes) -> bool:
    return raw.decode(errors="ignore").encode() == raw


def encoding_of(file: File) -> str:
    """Return the encoding that the person named, or that was guessed when it was first read."""
    if file not in _encodings:
        earlier = file.earlier and file.earlier.encodings.get(file.fingerprint)
        name = codecs.lookup(file.encoding or earlier or _guess_encoding(file)).name
        _encodings[file] = file.choices.encodings[file.fingerprint] = name
    return _encodings[file]


def _guess_encoding(file: File) -> str:
    """Return UTF-8 if most of the file's words are that, and otherwise what chardet names."""
    words = _words_beyond_ascii(file)
    # word2vec cuts long words inside a letter, and one such word makes chardet rule out UTF-8.
    if 2 * sum(map(is_utf8, words)) >= len(words):
        return "utf-8"
    from chardet import EncodingEra, detect

    eras = EncodingEra.ALL & ~EncodingEra.MAINFRAME
    return detect(b" ".join(words), encoding_era=eras, prefer_superset=True)["encoding"] or "utf-8"


def _words_beyond_ascii(file: File) -> list[bytes]:
    """Return a sample of the file's words that are not plain ASCII.

    A file of vectors is nearly all digits, which say nothing of its encoding.
    """
    words: list[bytes] = []
    with Stream(file) as stream:
        telling = (chunk for chunk in iter(lambda: stream.take(CHUNK), b"") if not chunk.isascii())
        for chunk in islice(telling, SAMPLE_CHUNKS):
            letters = chunk.translate(bytes.maketrans(b",;", b"  "), b"0123456789.-")
            words += [word for word in letters.split() if not word.isascii()]
            if len(words) >= SAMPLE_WORDS:
                break
    return words[:MOST_SAMPLE_WORDS]


def encoding_notes(file: File) -> list[str]:
    """Return a note if the file's text has been read in an encoding other than Unicode's."""
    encoding = _encodings.get(file, "utf-8")
    if encoding.startswith("utf"):
        return []
    return [f"Read the text as {encoding}. If words look wrong, name the encoding."]


def chunks(stream: Stream, file: File | None = None) -> Iterator[bytes]:
    """Yield the stream's text in pieces of UTF-8, with no byte-order mark.

    If the stream is only a part of a file, `file` is the whole, from which the encoding is guessed.
    """
    file = file or stream.file
    decoder, mark = None, codecs.BOM_UTF8
    while chunk := stream.take(CHUNK):
        # Until a byte beyond ASCII comes, there is nothing to decide.
        if not decoder and (file.encoding or not chunk.isascii()) and encoding_of(file) != "utf-8":
            decoder = codecs.getincrementaldecoder(encoding_of(file))("backslashreplace")
        try:
            text = decoder.decode(chunk).encode(errors="replace") if decoder else chunk
        except UnicodeError as error:
            raise FormatError(f"{file.name} is not {encoding_of(file)} text: {error}.") from error
        yield text.removeprefix(mark)
        mark = b""


def texts(stream: Stream) -> Iterator[str]:
    """Yield the stream's text in decoded pieces."""
    return codecs.iterdecode(chunks(stream), "utf-8", "backslashreplace")


def line_blocks(stream: Stream) -> Iterator[Block]:
    """Yield the stream's text in blocks of whole lines, and then any unfinished last line."""
    number, rest, newline = 1, b"", b""
    for chunk in chunks(stream):
        newline = newline or (b"\r" if b"\r" in chunk and b"\n" not in chunk else b"\n")
        if len(chunk) >= LONGEST_BLANK and chunk.isspace():
            raise LimitError(f"From line {number:,}, {stream.file.name} is only blank space.")
        if end := chunk.rfind(newline) + 1:
            yield Block(number, b"".join([rest, memoryview(chunk)[:end]]), newline)
            number += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(newline)))
            rest = b""
        rest += chunk[end:]
        if len(rest) > LONGEST_LINE:
            raise LimitError(
                f"Line {number:,} of {stream.file.name} is longer than the limit of "
                f"{LONGEST_LINE // MB} MB. Each row needs a line of its own."
            )
    if rest:
        yield Block(number, rest, newline, unfinished=True)


def opening(file: File) -> bytes:
    """Return the file's head as UTF-8."""
    with Stream(File.of(file.name, file.head)) as stream:
        return b"".join(chunks(stream, file))


def opening_lines(file: File) -> list[str]:
    """Return the first whole lines that are not blank, by which a format is recognised."""
    text = opening(file)
    lines = text.split(b"\n" if b"\n" in text else b"\r")
    if len(file.head) == HEAD_BYTES and len(lines) > 1:
        lines.pop()
    filled = (as_text(line.rstrip(b"\r")) for line in lines if line.strip())
    return list(islice(filled, SAMPLE_LINES))


def is_text(file: File) -> bool:
    """Return whether a file is text: by its byte-order mark, its named encoding or its bytes."""
    head = file.head[:SNIFFED_BYTES]
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return (
        is_wide
        or file.encoding not in (None, "utf-8")
        or BYTES_FOR_EACH_CONTROL * len(CONTROL.findall(head)) <= len(head)
    )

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
LONGEST_LINE = 4 * MB
SAMPLE_LINES = 60
SAMPLE_WORDS, SAMPLE_CHUNKS = 500, 12
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")

_encodings: WeakKeyDictionary[File, str] = WeakKeyDictionary()


@dataclass(frozen=True)
class Block:
    first: int
    """The number of its first line."""
    text: bytes
    """Whole lines, each with its break."""
    newline: bytes
    unfinished: bool = False
    """It is what follows the file's last line break."""

    @cached_property
    def lines(self) -> list[bytes]:
        return [self.text] if self.unfinished else self.text.split(self.newline)[:-1]


def as_text(raw: bytes, encoding: str | None = None) -> str:
    """A broken byte stays visible, as \\xNN."""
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
    """A file of vectors is nearly all digits, which say nothing of its encoding."""
    words: list[bytes] = []
    with Stream(file) as stream:
        telling = (chunk for chunk in iter(lambda: stream.take(CHUNK), b"") if not chunk.isascii())
        for chunk in islice(telling, SAMPLE_CHUNKS):
            letters = chunk.translate(bytes.maketrans(b",;", b"  "), b"0123456789.-")
            words += [word for word in letters.split() if not word.isascii()]
            if len(words) >= SAMPLE_WORDS:
                break
    return words[: 10 * SAMPLE_WORDS]


def encoding_notes(file: File) -> list[str]:
    """For a file whose text has been read."""
    encoding = _encodings.get(file, "utf-8")
    if encoding.startswith("utf"):
        return []
    return [f"Read the text as {encoding}. If words look wrong, name the encoding."]


def chunks(stream: Stream, file: File | None = None) -> Iterator[bytes]:
    """`file` is the whole, if the stream is only a part of it."""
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
    return codecs.iterdecode(chunks(stream), "utf-8", "backslashreplace")


def line_blocks(stream: Stream) -> Iterator[Block]:
    number, rest, newline = 1, b"", b""
    for chunk in chunks(stream):
        newline = newline or (b"\r" if b"\r" in chunk and b"\n" not in chunk else b"\n")
        if len(chunk) >= MB // 2 and chunk.isspace():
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
    with Stream(File.of(file.name, file.head)) as stream:
        return b"".join(chunks(stream, file))


def opening_lines(file: File) -> list[str]:
    """The first whole lines that are not blank, by which a format is recognised."""
    text = opening(file)
    lines = text.split(b"\n" if b"\n" in text else b"\r")
    if len(file.head) == HEAD_BYTES and len(lines) > 1:
        lines.pop()
    filled = (as_text(line.rstrip(b"\r")) for line in lines if line.strip())
    return list(islice(filled, SAMPLE_LINES))


def is_text(file: File) -> bool:
    head = file.head[:4096]
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return (
        is_wide
        or file.encoding not in (None, "utf-8")
        or 50 * len(CONTROL.findall(head)) <= len(head)
    )

"""Bytes to text. A token keeps its bytes, as surrogates, until the code page is known."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rotcore.errors import FormatError, LimitError, RotcoreError, counted
from rotcore.formats.files import HEAD_BYTES, File, Stream
from rotcore.limits import MB

CHUNK = 2 * MB
LONGEST_LINE = 4 * MB
SAMPLE_LINES = 60
BROKEN = re.compile("[\udc80-\udcff]")
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


class Block(NamedTuple):
    first: int
    """The number of its first line."""
    lines: list[bytes]
    unfinished: bool = False
    """It is what follows the file's last line break."""


def as_token(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def as_bytes(token: str) -> bytes:
    return token.encode(errors="surrogateescape")


def declared_encoding(head: bytes, encoding: str | None) -> str | None:
    """The encoding that the person or a byte-order mark names, if either does."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if encoding is not None:
        try:
            b"text".decode(encoding, "backslashreplace")
        except (LookupError, ValueError) as error:
            raise RotcoreError(f"There is no text encoding called {encoding!r}.") from error
    return encoding


def guess_encoding(tokens: Iterable[str]) -> str:
    sample = list(islice((token for token in tokens if not token.isascii()), 5000))
    # One broken word makes chardet rule out UTF-8, so most must be broken before it is asked.
    if 2 * sum(bool(BROKEN.search(token)) for token in sample) <= len(sample):
        return "utf-8"
    import chardet

    guess = chardet.detect(as_bytes(" ".join(sample)), prefer_superset=True)
    return guess["encoding"] or "utf-8"


def decode(tokens: list[str], encoding: str | None = None) -> tuple[list[str], list[str]]:
    """Tokens as words, and notes on how they were read."""
    encoding = encoding or guess_encoding(tokens)
    if codecs.lookup(encoding).name != "utf-8":
        words = [as_bytes(token).decode(encoding, "backslashreplace") for token in tokens]
        return words, [f"Read the text as {encoding}. If words look wrong, name the encoding."]
    if not BROKEN.search("".join(tokens)):
        return tokens, []
    words = [as_bytes(token).decode(errors="backslashreplace") for token in tokens]
    broken = [word for word, token in zip(words, tokens, strict=True) if word != token]
    return words, [
        f"Broken UTF-8 in {counted(len(broken), 'word')} is shown as \\xNN (first: {broken[0]})."
    ]


def chunks(stream: Stream, encoding: str | None) -> Iterator[bytes]:
    """The text in pieces, as UTF-8 if its encoding is declared and as it is stored if not."""
    chunk = stream.take(CHUNK)
    declared = declared_encoding(chunk, encoding)
    decoder = codecs.getincrementaldecoder(declared)("backslashreplace") if declared else None
    mark = codecs.BOM_UTF8
    while chunk:
        try:
            text = decoder.decode(chunk).encode(errors="replace") if decoder else chunk
        except UnicodeError as error:
            raise FormatError(f"{stream.file.name} is not {declared} text: {error}.") from error
        yield text.removeprefix(mark)
        chunk, mark = stream.take(CHUNK), b""


def line_blocks(stream: Stream, encoding: str | None) -> Iterator[Block]:
    number, rest, newline = 1, b"", b""
    for chunk in chunks(stream, encoding):
        newline = newline or (b"\r" if b"\r" in chunk and b"\n" not in chunk else b"\n")
        if len(chunk) >= MB // 2 and chunk.isspace():
            raise LimitError(f"From line {number:,}, {stream.file.name} is only blank space.")
        lines = chunk.split(newline)
        lines[0] = rest + lines[0]
        rest = lines.pop()
        yield Block(number, lines)
        number += len(lines)
        if len(rest) > LONGEST_LINE:
            raise LimitError(
                f"Line {number:,} of {stream.file.name} is longer than the limit of "
                f"{LONGEST_LINE // MB} MB. Each row needs a line of its own."
            )
    if rest:
        yield Block(number, [rest], unfinished=True)


def numbered_lines(stream: Stream, encoding: str | None) -> Iterator[tuple[int, str]]:
    for first, lines, _ in line_blocks(stream, encoding):
        for number, line in enumerate(lines, first):
            yield number, as_token(line.rstrip(b"\r"))


def opening_lines(file: File, encoding: str | None, most: int | None = SAMPLE_LINES) -> list[str]:
    """The first whole lines that are not blank, by which a format is recognised."""
    with Stream(File.of(file.name, file.head)) as stream:
        text = b"".join(chunks(stream, encoding))
    lines = text.split(b"\n" if b"\n" in text else b"\r")
    if len(file.head) == HEAD_BYTES and len(lines) > 1:
        lines.pop()
    filled = (as_token(line.rstrip(b"\r")) for line in lines if line.strip(b" \t\r,;"))
    return list(islice(filled, most))


def is_text(file: File) -> bool:
    head = file.head[:4096]
    return bool(declared_encoding(head, None)) or 50 * len(CONTROL.findall(head)) <= len(head)

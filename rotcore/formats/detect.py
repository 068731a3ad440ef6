"""The table of formats, told apart by content."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from rotcore.errors import CompanionError, FormatError
from rotcore.formats import (
    fasttext,
    navec,
    npy,
    parquet,
    pickled,
    safetensors,
    table,
    word2vec_binary,
    word2vec_text,
)
from rotcore.formats.collect import Reader
from rotcore.formats.files import File
from rotcore.formats.text import is_text, opening_lines

Test = Callable[[File, str | None], bool]


@dataclass(frozen=True)
class Format:
    recognises: Test
    read: Reader
    has_words: bool = True


def _in_text(test: Test) -> Test:
    return lambda file, encoding: bool(encoding or is_text(file)) and test(file, encoding)


TRANSFORMER = Format(safetensors.recognises, safetensors.read, has_words=False)
PICKLE = Format(pickled.recognises, pickled.read)

# The first match wins: signatures, then headers, then the shape of the rows.
FORMATS = (
    Format(navec.recognises, navec.read),
    Format(parquet.recognises, parquet.read),
    Format(npy.recognises, npy.read, has_words=False),
    TRANSFORMER,
    PICKLE,
    Format(fasttext.recognises, fasttext.read),
    Format(_in_text(word2vec_text.has_header), word2vec_text.read),
    Format(word2vec_binary.recognises, word2vec_binary.read),
    Format(_in_text(table.recognises), table.read),
    Format(_in_text(table.recognises_matrix), table.read, has_words=False),
    Format(_in_text(word2vec_text.recognises), word2vec_text.read),
)


def detect(file: File, encoding: str | None) -> Format | None:
    return next((each for each in FORMATS if each.recognises(file, encoding)), None)


def refuse_stand_in(file: File) -> None:
    """Name the things that get saved in place of the file that was wanted."""
    head = file.head[:1000].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not file.head.strip(b"\xef\xbb\xbf\xff\xfe \t\r\n"):
        raise FormatError(f"{file.name} is empty. Download or save it again.")
    if head.startswith((b"<!doctype html", b"<html", b"<?xml")):
        raise FormatError(
            f"{file.name} is an HTML page, probably an error or a sign-in page that was saved in "
            "place of the file. Download the file itself."
        )
    if head.startswith(b"version https://git-lfs"):
        raise FormatError(f"{file.name} is a Git LFS pointer. Run `git lfs pull` to get the file.")
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise FormatError(f"{file.name} is an office document. Save it as CSV or plain text.")


def why_not(file: File, encoding: str | None) -> FormatError:
    """What a file is, when it is not a model."""
    refuse_stand_in(file)
    lines = opening_lines(file, encoding) if is_text(file) else []
    error = FormatError
    if npy.holds_pickles(file):
        cause = "holds pickled Python objects, which are never read. Save a plain array of floats"
    elif npy.holds_words(file):
        error = CompanionError
        cause = "is a list of words. Add the matrix of vectors that goes with it"
    elif not lines:
        cause = "is in no format that rotcore reads. Save the vectors as word2vec text or binary"
    elif len(lines) == 1 and word2vec_text.HEADER.fullmatch(lines[0]):
        cause = "has a header but no rows. Download or save it again"
    elif any(re.search(r"\s\d+:-?[\d.]+(e-?\d+)?\s+\d+:", line) for line in lines):
        cause = "has sparse rows, such as 9:0.02. Write every value of each vector"
    elif lines[0].lstrip().startswith(("{", "[")):
        error = CompanionError
        cause = "is JSON. A tokenizer.json needs its safetensors file; save other vectors as CSV"
    elif sum(len(line.split()) for line in lines) > 2 * len(lines):
        cause = "looks like a text corpus, not vectors. Train on it with `rotcore retrain`"
    else:
        error = CompanionError
        cause = "is a list of words with no vectors. Add the matrix that goes with it"
    return error(f"{file.name} {cause}.")

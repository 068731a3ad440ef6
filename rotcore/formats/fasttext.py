"""fastText binary. A word's vector is the mean of its own row and its n-grams' rows.

gensim's loader holds every n-gram, gigabytes for a published model. Here the matrix is mapped,
and gensim's hash picks out the rows of the words asked for.
"""

import mmap
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.base.errors import FormatError
from rotcore.formats.files import File, Stream, blaming
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.text import MOST_LETTER_BYTES, as_text

MAGIC = b"\xba\x16\x4f\x2f"
SETTINGS = struct.Struct("<12id")
SUPERVISED = 3
LETTER = re.compile(rb".[\x80-\xbf]*", re.DOTALL)
"""One letter as fastText counts them, even in broken UTF-8: a byte and its continuation bytes."""
ENTRY_BYTES = 10
"""What follows each word in the file: a zero byte, its count and its type."""
PLAUSIBLE_DIMENSIONS = 1 << 16
"""An old file has no signature, so it is known by plausible settings, such as fewer dimensions."""
LONGEST_NGRAM = 100
"""A header that declares longer n-grams is damaged, and would make each word very slow to read."""
BATCH_WORDS = 1000
"""N-grams are hashed in Python, so batches are small, to waste little past the words asked for."""


class Settings(NamedTuple):
    dimensions: int
    window: int
    epochs: int
    min_count: int
    negatives: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    update_rate: int
    sampling: float


def recognises(file: File) -> bool:
    if file.head.startswith(MAGIC):
        return True
    # The oldest files begin straight away with the settings.
    if len(file.head) < SETTINGS.size:
        return False
    old = Settings(*SETTINGS.unpack_from(file.head))
    has_dimensions = 0 < old.dimensions < PLAUSIBLE_DIMENSIONS
    return has_dimensions and 1 <= old.loss <= 4 and 1 <= old.model <= SUPERVISED


def read(stream: Stream, options: Options) -> Rows:
    file = stream.file
    data = mmap.mmap(stream.random_access(on_disk=True).fileno(), 0, access=mmap.ACCESS_READ)
    with blaming(file, "a fastText model"):
        is_new = file.head.startswith(MAGIC)
        version, offset = (struct.unpack_from("<i", data, 4)[0], 8) if is_new else (0, 0)
        settings = Settings(*SETTINGS.unpack_from(data, offset))
        if version == 11 and settings.model == SUPERVISED:
            settings = settings._replace(max_n=0)  # as fastText itself reads them
        offset += SETTINGS.size
        # The dictionary starts with three int32 counts, of entries, words and labels, and an int64
        # of tokens. A new file adds an int64 of pruned n-grams.
        entries, words = struct.unpack_from("<2i", data, offset)
        pruned = struct.unpack_from("<q", data, offset + 20)[0] if is_new else -1
        offset += 28 if is_new else 20
        options.limits.check_names(max(entries, 0))
        options.limits.check_size(0, settings.dimensions)
        has_room = 0 < words <= entries <= len(data) // ENTRY_BYTES
        if not (has_room and 0 <= settings.max_n <= LONGEST_NGRAM):
            raise ValueError("its header declares more than the file holds")
        tokens = []
        for _ in range(entries):
            if (end := data.find(b"\0", offset)) < 0:
                raise ValueError("it ends within the list of words")
            tokens.append(data[offset:end])
            offset = end + ENTRY_BYTES
        if is_new and (pruned >= 0 or data[offset]):
            raise FormatError(f"{file.name} is quantized (.ftz). Use its .bin or .vec file.")
        if is_new:
            offset += 1  # past the byte that says whether it is quantized
        # The matrix is its height and width as int64, and then its float32 values.
        height, width = struct.unpack_from("<2q", data, offset)
        if (height, width) != (words + settings.buckets, settings.dimensions) or height < words:
            raise ValueError("its matrix does not match its header")
        if offset + 16 + 4 * height * width > len(data):
            raise ValueError(f"it is too short for {height:,} × {width:,} values")
        matrix = np.frombuffer(data, "<f4", height * width, offset + 16).reshape(height, width)
    batches = _batches(
        file, tokens[:words], matrix, settings, MOST_LETTER_BYTES * options.limits.token_characters
    )
    return Rows(width, batches, words, ranked=True)


def _batches(
    file: File, tokens: list[bytes], matrix: Floats, settings: Settings, longest: int
) -> Iterator[Batch]:
    from gensim.models.fasttext import ft_hash_bytes

    def vector(row: int) -> Floats:
        parts = [row]
        if settings.buckets and tokens[row] != b"</s>":
            ngrams = _ngrams(tokens[row][:longest], settings.min_n, settings.max_n)
            parts += [len(tokens) + ft_hash_bytes(ngram) % settings.buckets for ngram in ngrams]
        with np.errstate(all="ignore"):
            return np.asarray(matrix[parts].mean(axis=0))

    for start in range(0, len(tokens), BATCH_WORDS):
        rows = range(start, min(start + BATCH_WORDS, len(tokens)))
        yield Batch(
            [as_text(tokens[row], file.encoding) for row in rows],
            np.array([vector(row) for row in rows]),
            [row + 1 for row in rows],
        )


def _ngrams(token: bytes, shortest: int, longest: int) -> Iterator[bytes]:
    """Yield the n-grams of a word between < and >, as fastText makes them."""
    marked = LETTER.findall(b"<" + token + b">")
    for size in range(max(shortest, 1), min(longest, len(marked)) + 1):
        edge = 1 if size == 1 else 0  # a bracket alone is not an n-gram
        for start in range(edge, len(marked) - size + 1 - edge):
            yield b"".join(marked[start : start + size])

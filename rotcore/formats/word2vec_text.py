"""word2vec and fastText text, and GloVe, which is the same without the `count dims` header."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, takewhile

import numpy as np

from rotcore.arrays import Floats
from rotcore.errors import FormatError
from rotcore.formats.files import File, Stream
from rotcore.formats.numbers import (
    NUMBER,
    RowError,
    cut_inside_a_number,
    is_fraction,
    not_a_number,
    to_numbers,
    wrong_length,
)
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.text import Block, as_text, is_text, line_blocks, opening_lines

# Some tools add a third number, such as the size of the corpus.
HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})([ \t]+[0-9]+)?[ \t]*")
FLORET = re.compile(r"([0-9]+ ){6}\S+ [^\s0-9]+ *")
PLAIN_START = re.compile(rb"-?[0-9]+\.[0-9]")
PARSERS = 3

Parsed = tuple[Batch, RowError | None]


def _trailing_numbers(line: str) -> int:
    fields = re.split("[ \t]+", line.strip(" \t"))[1:]
    return sum(1 for _ in takewhile(NUMBER.fullmatch, reversed(fields)))


def _header(lines: list[str]) -> re.Match[str] | None:
    header = HEADER.fullmatch(lines[0]) if lines else None
    is_a_row = header and header[3] and not 2 < _trailing_numbers(lines[:2][-1]) == int(header[2])
    is_pandas = header and header.groups() == ("0", "1", None)  # its headings for two columns
    return None if is_a_row or is_pandas else header


def has_header(file: File) -> bool:
    lines = opening_lines(file) if is_text(file) else []
    if lines and FLORET.fullmatch(lines[0]):
        return True
    header = _header(lines)
    return header is not None and _mostly_vectors(lines[1:], least=int(header[2]) // 2 + 1)


def recognises(file: File) -> bool:
    lines = opening_lines(file) if is_text(file) else []
    lines = lines[1:] if _header(lines) else lines
    # One whole number after a word is its count.
    has_fractions = any(is_fraction(line.split()[-1]) for line in lines if line.split())
    return _mostly_vectors(lines, least=1 if has_fractions else 2)


def _mostly_vectors(lines: list[str], least: int) -> bool:
    return bool(lines) and 2 * sum(_trailing_numbers(line) >= least for line in lines) >= len(lines)


def read(stream: Stream, options: Options) -> Rows:
    file = stream.file
    lines = opening_lines(file)
    rows = Rows(0, unit="line")
    if FLORET.fullmatch(lines[0]):
        raise FormatError(
            f"{file.name} is floret's table of hash buckets, not words. Use its .vec."
        )
    if header := _header(lines):
        rows.declared, rows.dimensions = int(header[1]), int(header[2])
        rows.row_bytes = len(file.head) / max(*map(file.head.count, b"\r\n"), 1)
    else:
        # The last line may be cut short, and a word may end in a number.
        widths = Counter(sorted(map(_trailing_numbers, lines[:-1] if len(lines) > 2 else lines)))
        rows.dimensions = max(widths, key=lambda width: (width > 0, widths[width]))
    rows.batches = _batches(stream, rows, options)
    return rows


def _batches(stream: Stream, rows: Rows, options: Options) -> Iterator[Batch]:
    read, latest = 0, deque[bytes](maxlen=200)
    blocks = line_blocks(stream)
    parsed = _parse_ahead(
        blocks if rows.declared is None else _below_header(blocks), rows.dimensions
    )
    for block, (batch, error) in parsed:
        read += len(batch.tokens)
        latest.extend(block.lines[-200:])
        if block.unfinished and batch.tokens and not latest[-1][-1:].isspace():
            ends_early = stream.broke_off or read < (rows.declared or 0) or options.must_be_whole
            written = [
                field for line in latest for field in as_text(line).split()[-rows.dimensions :]
            ]
            if cut_inside_a_number(written, ends_early):
                rows.cut_short_at = block.first
                return
        yield batch
        if error:
            later = chain(
                block.lines[error.place - block.first + 1 :],
                (line for next_block, _ in parsed for line in next_block.lines),
            )
            if not (error.is_short or block.unfinished) or any(line.strip() for line in later):
                raise error
            rows.cut_short_at = error.place


def _below_header(blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        for index, line in enumerate(block.lines, 1):
            if line.strip():
                yield Block(block.first + index, block.lines[index:])
                yield from blocks
                return


def _parse_ahead(blocks: Iterator[Block], dimensions: int) -> Iterator[tuple[Block, Parsed]]:
    """Arrow parses without the GIL, so a few blocks are in hand at once."""
    pending: deque[tuple[Block, Future[Parsed]]] = deque()
    pool = ThreadPoolExecutor(PARSERS)
    try:
        while True:
            for block in islice(blocks, PARSERS + 1 - len(pending)):
                pending.append((block, pool.submit(_parse, block, dimensions)))
            if not pending:
                return
            block, result = pending.popleft()
            yield block, result.result()
    finally:
        pool.shutdown(wait=False)  # this may be run by the collector, on one of its own threads


def _parse(block: Block, dimensions: int) -> Parsed:
    # Counting every row's fields holds the GIL, so at first only odd-looking rows get that care.
    batch, fault = _parse_rows(block, dimensions, lambda vector: not PLAIN_START.match(vector))
    if fault:
        return _parse_rows(
            block, dimensions, lambda vector: not vector or vector.count(b" ") != dimensions - 1
        )
    return batch, None


def _parse_rows(block: Block, dimensions: int, is_odd: Callable[[bytes], bool]) -> Parsed:
    tokens, numbers, places = [], [], []
    fault = None
    for place, line in enumerate(block.lines, block.first):
        if not (row := line.strip(b" \t\r")):
            continue
        token, _, vector = row.partition(b" ")
        if is_odd(vector) or b"\t" in row:
            try:
                token, vector = _split_from_the_end(line, place, dimensions)
            except RowError as error:
                fault = error
                break
        tokens.append(as_text(token))
        numbers.append(vector)
        places.append(place)
    vectors, earlier_fault = _good_rows(numbers, places, dimensions)
    return Batch(tokens[: len(vectors)], vectors, places), earlier_fault or fault


def _split_from_the_end(line: bytes, place: int, dimensions: int) -> tuple[bytes, bytes]:
    """For a row with tabs, runs of spaces, or spaces inside its word."""
    fields = line.strip(b" \t\r").rsplit(None, dimensions)
    if len(fields) == dimensions and line[:1].isspace() and NUMBER.fullmatch(as_text(fields[0])):
        fields.insert(0, b"")
    if len(fields) <= dimensions:
        raise wrong_length(place, max(len(fields) - 1, 0), dimensions)
    surplus = [as_text(field) for field in fields[0].split()[1:]]
    if fractions := sum(map(is_fraction, surplus)):
        raise wrong_length(place, dimensions + fractions, dimensions)
    return fields[0], b" ".join(fields[1:])


def _good_rows(
    rows: list[bytes], lines: list[int], dimensions: int
) -> tuple[Floats, RowError | None]:
    """The rows before the first that has something other than a number, and that row's error."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not rows:
        return np.empty((0, dimensions), np.float32), None
    if (matrix := _plain_numbers(rows, dimensions)) is not None:
        return matrix, None
    fields = pc.split_pattern(pa.array(map(as_text, rows), pa.string()), " ")
    sizes, flat = fields.value_lengths().to_numpy(), fields.flatten()
    values, is_bad = to_numbers(flat, "comma" if b"," in rows[0] else "point")
    is_bad |= pc.binary_length(flat).to_numpy() == 0
    end, fault = len(rows), None
    if is_bad.any():
        end = int(np.searchsorted(sizes.cumsum(), is_bad.argmax(), side="right"))
        fault = not_a_number(lines[end], flat[is_bad.argmax()].as_py())
    if len(wrong := np.flatnonzero(sizes[:end] != dimensions)):
        end, fault = wrong[0], wrong_length(lines[wrong[0]], sizes[wrong[0]], dimensions)
    with np.errstate(over="ignore"):
        return values[: end * dimensions].reshape(end, dimensions).astype(np.float32), fault


def _plain_numbers(rows: list[bytes], dimensions: int) -> Floats | None:
    """A matrix, if every row is `dimensions` plain numbers with one space between them."""
    import pyarrow as pa

    text = b" ".join([*rows, b""])
    spaces = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(" "))
    row_ends = np.cumsum([len(row) + 1 for row in rows]) - 1
    if (
        len(spaces) != len(rows) * dimensions
        or (spaces[dimensions - 1 :: dimensions] != row_ends).any()
    ):
        return None
    # Arrow reads the text in place, as strings that are in turn a number and a null: its space.
    offsets = np.zeros(2 * len(spaces) + 1, np.int32)
    offsets[1::2], offsets[2::2] = spaces, spaces + 1
    validity = b"\x55" * (len(spaces) // 4 + 1)
    buffers = [pa.py_buffer(buffer) for buffer in (validity, offsets, text)]
    try:
        values = pa.Array.from_buffers(pa.binary(), 2 * len(spaces), buffers).cast(pa.float32())
    except pa.ArrowInvalid:
        return None
    numbers = np.frombuffer(values.buffers()[1], np.float32, len(values))[::2]
    return np.ascontiguousarray(numbers).reshape(len(rows), dimensions)

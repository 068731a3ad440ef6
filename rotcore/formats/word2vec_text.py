"""word2vec and fastText text, and GloVe, which is the same without the `count dims` header."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, takewhile

from rotcore.formats.files import File, Stream
from rotcore.formats.numbers import FRACTION, NUMBER, RowError, parse_good_rows, wrong_length
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.text import Block, as_token, declared_encoding, line_blocks, opening_lines

HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t]*")
PLAIN_START = re.compile(rb"-?[0-9]+\.[0-9]")
PARSERS = 3

Parsed = tuple[Batch, RowError | None]


def _trailing_numbers(line: str) -> int:
    fields = re.split("[ \t]+", line.strip(" \t"))[1:]
    return sum(1 for _ in takewhile(NUMBER.fullmatch, reversed(fields)))


def has_header(file: File, encoding: str | None) -> bool:
    first, *lines = opening_lines(file, encoding) or [""]
    header = HEADER.fullmatch(first)
    return header is not None and _mostly_vectors(lines, least=int(header[2]) // 2 + 1)


def recognises(file: File, encoding: str | None) -> bool:
    lines = opening_lines(file, encoding)
    return _mostly_vectors(lines[1:] if lines and HEADER.fullmatch(lines[0]) else lines, least=1)


def _mostly_vectors(lines: list[str], least: int) -> bool:
    return bool(lines) and 2 * sum(_trailing_numbers(line) >= least for line in lines) >= len(lines)


def read(stream: Stream, options: Options) -> Rows:
    file = stream.file
    lines = opening_lines(file, options.encoding)
    rows = Rows(0, unit="line")
    rows.encoding = "utf-8" if declared_encoding(file.head, options.encoding) else None
    if header := HEADER.fullmatch(lines[0]):
        rows.declared, rows.dimensions = int(header[1]), int(header[2])
    else:
        # The last line may be cut short, and a word may end in a number.
        widths = Counter(sorted(map(_trailing_numbers, lines[:-1] if len(lines) > 2 else lines)))
        rows.dimensions = max(widths, key=lambda width: (width > 0, widths[width]))
    rows.batches = _batches(stream, rows, options)
    return rows


def _batches(stream: Stream, rows: Rows, options: Options) -> Iterator[Batch]:
    read = 0
    blocks = line_blocks(stream, options.encoding)
    parsed = _parse_ahead(
        blocks if rows.declared is None else _below_header(blocks), rows.dimensions
    )
    for block, (batch, error) in parsed:
        read += len(batch.tokens)
        ends_early = stream.broke_off or read < (rows.declared or 0) or options.must_be_whole
        if (
            block.unfinished
            and ends_early
            and not error
            and _may_end_mid_number(block.lines[0], rows)
        ):
            rows.cut_short_at = block.first
            return
        yield batch
        if error:
            later = chain(
                block.lines[error.line - block.first + 1 :],
                (line for next_block, _ in parsed for line in next_block.lines),
            )
            could_be_cut = error.is_short or (block.unfinished and error.is_unfinished)
            if not could_be_cut or any(line.strip() for line in later):
                raise error
            rows.cut_short_at = error.line


def _below_header(blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        for index, line in enumerate(block.lines, 1):
            if line.strip():
                yield Block(block.first + index, block.lines[index:])
                yield from blocks
                return


def _may_end_mid_number(line: bytes, rows: Rows) -> bool:
    decimals = {len(field.partition(b".")[2]) for field in line.split()[-rows.dimensions :]}
    return len(decimals) > 1 and not line.endswith((b" ", b"\r"))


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
        tokens.append(as_token(token))
        numbers.append(vector)
        places.append(place)
    vectors, earlier_fault = parse_good_rows(numbers, places, dimensions)
    return Batch(tokens[: len(vectors)], vectors, places), earlier_fault or fault


def _split_from_the_end(line: bytes, place: int, dimensions: int) -> tuple[bytes, bytes]:
    """For a row with tabs, runs of spaces, or spaces inside its word."""
    fields = line.strip(b" \t\r").rsplit(None, dimensions)
    if len(fields) == dimensions and line[:1].isspace() and NUMBER.fullmatch(as_token(fields[0])):
        fields.insert(0, b"")
    if len(fields) <= dimensions:
        raise wrong_length(place, max(len(fields) - 1, 0), dimensions)
    surplus = [as_token(field) for field in fields[0].split()[1:]]
    if fractions := sum(bool(FRACTION.fullmatch(field)) for field in surplus):
        raise wrong_length(place, dimensions + fractions, dimensions)
    return fields[0], b" ".join(fields[1:])

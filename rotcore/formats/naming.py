"""Words for the rows of a bare matrix, from a word list or a tokenizer."""

from collections.abc import Iterator, Mapping

from rotcore.errors import CompanionError, FormatError
from rotcore.formats import npy, safetensors, tokenizer
from rotcore.formats.collect import Reader
from rotcore.formats.files import File, Stream
from rotcore.formats.rows import Batch, Options, Rows
from rotcore.formats.word_lists import WordList


def with_words(
    matrix: File, reader: Reader, candidates: list[File], options: Options
) -> tuple[Reader, File]:
    with Stream(matrix) as stream:
        count = reader(stream, options).declared or 0
    if not candidates:
        raise CompanionError(
            f"{matrix.name} has {count:,} vectors but no words. Add its word list."
        )
    # An array of pickles is only an obstacle if it was meant to be the words.
    candidates = [file for file in candidates if not npy.holds_pickles(file)] or candidates
    lists = [(file, WordList(file, options)) for file in candidates]
    fitting = [(file, each, found) for file, each in lists if (found := each.naming(count))]
    if not fitting:
        nearest = min((each for _, each in lists), key=lambda each: abs(len(each.words) - count))
        raise FormatError(
            f"{matrix.name} has {count:,} vectors, but {nearest.name} lists "
            f"{len(nearest.words):,} words. The list needs one word a line for each row."
        )
    if len(fitting) > 1:
        raise FormatError(
            f"Each of {', '.join(file.name for file, _, _ in fitting)} could name the rows of "
            f"{matrix.name}. Keep only the word list."
        )
    file, word_list, (words, counts) = fitting[0]
    return _naming(reader, dict(enumerate(words)), word_list.notes, counts), file


def with_tokens(table: File, candidates: list[File]) -> Reader:
    file = next(filter(tokenizer.recognises, candidates), None)
    if file is None:
        raise CompanionError(f"{table.name} has vectors but no tokens. Add its tokenizer.json.")
    tokens = tokenizer.read_tokens(file)
    count = safetensors.table(table).rows
    names = {number: token for number, token in tokens.items() if token is not None}
    if max(names, default=0) >= count:
        raise FormatError(
            f"{file.name} has {len(tokens):,} tokens, but the table has {count:,} rows. "
            "Use the tokenizer that belongs to this model."
        )
    notes = [
        "Tokens are in the order of their ids, which is only a rough stand-in for frequency.",
        f"Left out {count - len(names):,} rows of special and unused tokens.",
    ]
    if any(tokenizer.BOUNDARY in token for token in names.values()):
        notes.append(f"{tokenizer.BOUNDARY} marks the start of a word.")
    return _naming(safetensors.read, names, notes, ranked=True)


def _naming(
    reader: Reader,
    names: Mapping[int, str],
    notes: list[str],
    counts: list[float] | None = None,
    ranked: bool = False,
) -> Reader:
    """A reader of a bare matrix, with names for its rows. Rows without one are passed over."""

    def named(batches: Iterator[Batch]) -> Iterator[Batch]:
        start = 0
        for batch in batches:
            kept = [row for row in range(len(batch.vectors)) if start + row in names]
            yield Batch(
                [names[start + row] for row in kept],
                batch.vectors[kept],
                [batch.places[row] for row in kept],
                [counts[start + row] for row in kept] if counts else (),
            )
            start += len(batch.vectors)

    def read_named(stream: Stream, options: Options) -> Rows:
        rows = reader(stream, options)
        rows.batches, rows.declared, rows.encoding = named(rows.batches), len(names), "utf-8"
        rows.has_counts, rows.ranked = bool(counts), ranked
        rows.notes += notes
        return rows

    return read_named

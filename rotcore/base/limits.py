"""Every limit on input. ROTCORE_MAX_<FIELD> in the environment overrides one."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

from rotcore.base.errors import LimitError, RotcoreError, TooManyTextsError

MB = 1 << 20


@dataclass(frozen=True)
class Limits:
    upload_mb: int
    """A model's files as they are sent. Streamlit holds each whole in memory as it arrives."""
    unpacked_mb: int
    """One of those files after decompression, if that is more. It is read a piece at a time."""
    values: int
    """Words times dimensions."""
    words: int
    dimensions: int
    token_characters: int
    text_characters: int
    """A name in a table, which may be a whole text."""
    text_mb: int
    """All of a table's names and columns, as they are held."""
    sheet_cells: int
    encoded_texts: int
    """In one table."""
    corpus_mb: int
    """A corpus or a table of counts."""
    cells: int
    """Non-zero cells in a table of counts."""
    classes: int
    class_values: int
    """Rows or columns, times their classes."""
    jobs: int
    """Heavy jobs at once."""
    queue: int
    cache_mb: int
    memory_mb: int
    """Models and rotations kept open between page views."""
    start_mb: int
    """No job starts while the process holds more; 0 for no bound."""
    held_mb: int
    """A larger matrix is mapped from a temporary file."""
    export_values: int
    """Vectors in a download from the app, which is built in memory."""
    stored_mb: int
    """Uploads and downloads kept; 0 keeps everything."""

    def check_size(self, words: int, dimensions: int, *, noun: str = "word") -> None:
        if dimensions > self.dimensions:
            raise LimitError(
                f"The vectors have {dimensions:,} dimensions; the limit is {self.dimensions:,}."
            )
        if words > self.most_words(dimensions):
            refusal = TooManyTextsError if noun == "text" else LimitError
            raise refusal(
                f"{words:,} {noun}s × {dimensions:,} dimensions is past the limit of "
                f"{self.values:,} values and {self.words:,} {noun}s. "
                f"Ask for at most {self.most_words(dimensions):,} {noun}s.",
                words=self.most_words(dimensions),
            )

    def check_names(self, count: int) -> None:
        """For a list that must be held whole, however few vectors are wanted."""
        if count > self.words:
            raise LimitError(f"The file has more words or names than the limit of {self.words:,}.")

    def check_texts(self, texts: Sequence[str], places: Sequence[int], unit: str) -> None:
        for text, place in zip(texts, places, strict=True):
            if len(text) > self.text_characters:
                raise LimitError(
                    f"The text at {unit} {place:,} has {len(text):,} characters; the limit is "
                    f"{self.text_characters:,}."
                )

    def check_cells(self, cells: int, **allowed: int) -> None:
        if cells > self.cells:
            raise LimitError(
                f"There are more than {self.cells:,} non-zero cells, which is the limit. "
                "Use fewer words, rows or columns.",
                **allowed,
            )

    def most_words(self, dimensions: int) -> int:
        return min(self.words, self.values // max(dimensions, 1))


OWN_MACHINE = Limits(
    upload_mb=2048,
    unpacked_mb=2048,
    values=1_000_000_000,
    words=10_000_000,
    dimensions=8192,
    token_characters=1000,
    text_characters=100_000,
    text_mb=16_384,
    sheet_cells=10_000_000,
    encoded_texts=1_000_000,
    corpus_mb=2048,
    cells=20_000_000,
    classes=200,
    class_values=1_000_000_000,
    jobs=1,
    queue=16,
    cache_mb=10_240,
    memory_mb=4096,
    start_mb=0,
    held_mb=256,
    export_values=30_000_000,
    stored_mb=0,
)
SHARED_SERVER = replace(
    OWN_MACHINE,
    upload_mb=50,  # two that arrive beside the largest job still fit in 690 MB
    unpacked_mb=200,
    values=40_000_000,
    words=200_000,
    dimensions=1024,
    text_mb=32,
    sheet_cells=1_000_000,
    encoded_texts=12_000,
    corpus_mb=20,
    cells=2_000_000,
    classes=100,
    class_values=2_000_000,
    queue=8,
    cache_mb=2048,
    memory_mb=120,
    start_mb=520,
    held_mb=16,
    export_values=4_000_000,
    stored_mb=2048,
)


process_defaults = OWN_MACHINE
"""A shared server sets its own."""


class TextBudget:
    """Counts what a table's text takes, as it is read."""

    def __init__(self, limits: Limits) -> None:
        self._most_mb, self._bytes = limits.text_mb, 0

    def spend(self, *cells: Iterable[str]) -> None:
        self.spend_bytes(sum(sum(map(str.__sizeof__, each)) for each in cells))

    def spend_bytes(self, count: int) -> None:
        self._bytes += count
        if self._bytes > self._most_mb * MB:
            raise LimitError(
                f"The words, texts and columns take more than the limit of {self._most_mb:,} MB. "
                "Save fewer rows or columns."
            )


def current_limits(defaults: Limits | None = None) -> Limits:
    overrides = {}
    for field in fields(Limits):
        name = f"ROTCORE_MAX_{field.name.upper()}"
        if value := os.environ.get(name):
            if not value.isdecimal():
                raise RotcoreError(f"{name} must be a whole number, not {value!r}.")
            overrides[field.name] = int(value)
    return replace(defaults or process_defaults, **overrides)

"""What every format's reader takes and gives."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from rotcore.arrays import Floats
from rotcore.limits import Limits, current_limits
from rotcore.progress import Progress, silent

DEFAULT_WORDS = 10_000


@dataclass(frozen=True)
class Options:
    words: int | None = DEFAULT_WORDS
    whole_table: bool = False
    """Read a transformer's table as far as the limit allows, whatever `words` is."""
    member: str | None = None
    encoding: str | None = None
    trust_pickle: bool = False
    must_be_whole: bool = False
    """Refuse a file that ends early, where otherwise it would get a note."""
    limits: Limits = field(default_factory=current_limits)
    progress: Progress = silent


@dataclass(frozen=True)
class Batch:
    tokens: list[str]
    """Empty for a bare matrix."""
    vectors: Floats
    places: Sequence[int]
    """Line or row numbers, from 1."""
    counts: Sequence[float] = ()

    def only(self, wanted: Container[str]) -> "Batch":
        rows = [row for row, token in enumerate(self.tokens) if token in wanted]
        places = [self.places[row] for row in rows]
        return Batch([self.tokens[row] for row in rows], self.vectors[rows], places)


@dataclass
class Rows:
    """A file's rows, read only as far as they are asked for.

    A reader yields the good rows before a bad one, and raises only when asked for more.
    """

    dimensions: int
    batches: Iterator[Batch] = field(default_factory=lambda: iter(()))
    declared: int | None = None
    unit: str = "row"
    encoding: str | None = "utf-8"
    """Of the tokens' bytes; None if it has to be guessed."""
    has_counts: bool = False
    ranked: bool = False
    """The reader has put the rows in frequency order itself."""
    padded: bool = False
    """Spaces around a token may be padding."""
    notes: list[str] = field(default_factory=list)
    cut_short_at: int | None = None
    """The place of an incomplete last row, which was left out."""

"""What reading a file gives: labels, numbers and remarks, with no behaviour of their own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rotcore.base.arrays import Floats, Ints, spread_evenly
from rotcore.formats.columns import Column
from rotcore.formats.reading import Readings

UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
"""The signs of Chinese and Japanese, which are written with no spaces between words."""
GAPS_IN_A_TEXT = 1.5
"""Names are texts if they average more gaps between words than this.

A vocabulary has some phrases, such as "New York", but mostly single words.
"""
SAMPLED_NAMES = 200
"""So many names, spread through the list, are enough to tell texts from words."""
SAMPLED_CHARACTERS = 500
"""Only the start of each name is looked at, so that very long texts take no longer."""


@dataclass
class PlainRows:
    labels: list[str]
    vectors: Floats
    columns: dict[str, Column]
    remarks: list[str]
    are_texts: bool
    left_out: int | None
    """How many more rows the file has, or None if it has more and does not say how many."""
    by_frequency: bool
    places: Ints
    """Each row's line or row number in the file."""
    readings: Readings = field(default_factory=dict)


@dataclass
class PlainCounts:
    rows: Sequence[str]
    columns: Sequence[str]
    matrix: Any
    """A SciPy sparse array."""
    notes: list[str]
    readings: Readings = field(default_factory=dict)


def are_texts(names: Sequence[str]) -> bool:
    """Return whether the names are texts, not words. Two Chinese or Japanese signs make a word."""
    sample = [names[row][:SAMPLED_CHARACTERS] for row in spread_evenly(len(names), SAMPLED_NAMES)]
    gaps = sum(
        max(len(name.split()) - 1, len(UNSPACED.findall(name)) / 2 - 1, 0) for name in sample
    )
    return gaps > GAPS_IN_A_TEXT * len(sample)

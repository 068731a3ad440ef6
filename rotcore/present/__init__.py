"""Results for people to see: as HTML, as figures and as files."""

from collections.abc import Sequence
from typing import Any

Row = Sequence[Any]
"""The cells of one line of a table."""

"""The name and version under which a result is cached."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Bundle = Mapping[str, Any]
"""A result in the form in which it is stored: arrays and JSON values, by name."""


@dataclass(frozen=True)
class Computation:
    """Work whose results may be cached. Declare one beside the code that does the work.

    Raise its `version` with any change to what the work gives. That discards its own cached
    results and those of the work that comes `after` it, and no others.
    """

    name: str
    version: int = 1
    after: tuple["Computation", ...] = field(default=(), kw_only=True)

    @property
    def key(self) -> list[object]:
        """Its name and version, and those of all the work that it builds on, for a cache key."""
        return [self.name, self.version, *(each.key for each in self.after)]

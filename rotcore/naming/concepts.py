"""The names that a pole can get, each with example words. data/LICENSES.md has their origin."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

DATA = Path(__file__).parent / "data"
GRAMMAR, SPELLING, FAMILIES = "Grammar", "Spelling", "Word families"
TOPICS = (
    "Sport", "Games", "Music", "Arts", "Media", "Web", "Technology", "Science", "Education",
    "Medicine", "Animals", "Plants", "Earth", "Food", "Home", "Fashion", "Transport", "Industry",
    "Business", "Politics", "Law", "War", "Religion", "People", "Names", "Places", "Languages",
    "Time", "Quantity", "Qualities", "Mind", "Speech", "Actions",
)  # fmt: skip
"""Each has a file in data/concepts. Neighbours are related."""
NOTATIONS = (
    "Roman numerals", "numbers in digits", "single letters", "source code tokens", "HTML and CSS",
    "archaic English",
)  # fmt: skip
THEMES = (*TOPICS, GRAMMAR, FAMILIES, SPELLING)


@dataclass(frozen=True)
class Concept:
    name: str
    theme: str
    lines: tuple[str, ...]
    """A language's code, then its words. A capitalised word stands as written in any language."""

    @property
    def is_literal(self) -> bool:
        """Whether its words stand as written, whatever the model's language."""
        return self.name in NOTATIONS or (
            self.theme == "Languages" and self.name.endswith(" words")
        )

    @cached_property
    def forms(self) -> frozenset[str]:
        """In all its languages."""
        return frozenset(word for line in self.lines for word in line.lower().split()[1:])

    def words(self, code: str) -> list[str]:
        return next(line.split()[1:] for line in self.lines if line.startswith(code))


@cache
def concepts() -> list[Concept]:
    found = []
    for theme in TOPICS:
        text = (DATA / "concepts" / f"{theme.lower()}.txt").read_text("utf-8")
        for block in text.split("\n\n"):
            name, *lines = block.splitlines()
            found.append(Concept(name, theme, tuple(lines)))
    return found


@lru_cache(maxsize=2000)
def words_about(name: str | None) -> list[frozenset[str]]:
    """Those of a concept, and then those of its whole theme."""
    return [
        words
        for concept in concepts()
        if concept.name == name
        for words in (concept.forms, _of_theme(concept.theme))
    ]


@cache
def _of_theme(theme: str) -> frozenset[str]:
    return frozenset().union(*(each.forms for each in concepts() if each.theme == theme))

"""Named lists of words, as a person gives them, and the rows that they stand for."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rotcore.base.arrays import Floats, Ints
from rotcore.base.errors import MissingError, RotcoreError
from rotcore.base.wording import counted, quoted, some_of
from rotcore.models.embedding import Embedding
from rotcore.naming.spelling import bare
from rotcore.questions.finders import Finder, finder_of

Lists = Mapping[str, Sequence[str]]

MOST_LISTS = 30
"""Each list adds to every shuffle of the test and to the screen, so their number is bounded."""
LEAST_GAP = 1e-5
"""A smaller gap between means of unit vectors is rounding error, and has no direction."""
EXAMPLE = '{"female": ["she", "her"], "male": ["he", "his"]}'


@dataclass(frozen=True, eq=False)
class Groups:
    """Lists, as rows of one model."""

    names: list[str]
    rows: list[Ints]
    places: list[Ints]
    """The place of each row in its list. Lists are often written in pairs, as "she" and "he"."""
    missing: dict[str, list[str]]
    notes: list[str]

    @property
    def title(self) -> str:
        return " against ".join(self.names) if len(self.names) == 2 else ", ".join(self.names)

    def means(self, model: Embedding) -> Floats:
        """Return the mean of each list's unit rows."""
        return np.array([model.unit(rows).mean(axis=0, dtype=np.float64) for rows in self.rows])

    def unscaled_means(self, model: Embedding) -> Floats:
        """Return each list's mean, with the rows divided by their lengths before any erasure.

        At those lengths an erased gap is exactly gone. Scaling the cleaned rows to unit length
        would bring back a sliver of a gap, along what the words have in common.
        """
        lists = (model.vectors[rows] / model.first_lengths[rows, None] for rows in self.rows)
        return np.array([each.mean(axis=0, dtype=np.float64) for each in lists])

    def differ(self, model: Embedding) -> bool:
        """Return whether the lists' means differ by more than rounding error."""
        return bool(np.linalg.norm(np.ptp(self.unscaled_means(model), axis=0)) > LEAST_GAP)

    def require_gap(self, model: Embedding) -> None:
        """Raise an error if the lists have the same mean."""
        if not self.differ(model):
            raise RotcoreError(
                "These lists have the same mean in this model, as they do once their contrast is "
                "erased. To see what remains of it, use other words."
            )


def as_words(given: object, what: str) -> list[str]:
    """Return a collection of strings as a list, or raise an error that calls it `what`."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise RotcoreError(f'{what} must be a list of strings, as in ["she", "her"].')
    words = sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)
    if not all(isinstance(word, str) for word in words):
        raise RotcoreError(f"{what} must hold only strings.")
    return list(map(str, words))


def as_lists(given: object) -> dict[str, list[str]]:
    """Return a mapping of names to words as plain lists, or raise an error if it is not one."""
    if not isinstance(given, Mapping):
        raise RotcoreError(f"Give the lists by name, as in {EXAMPLE}.")
    return {str(name): as_words(each, f"List {quoted(str(name))}") for name, each in given.items()}


def groups_of(model: Embedding, given: object, without: Iterable[int] = ()) -> Groups:
    """Return the model's rows for some named lists, with notes on what was changed or left out.

    The rows in `without` are left out, and so is any that is in more than one list.
    """
    lists = as_lists(given)
    if not 2 <= len(lists) <= MOST_LISTS:
        raise RotcoreError(f"A contrast needs from 2 to {MOST_LISTS} lists, not {len(lists)}.")
    finder = finder_of(model)
    matches = {item: finder.rows_for(item) for items in lists.values() for item in items}
    missing = {
        name: absent
        for name, items in lists.items()
        if (absent := [item for item in dict.fromkeys(items) if not matches[item]])
    }
    places = [_places(finder, [matches[item] for item in items]) for items in lists.values()]
    times = Counter(row for each in places for row in each)
    shared = [row for row, count in times.items() if count > 1]
    used = sorted(times.keys() & set(without))
    left_out = {*shared, *used}
    places = [{row: at for row, at in each.items() if row not in left_out} for each in places]

    notes = _respelled(model, matches) if finder.entry_is_one_row else []
    for rows, why in ((shared, "in more than one list"), (used, "that the erasure was fitted on")):
        if rows:
            examples = some_of([model.words[row] for row in rows])
            notes.append(f"Left out {counted(len(rows), model.noun)} {why}: {examples}.")
    for name, found in zip(lists, places, strict=True):
        if not found and name in missing:
            raise MissingError(
                f"List {quoted(name)} has nothing that is among these {len(model):,} "
                f"{model.noun}s: {some_of(missing[name])}.",
                missing[name],
            )
        if not found:
            raise RotcoreError(" ".join([f"List {quoted(name)} is empty.", *notes]))
    return Groups(
        list(lists),
        [np.array(list(each)) for each in places],
        [np.array(list(each.values())) for each in places],
        missing,
        notes,
    )


def _places(finder: Finder, matches: list[list[int]]) -> dict[int, int]:
    """Return the place of each row in its list.

    A missing word keeps its place, so that the pairs after it stay pairs.
    """
    places: dict[int, int] = {}
    for place, rows in enumerate(matches):
        for row in rows:
            places.setdefault(row, place if finder.entry_is_one_row else len(places))
    return places


def _respelled(model: Embedding, matches: Mapping[str, list[int]]) -> list[str]:
    """Return a note on the words that were found in another spelling, if there are any."""
    changed = [
        f"{item} as {model.words[rows[0]]}"
        for item, rows in matches.items()
        if rows and item not in (word := model.words[rows[0]], bare(word))
    ]
    return [f"Took {some_of(changed)}."] if changed else []

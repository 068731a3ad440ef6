"""Words or texts along one or two axes, each a component or a contrast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.base.displayed import Displayed
from rotcore.base.errors import LimitError, MissingError, RotcoreError, require_type
from rotcore.base.wording import some_of
from rotcore.components.rotation import Rotation
from rotcore.methods.table import METHODS
from rotcore.models.embedding import Embedding
from rotcore.questions.finders import Encode, finder_of
from rotcore.questions.lists import Lists, as_lists, as_words, groups_of

MOST_PLACED = 300
"""Each point has a label, and more than so many could not be read in one plot."""

Along = int | Lists


@dataclass(frozen=True, eq=False)
class Axis:
    title: str
    ends: tuple[str, str]
    """What lies at the low end, and at the high."""
    values: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Placement(Displayed):
    """Labelled points, and where each lies along each axis."""

    labels: list[str]
    groups: list[str]
    """The name of each label's list, or ""."""
    axes: list[Axis]
    missing: list[str]
    notes: list[str]
    sources: Sequence[Path] = ()
    """The model's files, which saving this must not replace."""

    def __repr__(self) -> str:
        titles = "; ".join(axis.title for axis in self.axes)
        return f"<Placement of {len(self.labels)} along {titles}>"

    @property
    def coordinates(self) -> Floats:
        return np.column_stack([axis.values for axis in self.axes])


def placement(
    given: Rotation | Embedding,
    items: Sequence[str] | Lists,
    axes: Sequence[Along],
    encode: Encode,
    own_names: Mapping[int, str] | None = None,
) -> Placement:
    """Return where the items lie along the axes, each a component's number or two named lists."""
    model = given.model if isinstance(given, Rotation) else given
    require_type(model, Embedding, "rotcore.load")
    lists = (
        as_lists(items) if isinstance(items, Mapping) else {"": as_words(items, "What is placed")}
    )
    if (count := sum(map(len, lists.values()))) > MOST_PLACED:
        raise LimitError(f"Up to {MOST_PLACED} can be placed at once, not {count:,}.")
    found: dict[tuple[str, str], Floats] = {}
    missing: list[str] = []
    for group, item in ((group, item) for group, each in lists.items() for item in each):
        try:
            label, _, vector = finder_of(model).point(item, encode)
            found[label, group] = vector
        except MissingError:
            missing.append(item)
    if not found:
        raise MissingError(f"There is nothing to place. Not found: {some_of(missing)}.", missing)

    vectors = np.array(list(found.values()))
    labels, groups = [label for label, _ in found], [group for _, group in found]
    placed = Placement(labels, groups, [], missing, [], list(model.original.stamps))
    for along in axes:
        if isinstance(along, Mapping):
            _add_contrast(placed, model, along, vectors)
        elif isinstance(given, Rotation):
            component = given.component(along)
            about = component.description
            title = f"{METHODS[given.method].title} component {component.k}"
            name = (own_names or {}).get(component.k, "")
            ends = about.towards(-1, name), about.towards(1, name)
            placed.axes.append(Axis(title, ends, given.transform(vectors)[:, component.k]))
        else:
            raise RotcoreError("An axis is two named lists or, with a rotation, a component.")
    return placed


def _add_contrast(placed: Placement, model: Embedding, lists: Lists, vectors: Floats) -> None:
    """Add to the placement an axis that runs from the second of two lists to the first."""
    if len(lists) != 2:
        raise RotcoreError(f"An axis runs between two lists, not {len(lists)}.")
    listed = groups_of(model, lists)
    listed.require_gap(model)
    (first, second), means = listed.names, listed.means(model)
    title = f"Mean cosine with {first}, less that with {second}"
    placed.axes.append(Axis(title, (second, first), vectors @ (means[0] - means[1])))
    placed.missing.extend(item for items in listed.missing.values() for item in items)
    placed.notes.extend(listed.notes)
    ends = {model.words[row] for rows in listed.rows for row in rows.tolist()}
    if own := [label for label in placed.labels if label in ends]:
        placed.notes.append(
            f"These help to define their axis, and so lean its way: {some_of(own)}."
        )

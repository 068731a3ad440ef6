"""What can be erased. Each kind finds its eraser, and checks it on rows that it has not seen."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Protocol

import numpy as np

from rotcore.base.arrays import Floats, Ints, blocks, largest, spread_evenly, unit_rows
from rotcore.base.errors import RotcoreError
from rotcore.base.progress import Progress, part
from rotcore.base.wording import counted, quoted
from rotcore.components.rotation import Rotation
from rotcore.formats.columns import is_filled, written
from rotcore.methods.spectrum import spectrum
from rotcore.methods.table import METHODS
from rotcore.models.embedding import Embedding
from rotcore.models.eraser import Eraser, LinearEraser, span
from rotcore.questions import held_out
from rotcore.questions.lists import LEAST_GAP, Groups
from rotcore.questions.targets import CATEGORIES, FEWEST_ROWS, Target, typed_column

FOLDS = 10
"""Lists are cut into at most so many parts, since the check fits an erasure for each two."""
POLE_ROWS = 10
"""What remains of a component is measured on so many of the top held-out rows of each pole."""
MOST_ROWS = 50_000
"""That check fits the rotation again, and so takes at most so many rows, to bound its cost."""
MOST_HELD = 3000
"""It measures at most so many of the held-out rows, for the same reason."""
FEWEST_HELD = 4 * POLE_ROWS
"""With fewer held-out rows, the two poles would be most of them, and stand out from nothing."""
FEWEST_FOLDS = 3
"""Two parts of the lists are held out at a time, and one must be left to fit on."""
COLUMN_FOLDS = 3
"""A third of the rows are held out for a column, since a predictor is trained on them alone."""
COMPONENT_FOLDS = 5
"""Only a fifth are held out for components, so that the refit finds much the same ones."""
STANDARD_ERRORS = 2.5
"""A held-out gap between lists is more than luck if it is so many standard errors above zero."""
LEAST_DOUBT = 1e-9
"""A measure that is nearer to chance than this differs from it only by rounding."""
LEAST_COLUMN_GAP = LEAST_GAP / 10
"""A gap between a column's groups is rounding error below this share of the rows' deviation."""
MOST_IN_TITLE = 4
"""A title lists so many components by number. More would not fit, and are only counted."""


@dataclass(frozen=True)
class Remains:
    """One measure of a concept: before its erasure, after it, and as chance alone would give it."""

    measure: str
    before: float
    after: float
    chance: float
    method: str
    doubt: float = 0
    """How far above chance `before` must be, to be more than luck."""

    @property
    def share(self) -> float | None:
        """The share of the concept that remains, or None if none was found even before."""
        if self.before - self.chance <= max(self.doubt, LEAST_DOUBT):
            return None
        return max(self.after - self.chance, 0) / (self.before - self.chance)


class Concept(Protocol):
    """Something that can be erased from a model."""

    @property
    def model(self) -> Embedding: ...

    @property
    def title(self) -> str: ...

    def eraser(self) -> Eraser: ...

    def remains(self, progress: Progress) -> Remains | None:
        """Return what an erasure leaves in rows it has not seen, or None if there are too few."""


@dataclass(frozen=True)
class Nothing:
    """The concept of an empty request, whose erasure changes no row."""

    model: Embedding
    title = "nothing"

    def eraser(self) -> Eraser:
        return LinearEraser.orthogonal(np.zeros((self.model.dimensions, 0)))

    def remains(self, progress: Progress) -> None:
        return None


def _between(means: Floats) -> Eraser:
    """Return the eraser that projects out the gaps between these means."""
    return LinearEraser.orthogonal(span(means - means.mean(axis=0), LEAST_GAP))


def _overlap(ours: Floats, theirs: Floats) -> float:
    """Return how far two estimates of the lists' means have the same gaps.

    For two lists, that is the dot product of one estimate's gap with the other's.
    """
    centred = np.vdot(ours - ours.mean(axis=0), theirs - theirs.mean(axis=0))
    return float(2 * centred / (len(ours) - 1))


@dataclass(frozen=True)
class OfLists:
    """The contrast between named lists."""

    model: Embedding
    listed: Groups

    @property
    def title(self) -> str:
        return self.listed.title

    def eraser(self) -> Eraser:
        return _between(self.listed.unscaled_means(self.model))

    def remains(self, progress: Progress) -> Remains | None:
        """Return how much of the gap between the lists is left in words that were held out.

        Two folds are held out at a time, since only the gap that both have belongs to the concept.
        Folds go by place in the lists, so that "he" cannot stand in for a held-out "she".
        """
        count = min(FOLDS, *map(len, self.listed.rows))
        if count < FEWEST_FOLDS:
            return None
        folds = [
            [self.model.unit(rows[places % count == fold]) for fold in range(count)]
            for rows, places in zip(self.listed.rows, self.listed.places, strict=True)
        ]
        sums = np.array([[rows.sum(axis=0) for rows in each] for each in folds], np.float64)
        sizes = np.array([list(map(len, each)) for each in folds])
        found = []
        for pair in combinations(np.flatnonzero(sizes.all(axis=0)).tolist(), 2):
            seen = np.delete(sizes, pair, axis=1).sum(axis=1, keepdims=True)
            if seen.all():
                eraser = _between(np.delete(sums, pair, axis=1).sum(axis=1) / seen)
                before = (sums[:, fold] / sizes[:, fold, None] for fold in pair)
                after = (
                    np.array([unit_rows(eraser(each[fold])).mean(axis=0) for each in folds])
                    for fold in pair
                )
                found.append((_overlap(*before), _overlap(*after)))
            progress(2 * len(found) / count**2)
        if not found:
            return None
        method = (
            f"The lists were cut into {count} parts. For each two parts, the erasure was fitted on "
            f"the other {self.model.noun}s, and one part's gap was measured along the other's."
        )
        gaps = np.array(found)
        doubt = STANDARD_ERRORS * float(gaps[:, 0].std()) / np.sqrt(len(gaps))
        return Remains(
            "gap between the lists",
            float(gaps[:, 0].mean()),
            float(gaps[:, 1].mean()),
            0,
            method,
            doubt,
        )


@dataclass(frozen=True)
class OfColumn:
    """The linear trace of one of the model's columns."""

    model: Embedding
    target: Target

    @property
    def title(self) -> str:
        return self.target.name

    def eraser(self) -> Eraser:
        return replace(self._fitted(np.arange(len(self.model))), column=self.target.name)

    def _fitted(self, rows: Ints) -> LinearEraser:
        """Return the LEACE eraser of the column, fitted on these rows.

        Unlike the tests of `explain`, it takes every row and every group, however rare.
        """
        model, name = self.model, self.target.name
        column = typed_column(model, name, self.target.kind)[0][rows]
        filled = is_filled(column)
        codes, weights = np.zeros(len(rows), np.intp), filled.astype(float)
        if self.target.kind == CATEGORIES:
            cells = [written(cell).strip() for cell in column[filled]]
            codes[filled] = np.unique(cells, return_inverse=True)[1]
            if codes.max() >= model.dimensions:
                raise RotcoreError(
                    f"{quoted(name)} has {codes.max() + 1:,} groups, and each would take one of "
                    f"the model's {model.dimensions:,} dimensions. Nothing would be left."
                )
        else:
            values = column[filled].astype(float)
            weights[filled] = values - values.mean()
        weights /= np.bincount(codes, np.abs(weights)).clip(1e-300)[codes]

        means, total = np.zeros((codes.max() + 1, model.dimensions)), np.zeros(model.dimensions)
        gram, origin = np.zeros((model.dimensions,) * 2), model.vectors[rows[0]].astype(np.float64)
        for block in blocks(len(rows), model.dimensions):
            vectors = model.vectors[rows[block]] - origin
            means += (weights[block] * (codes[block] == np.arange(len(means))[:, None])) @ vectors
            total += vectors.sum(axis=0)
            gram += vectors.T @ vectors
        mean = total / len(rows)
        covariance = gram / len(rows) - np.outer(mean, mean)
        gaps = means - means.mean(axis=0) if self.target.kind == CATEGORIES else means
        basis = span(gaps, LEAST_COLUMN_GAP * np.sqrt(max(np.trace(covariance), 0)))
        return LinearEraser.least_squares(basis, origin + mean, covariance)

    def remains(self, progress: Progress) -> Remains | None:
        """Return how well the column is predicted in held-out rows, before and after erasure."""
        model, target = self.model, self.target
        is_held = held_out.folds_of(model, np.arange(len(model)), COLUMN_FOLDS) == 0
        kept = is_held[target.rows]
        if min(kept.sum(), (~kept).sum()) < FEWEST_ROWS or target.codes[kept].max() < 0:
            return None
        eraser = self._fitted(np.flatnonzero(~is_held))
        values = target.values[kept] if len(target.values) else target.values
        held = replace(target, rows=target.rows[kept], codes=target.codes[kept], values=values)
        before = held_out.score(model, model.unit, held, part(progress, 0, 0.5))
        after = held_out.score(
            model, lambda rows: unit_rows(eraser(model.vectors[rows])), held, part(progress, 0.5, 1)
        )
        method = (
            "On the rows that it was fitted on, no linear trace is left. To stand for new rows, it "
            "was fitted again on two thirds, and a new linear predictor was trained and "
            f"cross-validated on {before.rows:,} of the others."
        )
        doubt = 1 / np.sqrt(before.rows)
        return Remains(before.measure, before.value, after.value, before.baseline, method, doubt)


@dataclass(frozen=True)
class OfComponents:
    """Some components of a rotation."""

    rotation: Rotation
    chosen: list[int]

    @property
    def model(self) -> Embedding:
        return self.rotation.model

    @property
    def title(self) -> str:
        return components_title(self.rotation.method, self.chosen)

    def eraser(self) -> Eraser:
        return self.rotation.coder.eraser(self.chosen)

    def remains(self, progress: Progress) -> Remains | None:
        """Return how close the poles' top held-out rows are, before and after erasure.

        The erased coordinates would not show this: a topic's words can stay close through other
        components.
        """
        from scipy.optimize import linear_sum_assignment

        model, rotation = self.model, self.rotation
        rows = spread_evenly(len(model), MOST_ROWS)
        is_held = held_out.folds_of(model, rows, COMPONENT_FOLDS) == 0
        if is_held.sum() < FEWEST_HELD:
            return None
        seen = model.select(rows[~is_held])
        refit = METHODS[rotation.method].fit(seen, spectrum(seen), rotation.dims, progress)

        firsts = {model.index[model.words[row]] for row in rows[is_held].tolist()}
        before = model.unit(np.array(sorted(firsts))[spread_evenly(len(firsts), MOST_HELD)])
        codes = rotation.coder.encode(before)[:, self.chosen], refit.encode(before)
        ours, theirs = ((each - each.mean(axis=0)).T for each in codes)
        likeness = np.abs(unit_rows(ours) @ unit_rows(theirs).T)
        matches = linear_sum_assignment(likeness, maximize=True)[1].tolist()
        after = unit_rows(refit.eraser(matches)(before))
        signs = (-1, 1) if rotation.coder.signed else (1,)
        poles = [largest(sign * column, POLE_ROWS) for column in ours for sign in signs]

        def closeness(vectors: Floats) -> float:
            centred = vectors - vectors.mean(axis=0)
            products = np.array([centred[pole] @ centred[pole].T for pole in poles])
            return float(products[:, ~np.eye(len(poles[0]), dtype=bool)].mean())

        how = (
            f"The rotation and the erasure were fitted again on four fifths of the {model.noun}s. "
            f"Of the others, the top {POLE_ROWS} of each pole were compared with one another."
        )
        measure = f"closeness of the poles' {model.noun}s"
        return Remains(measure, closeness(before), closeness(after), 0, how)


def components_title(method: str, chosen: list[int]) -> str:
    title = METHODS[method].title
    if len(chosen) > MOST_IN_TITLE:
        return counted(len(chosen), f"{title} component")
    noun = "components" if len(chosen) > 1 else "component"
    return f"{title} {noun} {', '.join(map(str, chosen))}"

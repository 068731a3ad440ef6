"""Embedding to Rotation."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rotcore.base import mapped, parallel
from rotcore.base.arrays import Floats, Mask, row_lengths
from rotcore.base.displayed import Displayed
from rotcore.base.errors import RotcoreError, SettingError, require_count, require_type
from rotcore.base.progress import Progress, checked, part, silent
from rotcore.methods import scores
from rotcore.methods.dimensions import AUTO, Dims, choose
from rotcore.methods.fitting import cubed, fit_axes, project, projector
from rotcore.methods.noise import noisy_poles
from rotcore.methods.stability import Refits, refits
from rotcore.methods.svd import Spectrum, spectrum
from rotcore.methods.table import METHODS, method_named
from rotcore.models.embedding import Embedding

if TYPE_CHECKING:
    from rotcore.components.component import Component
    from rotcore.naming.descriptions import Description

TOP = 15
RANDOM_DIRECTIONS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Rotation(Displayed):
    """A model's n words along r new axes."""

    model: Embedding
    method: str
    dims: int | None
    axes: Floats
    """d × r, with unit columns."""
    singular_values: Floats
    """Of the normalised matrix, whatever the method."""
    interpretability: Floats
    stopped: str
    """Why the fit stopped."""
    norms: Floats
    """The length of each column of coordinates: for SVD, its singular value."""
    held: Floats | None = None
    """The coordinates, if they were few enough to keep from the fit."""

    def __len__(self) -> int:
        return int(self.axes.shape[1])

    def __repr__(self) -> str:
        rows = f"{len(self.model):,} {self.model.noun}s"
        return f"<Rotation by {self.method}: {len(self):,} components of {rows}>"

    @property
    def orthogonal(self) -> bool:
        return METHODS[self.method].orthogonal

    @property
    def _centre(self) -> Floats | None:
        return None if self.orthogonal else self.model.mean

    @cached_property
    def coordinates(self) -> Floats:
        """n × r. Those of a large model are computed on first use, and mapped."""
        return project(self.model, self.axes, self._centre).T if self.held is None else self.held

    @property
    def _is_deferred(self) -> bool:
        is_large = mapped.is_large(len(self.model) * len(self))
        return is_large and self.held is None and "coordinates" not in vars(self)

    def column(self, k: int) -> Floats:
        """One component's coordinates, without computing the others'."""
        if not self._is_deferred:
            return self.coordinates[:, k]
        return projector(self.model, self.axes[:, [k]], self._centre)(slice(None)).ravel()

    def rows(self, rows: slice) -> Floats:
        """Likewise for a run of rows."""
        if not self._is_deferred:
            return self.coordinates[rows]
        return projector(self.model, self.axes, self._centre)(rows).T

    def component(self, k: int, top: int = TOP, threshold: float | None = None) -> "Component":
        """Without a `threshold`, it follows the model."""
        from rotcore.components.component import Component  # against the flow, as are the two below

        require_count("k", k, least=0)
        require_count("top", top)
        if k >= len(self):
            raise RotcoreError(f"There is no component {k}: they run from 0 to {len(self) - 1}.")
        if isinstance(threshold, str) and threshold == AUTO:  # as in a link
            threshold = None
        if not (threshold is None or (isinstance(threshold, Real) and -1 <= threshold <= 1)):
            raise SettingError("threshold", f"is a cosine, from -1 to 1, not {threshold!r}.")
        return Component(self, int(k), int(top), threshold)

    def find(self, query: str) -> list[int]:
        """The components about a word, a topic or a kind of word, best first."""
        from rotcore.naming.search import find

        require_type(query, str, "a word in quotes")
        return find(self, self.descriptions, query)

    @cached_property
    def descriptions(self) -> "list[Description]":
        from rotcore.naming.descriptions import describe

        return describe(self, self.noisy_poles)

    def transform(self, vectors: ArrayLike) -> Floats:
        """The coordinates of new rows, or of one vector. A row of zeros gives NaN."""
        rows = self.model.in_its_space(vectors)
        with np.errstate(all="ignore"):
            unit = rows / row_lengths(np.atleast_2d(rows)).reshape(*rows.shape[:-1], 1)
            centre = 0 if self.orthogonal else self.model.mean
            return np.asarray((unit - centre) @ self.axes, np.float32)

    @property
    def variance_kept(self) -> float:
        """The share of the words' variance that lies within the axes."""
        model, basis = self.model, np.linalg.qr(self.axes)[0]
        whole = 1 - float(model.mean @ model.mean)
        if self.dims is None or whole < 1e-9:
            return 1
        squares = self.norms if self.method == "source" else self.singular_values[: self.dims]
        kept = np.sum(squares**2.0) / len(model) - np.sum((model.mean @ basis) ** 2)
        return float(np.clip(kept / whole, 0, 1))

    @property
    def kept(self) -> str:
        """A sentence on the dimensions."""
        total = self.model.dimensions
        if not self.dims or self.dims == total:
            return f"All {total:,} dimensions are kept."
        share = f"{self.variance_kept:.0%} of the variance"
        return f"{self.dims:,} of {total:,} dimensions are kept, with {share}."

    @cached_property
    def noisy_poles(self) -> Mask:
        """r × 2: the negative pole, then the positive."""
        return self.test_for_noise()

    def test_for_noise(self, progress: Progress = silent) -> Mask:
        with parallel.threads_for(min(self.model.vectors.shape)):
            return noisy_poles(self.model, self.axes, METHODS[self.method], progress)

    @property
    def is_noise(self) -> Mask:
        return np.asarray(self.noisy_poles.all(axis=1))

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Each component's mean and standard deviation."""
        means = self.model.mean @ self.axes if self.orthogonal else np.zeros(len(self))
        variances = self.norms**2 / len(self.model) - means**2
        return means, np.sqrt(variances.clip(1e-12))

    @cached_property
    def normalized_interpretability(self) -> Floats:
        return scores.normalized_interpretability(self.model, self.coordinates)

    @cached_property
    def coherence(self) -> Floats:
        return scores.coherence(self.model, self.coordinates)

    @cached_property
    def refits(self) -> Refits:
        return self.refit()

    def refit(self, progress: Progress = silent) -> Refits:
        method = METHODS[self.method]
        return refits(self.model, self.axes, self.coordinates, method, self.dims, progress)

    @property
    def stability(self) -> Floats:
        return self.refits.stability

    @property
    def is_stable(self) -> Mask:
        return self.refits.is_stable


def rotate(
    model: Embedding,
    method: str = "svd",
    dims: Dims = AUTO,
    *,
    progress: Progress | None = None,
) -> Rotation:
    """Turn a model by "source", "svd", "varimax" or "ica", within `dims` directions.

    None keeps all. "auto" does too, unless varimax or ICA has too few rows for so many.
    """
    progress = checked(progress)
    check_settings(method, dims, model)
    found = spectrum(model, part(progress, 0, 0.05))
    if dims == AUTO:
        dims = choose(model, METHODS[method], part(progress, 0.05, 0.1), found).dims
    return rotate_with(found, model, method, dims, part(progress, 0.1, 1))


def check_settings(method: str, dims: Dims, *models: Embedding) -> None:
    for model in models:
        require_type(model, Embedding, "rotcore.load")
    method_named(method)
    if dims not in (None, AUTO):
        require_count("dims", dims)


@parallel.own_threads()
def rotate_with(
    found: Spectrum, model: Embedding, name: str, dims: int | None, progress: Progress
) -> Rotation:
    method = METHODS[name]
    if dims is not None and dims > model.dimensions:
        raise SettingError("dims", f"is {dims}, but the model has {model.dimensions} dimensions.")
    axes, stopped = fit_axes(model, found, method, dims, part(progress, 0, 0.8))
    centre = None if method.orthogonal else model.mean
    cubes, columns = cubed(model, axes, centre, part(progress, 0.8, 1))
    if method.from_svd:  # the heavier tail is the positive pole
        axes = axes * np.where(cubes < 0, -1, 1)
        for k in () if columns is None else np.flatnonzero(cubes < 0):
            np.negative(columns[k], out=columns[k])  # type: ignore[index]
    # Wᵀy, with y = (W − centre) · axis
    scatter = found.scatter(axes, centred=centre is not None)
    squares, interpretability = np.sum(axes * scatter, axis=0).clip(0), np.sum(scatter**2, axis=0)
    if not method.orthogonal:
        order = np.argsort(-np.abs(cubes) / squares**1.5, kind="stable")
        axes, squares, interpretability = axes[:, order], squares[order], interpretability[order]
        columns = None if columns is None else columns[order]
    held = None if columns is None else columns.T
    return Rotation(
        model, name, dims, axes, found.values, interpretability, stopped, np.sqrt(squares), held
    )


def chance(model: Embedding) -> dict[str, float]:
    """The mean scores of seeded random directions: what chance alone gives."""
    count = min(model.dimensions, RANDOM_DIRECTIONS)
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((model.dimensions, count)))[0]
    coordinates = project(model, axes).T
    measures = scores.coherence, scores.normalized_interpretability
    return {each.__name__: float(each(model, coordinates).mean()) for each in measures}

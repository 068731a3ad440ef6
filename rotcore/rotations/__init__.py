"""Embedding to Rotation."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rotcore.arrays import Floats, polar, row_lengths
from rotcore.embedding import Embedding
from rotcore.errors import RotcoreError, require_count, require_type
from rotcore.progress import Progress, part, silent
from rotcore.rotations import scores
from rotcore.rotations.fitting import fit_axes, project
from rotcore.rotations.methods import METHODS, method_named
from rotcore.rotations.stability import stability
from rotcore.rotations.svd import Spectrum, mean_vector, spectrum

if TYPE_CHECKING:
    from rotcore.components import Component

TOP = 15
THRESHOLD = 0.6


@dataclass(frozen=True, eq=False, repr=False)
class Rotation:
    """A model's n words along r new axes."""

    model: Embedding
    method: str
    dims: int | None
    axes: Floats
    """d × r, with unit columns."""
    coordinates: Floats
    """n × r."""
    singular_values: Floats
    """Of the normalised matrix, whatever the method."""
    interpretability: Floats
    stopped: str
    """Why the fit stopped."""

    def __len__(self) -> int:
        return int(self.axes.shape[1])

    def __repr__(self) -> str:
        return f"<Rotation by {self.method}: {len(self):,} components of {len(self.model):,} words>"

    @property
    def orthogonal(self) -> bool:
        return METHODS[self.method].orthogonal

    def component(self, k: int, top: int = TOP, threshold: float = THRESHOLD) -> "Component":
        from rotcore.components import Component  # the one import against the flow

        require_count("k", k, least=0)
        require_count("top", top)
        if k >= len(self):
            raise RotcoreError(f"There is no component {k}: they run from 0 to {len(self) - 1}.")
        if not -1 <= threshold <= 1:
            raise RotcoreError(f"threshold is a cosine, from -1 to 1, not {threshold!r}.")
        return Component(self, int(k), int(top), threshold)

    @cached_property
    def norms(self) -> Floats:
        """The length of each column of coordinates: for SVD, its singular value."""
        return row_lengths(self.coordinates.T)

    @cached_property
    def normalized_interpretability(self) -> Floats:
        return scores.normalized_interpretability(self.model, self.coordinates)

    @cached_property
    def coherence(self) -> Floats:
        return scores.coherence(self.model, self.coordinates)

    @cached_property
    def stability(self) -> Floats:
        return self.measure_stability()

    def measure_stability(self, progress: Progress = silent) -> Floats:
        return stability(self.model, self.axes, METHODS[self.method], self.dims, progress)


def rotate(
    model: Embedding,
    method: str = "svd",
    dims: int | None = None,
    *,
    progress: Progress | None = None,
) -> Rotation:
    """Turn a model by "source", "svd", "varimax" or "ica", within `dims` directions."""
    progress = progress or silent
    check_settings(method, dims, model)
    found = spectrum(model, part(progress, 0, 0.1))
    return rotate_with(found, model, method, dims, part(progress, 0.1, 1))


def check_settings(method: str, dims: int | None, *models: Embedding) -> None:
    for model in models:
        require_type(model, Embedding, "rotcore.load")
    method_named(method)
    if dims is not None:
        require_count("dims", dims)


def rotate_with(
    found: Spectrum, model: Embedding, name: str, dims: int | None, progress: Progress
) -> Rotation:
    method = METHODS[name]
    if dims is not None and dims > model.dimensions:
        raise RotcoreError(f"dims is {dims}, but the model has {model.dimensions} dimensions.")
    axes, stopped = fit_axes(model, found, method, dims, part(progress, 0, 0.8))
    centre = None if method.orthogonal else mean_vector(model)
    columns, cubes = project(model, axes, centre, part(progress, 0.8, 1))
    if method.from_svd:  # the heavier tail is the positive pole
        axes = axes * np.where(cubes < 0, -1, 1)
        for k in np.flatnonzero(cubes < 0):
            np.negative(columns[k], out=columns[k])
    # ‖Wᵀy‖², with y = (W − centre) · axis
    scatter = found.gram if centre is None else found.gram - len(model) * np.outer(centre, centre)
    interpretability = np.sum((scatter @ axes) ** 2, axis=0)
    return Rotation(model, name, dims, axes, columns.T, found.values, interpretability, stopped)


def random_coherence(model: Embedding) -> float:
    """The mean coherence of a seeded random rotation: what chance alone gives."""
    axes = polar(np.random.default_rng(0).standard_normal((model.dimensions,) * 2))
    return float(scores.coherence(model, project(model, axes, None, silent)[0].T).mean())

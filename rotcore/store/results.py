"""What is worked out from a model, as cached tasks."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from rotcore.arrays import Floats
from rotcore.comparison import Pair, pair_of
from rotcore.comparison.vocabulary import restrict
from rotcore.components import annotations, words
from rotcore.components.annotations import Annotation
from rotcore.components.descriptions import Description, describe
from rotcore.components.search import Search
from rotcore.embedding import Embedding
from rotcore.progress import Progress, part
from rotcore.rotations import Rotation, random_coherence, rotate
from rotcore.rotations.methods import METHODS
from rotcore.rotations.stability import HALVES
from rotcore.store import Store
from rotcore.store.bundles import WORD_BYTES, size_of
from rotcore.store.cache import Task
from rotcore.store.disk import Bundle

STORED = ("axes", "coordinates", "singular_values", "interpretability", "stopped")
SCORES = ("interpretability", "normalized_interpretability")

Clusters = list[list[list[list[str]]]]
"""By component, then pole, then cluster."""


@dataclass(frozen=True)
class Model:
    store: Store
    source: str
    """Its results go when this is deleted."""
    embedding: Embedding

    def _cached(
        self,
        title: str,
        settings: Sequence[object],
        compute: Callable[[Progress], Any],
        **more: Any,
    ) -> Task[Any]:
        settings = [*settings, self.embedding.fingerprint]
        return self.store.cached(title, self.source, settings, compute, **more)

    def _about(
        self, rotation: Rotation, title: str, compute: Any, *settings: object, **more: Any
    ) -> Task[Any]:
        return self._cached(
            title, [title, rotation.method, rotation.dims, *settings], compute, **more
        )

    def seconds(self, method: str, dims: int | None = None) -> float:
        """A rough guess at a rotation's time."""
        rows, size = self.embedding.vectors.shape
        turned = dims or size
        fit = (min(rows, 20_000) + 5 * turned) * turned**2 / 5e8 if METHODS[method].turn else 0
        return float((rows * (size + 300) + 5 * size**2) * size / 2e10 + fit)

    def rotation(self, method: str, dims: int | None) -> Task[Rotation]:
        def compute(progress: Progress) -> Bundle:
            found = rotate(self.embedding, method, dims, progress=progress)
            return {name: getattr(found, name) for name in STORED}

        return self._cached(
            f"Rotating by {METHODS[method].title}",
            ["rotation", method, dims],
            compute,
            restore=lambda bundle: Rotation(self.embedding, method, dims, **bundle),
            seconds=self.seconds(method, dims),
            size=lambda found: found.coordinates.nbytes + size_of(self.embedding),
        )

    def source_scores(self, dims: int | None) -> Task[Bundle]:
        """For plots. The source coordinates are a copy of the model, so they are not kept."""

        def compute(progress: Progress) -> Bundle:
            found = rotate(self.embedding, "source", dims, progress=progress)
            return {name: getattr(found, name) for name in SCORES}

        title, seconds = "Scoring the source axes", self.seconds("source")
        return self._cached(title, ["scores", dims], compute, restore=dict, seconds=seconds)

    def chance(self) -> Task[float]:
        return self._cached(
            "Scoring a random rotation",
            ["chance"],
            lambda _: {"coherence": random_coherence(self.embedding)},
            restore=lambda bundle: float(bundle["coherence"]),
            seconds=self.seconds("source"),
        )

    def search(self) -> Task[Search]:
        words = self.embedding.words
        return self._cached(
            "Indexing", ["search"], lambda _: Search(words), size=lambda _: WORD_BYTES * len(words)
        )

    def descriptions(self, rotation: Rotation) -> Task[list[Description]]:
        return self._about(
            rotation,
            "Labelling",
            lambda progress: {"all": list(map(asdict, describe(rotation, progress)))},
            restore=lambda bundle: list(map(Description.from_dict, bundle["all"])),
        )

    def stability(self, rotation: Rotation) -> Task[Floats]:
        return self._about(
            rotation,
            "Refitting on five halves of the words",
            lambda progress: {"stability": rotation.measure_stability(progress)},
            restore=lambda bundle: bundle["stability"],
            seconds=HALVES * self.seconds(rotation.method, rotation.dims),
        )

    def spread(self, rotation: Rotation) -> Task[tuple[Floats, Floats]]:
        return self._about(rotation, "Measuring", lambda _: words.spread(rotation))

    def clusters(self, rotation: Rotation, top: int, threshold: float) -> Task[Clusters]:
        def compute(progress: Progress) -> Clusters:
            components = (rotation.component(k, top, threshold) for k in range(len(rotation)))
            return [[pole.clusters for pole in component.poles] for component in components]

        size = 200 * top * len(rotation)
        return self._about(rotation, "Clustering", compute, top, threshold, size=lambda _: size)

    def places(self, rotation: Rotation, written: list[Annotation]) -> Task[list[int | None]]:
        anchors = [[each.method, each.k, *each.words] for each in written]
        return self._about(
            rotation, "Placing notes", lambda _: annotations.places(written, rotation), anchors
        )

    def compared(self, other: "Model", method: str, dims: int | None, loose: bool) -> Task[Pair]:
        def compute(progress: Progress) -> Pair:
            *common, notes = restrict(self.embedding, other.embedding, loose)
            first, second = (
                replace(whole, embedding=cut)
                .rotation(method, dims)
                .run(part(progress, at, at + 0.5))
                for whole, cut, at in zip((self, other), common, (0, 0.5), strict=True)
            )
            return pair_of(first, second, notes)

        return self._cached(
            "Comparing",
            ["pair", other.embedding.fingerprint, method, dims, loose],
            compute,
            seconds=self.seconds(method, dims) + other.seconds(method, dims),
            size=lambda _: 2 * (size_of(self.embedding) + size_of(other.embedding)),
        )

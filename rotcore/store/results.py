"""What is worked out from a model, as cached tasks."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from rotcore.base.progress import Progress, part
from rotcore.components import annotations
from rotcore.components.annotations import Annotation
from rotcore.components.rotation import Rotation, chance, rotate_with
from rotcore.components.search import Search, search_of
from rotcore.methods.dimensions import Choice, choose, without_search
from rotcore.methods.stability import HALVES, Refits
from rotcore.methods.svd import Spectrum, spectrum
from rotcore.methods.table import METHODS
from rotcore.models.embedding import Embedding
from rotcore.naming.overview import Overview, survey
from rotcore.naming.search import find
from rotcore.questions import explain
from rotcore.questions.contrast import Contrast
from rotcore.questions.explanation import Explanation
from rotcore.questions.lists import Lists
from rotcore.questions.targets import Target, target_of, usable
from rotcore.store import Store
from rotcore.store.bundles import WORD_BYTES, held_bytes, size_of
from rotcore.store.cache import Task
from rotcore.store.disk import Bundle

STORED = ("axes", "singular_values", "interpretability", "stopped", "norms")
SCORES = ("interpretability", "normalized_interpretability")

Clusters = list[list[list[list[str]]]]
"""By component, then pole, then cluster."""


@dataclass(frozen=True)
class Model:
    store: Store
    source: str
    """Its results go when this is deleted."""
    embedding: Embedding

    def cached(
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
        return self.cached(
            title, [title, rotation.method, rotation.dims, *settings], compute, **more
        )

    def seconds(self, method: str, dims: int | None = None) -> float:
        """A rough guess at a rotation's time."""
        rows, size = self.embedding.vectors.shape
        turned = dims or size
        fit = (min(rows, 20_000) + 5 * turned) * turned**2 / 5e8 if METHODS[method].turn else 0
        return float((rows * (size + 300) + 5 * size**2) * size / 2e10 + fit)

    def _size(self, rotation: Rotation) -> int:
        """With the model, which it keeps alive."""
        return held_bytes(len(self.embedding) * len(rotation)) + size_of(self.embedding)

    def _spectrum(self, progress: Progress) -> Spectrum:
        """Every method starts from it."""
        task: Task[Spectrum] = self.cached(
            "Decomposing",
            ["spectrum"],
            partial(spectrum, self.embedding),
            size=lambda found: found.directions.nbytes + size_of(self.embedding),
        )
        return task.run(progress)

    def _rotated(self, method: str, dims: int | None, progress: Progress) -> Rotation:
        found = self._spectrum(part(progress, 0, 0.1))
        return rotate_with(found, self.embedding, method, dims, part(progress, 0.1, 1))

    def seconds_to_choose(self, method: str) -> float:
        return 1 + self.seconds(method, min(self.embedding.dimensions, len(self.embedding) // 10))

    def automatic_dims(self, method: str) -> Task[Choice]:
        task = self.cached(
            "Choosing the number of dimensions",
            ["dims"],
            lambda progress: asdict(
                choose(
                    self.embedding,
                    METHODS[method],
                    progress,
                    self._spectrum(part(progress, 0, 0.1)),
                )
            ),
            restore=lambda bundle: Choice(**bundle),
            seconds=self.seconds_to_choose(method),
        )
        if choice := without_search(self.embedding, METHODS[method]):
            return replace(task, ready=choice, seconds=0)
        return task

    def rotation(self, method: str, dims: int | None) -> Task[Rotation]:
        def compute(progress: Progress) -> Bundle:
            found = self._rotated(method, dims, progress)
            return {name: getattr(found, name) for name in STORED}

        return self.cached(
            f"Rotating by {METHODS[method].title}",
            ["rotation", method, dims],
            compute,
            restore=lambda bundle: Rotation(self.embedding, method, dims, **bundle),
            seconds=self.seconds(method, dims),
            size=self._size,
        )

    def source_scores(self, dims: int | None) -> Task[Bundle]:
        """For plots. The source coordinates are a copy of the model, so they are not kept."""

        def compute(progress: Progress) -> Bundle:
            found = self._rotated("source", dims, progress)
            return {name: getattr(found, name) for name in SCORES}

        title, seconds = "Scoring the source axes", self.seconds("source")
        return self.cached(title, ["scores", dims], compute, restore=dict, seconds=seconds)

    def chance(self) -> Task[dict[str, float]]:
        return self.cached(
            "Scoring random directions",
            ["chance"],
            lambda _: dict(chance(self.embedding)),
            restore=dict,
            seconds=self.seconds("source") / 3,
        )

    def search(self) -> Task[Search]:
        words = self.embedding.words
        return self.cached(
            "Indexing",
            ["search"],
            lambda _: search_of(self.embedding),
            size=lambda _: WORD_BYTES * len(words),
        )

    def overview(self, rotation: Rotation) -> Task[Overview]:
        return self._about(
            rotation,
            "Telling topics from noise, and naming them",
            lambda progress: asdict(survey(rotation, progress)),
            restore=Overview.from_dict,
            seconds=min(len(self.embedding) / 5000, 2)
            + self.seconds(rotation.method, rotation.dims),
            size=lambda _: 10_000 * len(rotation),
        )

    def found(self, rotation: Rotation, overview: Overview, query: str) -> Task[list[int]]:
        return self._about(
            rotation, "Searching", lambda _: find(rotation, overview.descriptions, query), query
        )

    def usable_columns(self) -> Task[list[str]]:
        return self.cached("Reading the columns", ["columns"], lambda _: usable(self.embedding))

    def target(self, column: str, kind: str | None) -> Task[Target]:
        return self.cached(
            "Grouping",
            ["target", column, kind],
            lambda _: target_of(self.embedding, column, kind),
            size=lambda _: 24 * len(self.embedding),
        )

    def explanation(self, rotation: Rotation, column: str, kind: str) -> Task[Explanation]:
        return self._about(
            rotation,
            "Testing every component against the column",
            lambda progress: explain(rotation, column, kind=kind, progress=progress),
            column,
            kind,
            seconds=len(self.embedding) * len(rotation) / 3e6,
            size=lambda found: 3 * found.curves.nbytes + self._size(rotation),
        )

    def contrast(self, rotation: Rotation, lists: Lists) -> Task[Contrast]:
        rows = len(self.embedding) if self.embedding.holds_texts else sum(map(len, lists.values()))
        return self._about(
            rotation,
            "Testing every component against the lists",
            lambda progress: explain(rotation, lists, progress=progress),
            lists,
            seconds=len(lists) * rows * len(rotation) / 3e6,
            size=lambda _: self._size(rotation),
        )

    def refits(self, rotation: Rotation) -> Task[Refits]:
        return self._about(
            rotation,
            "Refitting on five halves of the rows",
            lambda progress: asdict(rotation.refit(progress)),
            restore=lambda bundle: Refits(**bundle),
            seconds=HALVES * self.seconds(rotation.method, rotation.dims),
        )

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

"""Rotations of a model, and what is worked out from them, as cached tasks."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import TypeVar

from rotcore.arrays import Floats
from rotcore.compare import Pair, pair_of
from rotcore.compare.vocabulary import restrict
from rotcore.components import words
from rotcore.components.descriptions import Description, describe
from rotcore.components.search import Search
from rotcore.disk import Bundle
from rotcore.library import Task
from rotcore.library.models import WORD_BYTES, Model, size_of
from rotcore.progress import Progress, part
from rotcore.rotations import Rotation, random_coherence, rotate
from rotcore.rotations.methods import METHODS

T = TypeVar("T")

STORED = ("axes", "coordinates", "singular_values", "interpretability", "stopped")


@dataclass(frozen=True)
class Rotations:
    """Of one model, by one method."""

    model: Model
    method: str
    dims: int | None

    def _stored(
        self,
        title: str,
        what: list[object],
        compute: Callable[[Progress], Bundle],
        restore: Callable[[Bundle], T],
        heavy: bool,
        size: int = 0,
    ) -> Task[T]:
        model = self.model
        settings = [*what, model.embedding.fingerprint, self.method, self.dims]
        return model.library.stored_task(
            title, model.id, settings, compute, restore, heavy, lambda _: size
        )

    @property
    def _is_slow(self) -> bool:
        return self.model.is_large or METHODS[self.method].turn is not None

    def rotation(self) -> Task[Rotation]:
        embedding = self.model.embedding

        def compute(progress: Progress) -> Bundle:
            found = rotate(embedding, self.method, self.dims, progress=progress)
            return {name: getattr(found, name) for name in STORED}

        return self._stored(
            f"Rotating by {METHODS[self.method].title}",
            ["rotation"],
            compute,
            lambda bundle: Rotation(embedding, self.method, self.dims, **bundle),
            self._is_slow,
            size_of(self.model),
        )

    def source_scores(self) -> Task[Bundle]:
        """For plots. The source coordinates are a copy of the model, so they are not kept."""

        def compute(progress: Progress) -> Bundle:
            found = rotate(self.model.embedding, "source", self.dims, progress=progress)
            return {
                name: getattr(found, name)
                for name in ("interpretability", "normalized_interpretability")
            }

        source = replace(self, method="source")
        return source._stored(
            "Scoring the source axes", ["scores"], compute, dict, self.model.is_large
        )

    def descriptions(self) -> Task[list[Description]]:
        return self._stored(
            "Labelling",
            ["descriptions"],
            lambda progress: {"all": list(map(asdict, describe(self.rotation().run(), progress)))},
            lambda bundle: list(map(Description.from_dict, bundle["all"])),
            heavy=False,
        )

    def stability(self) -> Task[Floats]:
        return self._stored(
            "Refitting on five halves of the words",
            ["stability"],
            lambda progress: {"stability": self.rotation().run().measure_stability(progress)},
            lambda bundle: bundle["stability"],
            self._is_slow,
        )

    def spread(self) -> Task[tuple[Floats, Floats]]:
        settings = ["spread", self.rotation().key]
        return self.model.library.task(
            "Measuring", settings, lambda _: words.spread(self.rotation().run())
        )

    def clusters(self, top: int, threshold: float) -> Task[list[list[list[list[str]]]]]:
        """By component, then pole, then cluster."""

        def make(progress: Progress) -> list[list[list[list[str]]]]:
            found = self.rotation().run()
            components = (found.component(k, top, threshold) for k in range(len(found)))
            return [[pole.clusters for pole in component.poles] for component in components]

        settings = ["clusters", self.rotation().key, top, threshold]
        return self.model.library.task(
            "Clustering", settings, make, size=lambda found: 200 * top * len(found)
        )


def chance(model: Model) -> Task[float]:
    return model.library.stored_task(
        "Scoring a random rotation",
        model.id,
        ["chance", model.embedding.fingerprint],
        lambda _: {"coherence": random_coherence(model.embedding)},
        lambda bundle: float(bundle["coherence"]),
        model.is_large,
    )


def search(model: Model) -> Task[Search]:
    words = model.embedding.words
    settings = ["search", model.embedding.fingerprint]
    return model.library.task(
        "Indexing", settings, lambda _: Search(words), size=lambda _: WORD_BYTES * len(words)
    )


def comparison(a: Model, b: Model, method: str, dims: int | None, loose: bool) -> Task[Pair]:
    def make(progress: Progress) -> Pair:
        *common, notes = restrict(a.embedding, b.embedding, loose)
        first, second = (
            Rotations(Model(a.library, whole.id, cut), method, dims)
            .rotation()
            .run(part(progress, start, start + 0.5))
            for whole, cut, start in zip((a, b), common, (0, 0.5), strict=True)
        )
        return pair_of(first, second, notes)

    settings = [
        "pair",
        a.id,
        b.id,
        a.embedding.fingerprint,
        b.embedding.fingerprint,
        method,
        dims,
        loose,
    ]
    heavy = any(Rotations(model, method, dims).rotation().is_heavy for model in (a, b))
    return a.library.task(
        "Comparing", settings, make, heavy, lambda _: 2 * (size_of(a) + size_of(b))
    )

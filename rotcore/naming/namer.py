"""What it takes to name the components of one kind of row."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rotcore.base.arrays import Floats, Mask
from rotcore.base.progress import Progress, silent
from rotcore.methods.scores import COHERENCE_WORDS, mean_cosine
from rotcore.models.embedding import Embedding
from rotcore.naming.descriptions import KEYWORDS, Description, PoleDescription
from rotcore.naming.findings import Ambiguous, Outliers
from rotcore.naming.topics import Top

WEAK = 0.25
"""A search leaves out whatever scores less than this share of its best find."""


@dataclass(frozen=True)
class Standouts:
    """What is notable about a model as a whole."""

    ambiguous: list[Ambiguous] = field(default_factory=list)
    outliers: list[Outliers] | None = None
    """It is None for a kind of row among which none are looked for."""


class Namer:
    """It describes each pole by its first few labels. A subclass knows its rows better."""

    search_hint = "A label at the top of a component"
    how_it_names = "A component is shown by its top rows."
    language = ""
    """The lexicon's code for the language of the rows, if that is known."""
    has_glosses = False

    def __init__(self, model: Embedding) -> None:
        self.model = model

    def describe_all(
        self, coordinates: Floats, noisy_poles: Mask, progress: Progress = silent
    ) -> list[Description]:
        """Return a description of every component, given which of its poles are noise."""
        descriptions = []
        for k, noise in enumerate(noisy_poles.tolist()):
            negative, positive = (
                PoleDescription(True, [])
                if is_noise
                else self.describe(Top(self.model, coordinates[:, k], sign))
                for sign, is_noise in zip((-1, 1), noise, strict=True)
            )
            descriptions.append(Description(negative, positive))
            progress((k + 1) / len(noisy_poles))
        return descriptions

    def describe(self, top: Top) -> PoleDescription:
        """Return the description of a pole that is not noise."""
        labels = dict.fromkeys(self.model.words[row] for row in top.rows)
        return PoleDescription(False, list(labels)[:KEYWORDS], coherence=self.coherence(top))

    def coherence(self, top: Top) -> float:
        """Return the mean cosine among the pole's top rows."""
        return mean_cosine(self.model.unit(top.rows[:COHERENCE_WORDS]))

    def groups(self, tops: list[Top], centres: Floats) -> list[str]:
        """Return the name of each pole's group, or nothing if poles go by their themes."""
        return []

    def standouts(self, tops: list[Top], themes: list[str | None], cosines: Floats) -> Standouts:
        """Return what is notable about the model, given its real poles and their cosines."""
        return Standouts()

    def glosses(self, rows: Sequence[int], name: str | None) -> list[str]:
        """Return the English for each row of the pole with this name, or "" where there is none."""
        return [""] * len(rows)

    def find(
        self, coordinates: Floats, descriptions: Sequence[Description], query: str
    ) -> list[int]:
        """Return the components that are about the query, the best first."""

        def score(k: int, sign: int, pole: PoleDescription) -> float:
            said = [pole.name or "", pole.theme or "", *pole.keywords]
            return sum(query.strip().casefold() in each.casefold() for each in said)

        return best_first(descriptions, score)


def best_first(
    descriptions: Sequence[Description],
    score: Callable[[int, int, PoleDescription], float],
    sure: float = math.inf,
) -> list[int]:
    """Return the components by the score of their better pole, without those that score weakly.

    A score above `sure` does not raise the bar for the others any further.
    """
    scores = [
        max(score(k, sign, description.of(sign)) for sign in (-1, 1))
        for k, description in enumerate(descriptions)
    ]
    least = WEAK * min(max(scores), sure)
    return sorted((k for k, each in enumerate(scores) if each > least), key=lambda k: -scores[k])

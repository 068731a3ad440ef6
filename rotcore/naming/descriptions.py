"""What is said of a pole and of a component, in a form that can be stored."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rotcore.base.arrays import Mask
from rotcore.base.progress import Progress, silent
from rotcore.base.wording import quoted, shortened, visible
from rotcore.components.rotation import Rotation
from rotcore.methods.scores import COHERENCE_WORDS, mean_cosine
from rotcore.naming.keywords import terms_of
from rotcore.naming.labels import Label
from rotcore.naming.topics import Top, topic_of

KEYWORDS, TITLE_WORDS = 6, 3
TITLE_WORD_CHARACTERS = 40
STEM = 5
NOISE = "noise"


@dataclass(frozen=True)
class PoleDescription:
    is_noise: bool
    keywords: list[str]
    glosses: list[str] = field(default_factory=list)
    """Of the keywords."""
    coherence: float = -1
    labels: list[Label] = field(default_factory=list)
    name: str | None = None
    theme: str | None = None
    evidence: str | None = None
    stand_in: str = ""
    """The top text of a pole that may have no keywords."""

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "PoleDescription":
        return replace(cls(**stored), labels=[Label(**label) for label in stored["labels"]])

    @property
    def sample(self) -> str:
        return _listed(self.keywords) or (quoted(self.stand_in) if self.stand_in else "")

    @property
    def sample_in_english(self) -> str:
        """As far as there are glosses."""
        return _listed([*dict.fromkeys(filter(None, self.glosses))]) or self.sample

    @property
    def short(self) -> str:
        return NOISE if self.is_noise else self.name or self.sample_in_english

    @property
    def title(self) -> str:
        if self.is_noise:
            return NOISE
        return f"{self.name}: {self.sample}" if self.name else self.sample


def _listed(words: list[str]) -> str:
    return ", ".join(
        visible(shortened(word, TITLE_WORD_CHARACTERS)) for word in words[:TITLE_WORDS]
    )


@dataclass(frozen=True)
class Description:
    negative: PoleDescription
    positive: PoleDescription

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Description":
        return cls(*(PoleDescription.from_dict(stored[pole]) for pole in ("negative", "positive")))

    def of(self, sign: int) -> PoleDescription:
        return self.positive if sign > 0 else self.negative

    @property
    def is_noise(self) -> bool:
        return self.negative.is_noise and self.positive.is_noise

    @property
    def leading(self) -> PoleDescription:
        """The real pole, or else the named one, or else the more coherent."""
        return max(
            (self.positive, self.negative),
            key=lambda pole: (not pole.is_noise, bool(pole.name), pole.coherence),
        )

    @property
    def sign(self) -> int:
        """Of the leading pole."""
        return 1 if self.leading is self.positive else -1

    @property
    def title(self) -> str:
        return self.leading.title

    def towards(self, sign: int, own_name: str = "") -> str:
        """What it means to lie on one side. A noise pole is only the absence of the other."""
        pole, title = self.of(sign), own_name or self.title
        if pole is self.leading or self.is_noise:
            return title
        return f"away from {title}" if pole.is_noise else pole.title

    @property
    def label_names(self) -> set[str]:
        return {label.name for label in self.negative.labels + self.positive.labels}


def describe_pole(rotation: Rotation, k: int, sign: int, is_noise: bool) -> PoleDescription:
    if is_noise:
        return PoleDescription(True, [])
    top = Top(rotation.model, rotation.column(k), sign)
    if rotation.model.holds_texts:
        return _of_texts(top)
    topic = topic_of(top)
    rows = _key_rows(top, topic.bearers if topic else [])
    return PoleDescription(
        False,
        [rotation.model.words[row] for row in rows],
        [top.vocabulary.gloss(row, topic.name if topic else None) for row in rows],
        mean_cosine(rotation.model.unit(top.rows[:COHERENCE_WORDS])),
        top.labels,
        *((topic.name, topic.theme, topic.evidence) if topic else (None, None, None)),
    )


def _of_texts(top: Top) -> PoleDescription:
    model = top.model
    keywords = terms_of(model).keywords(top.deep_rows, KEYWORDS)
    coherence = mean_cosine(model.unit(top.rows[:COHERENCE_WORDS]))
    first = [" ".join(model.words[row][:200].split()) for row in top.rows[:1]]
    return PoleDescription(False, keywords, coherence=coherence, stand_in="".join(first))


def _key_rows(top: Top, bearers: list[int]) -> list[int]:
    """High and central words, one of each stem, with those that bear the name out in front."""
    merit = dict(zip(top.rows, np.sqrt(top.weights) * (top.vectors @ top.centre), strict=True))
    by_stem: dict[str, int] = {}
    for row in sorted(top.rows, key=lambda row: (row not in bearers, -merit[row])):
        lemma = top.vocabulary.word(row).lemma
        stem = lemma[:STEM]
        if not any(_is_kin(stem, other) for other in by_stem):
            by_stem[stem] = row
    return list(by_stem.values())[:KEYWORDS]


def _is_kin(stem: str, other: str) -> bool:
    """As "golf" and "golfer" are."""
    shorter, longer = sorted((stem, other), key=len)
    return shorter == longer or (len(shorter) > 3 and longer.startswith(shorter))


def describe(
    rotation: Rotation, noisy_poles: Mask, progress: Progress = silent
) -> list[Description]:
    descriptions = []
    rotation.coordinates  # noqa: B018 (all at once is far quicker than one by one)
    for k, (negative, positive) in enumerate(noisy_poles.tolist()):
        poles = describe_pole(rotation, k, -1, negative), describe_pole(rotation, k, 1, positive)
        descriptions.append(Description(*poles))
        progress((k + 1) / len(rotation))
    return descriptions

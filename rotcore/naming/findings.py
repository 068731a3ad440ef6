"""What stands out in a model: words with several meanings, and rows unlike the rest."""

from dataclasses import dataclass

import numpy as np

from rotcore.base.arrays import Floats, largest
from rotcore.methods.scores import pole_rows
from rotcore.models.embedding import Embedding
from rotcore.naming.concepts import TOPICS, concepts
from rotcore.naming.matching import matcher_of
from rotcore.naming.topics import Top

AMBIGUOUS_WORDS, MOST_MEANINGS = 8, 3
STANDS_OUT, DEPTH = 3, 200
"""In standard deviations, among so many top words."""
UNRELATED = 0.2
NOT_MEANINGS = ("Names", "Languages", "Actions", "Speech", "Qualities", "Quantity", "Time", "Mind")
"""Nearly every word has something of these."""
OUTLYING, EXAMPLES = 6, 5


@dataclass(frozen=True)
class Ambiguous:
    word: str
    gloss: str
    meanings: list[int]
    """Places in the overview's order."""


@dataclass(frozen=True)
class Outliers:
    count: int
    how: str
    examples: list[str]


def ambiguous(tops: list[Top], themes: list[str | None], cosines: Floats) -> list[Ambiguous]:
    """Words that stand out on unrelated poles of different themes, each of which lists them."""
    standing: dict[int, list[tuple[float, int]]] = {}
    for place, (top, theme) in enumerate(zip(tops, themes, strict=True)):
        if theme in TOPICS and theme not in NOT_MEANINGS:
            matcher = matcher_of(top.model)
            rows = pole_rows(top.column, top.sign, DEPTH)
            heights = np.abs(top.column[rows] - top.column.mean()) / top.column.std()
            for row, height in zip(rows.tolist(), heights.tolist(), strict=True):
                # Otherwise it may be a mere association, and often an unkind one.
                listed_in = {concepts()[number].theme for number in matcher.concepts_of(row)}
                if height >= STANDS_OUT and theme in listed_in:
                    standing.setdefault(row, []).append((height, place))
    candidates = []
    for row, poles in standing.items():
        apart: list[tuple[float, int]] = []
        for height, place in sorted(poles, reverse=True):
            if all(
                themes[place] != themes[at] and cosines[place, at] < UNRELATED for _, at in apart
            ):
                apart.append((height, place))
        if len(apart) > 1:
            lesser = sum(height for height, _ in apart[1:MOST_MEANINGS])
            candidates.append((lesser, row, [place for _, place in apart[:MOST_MEANINGS]]))
    found: list[Ambiguous] = []
    for _, row, meanings in sorted(candidates, reverse=True):
        vocabulary = tops[0].vocabulary
        word = vocabulary.word(row)
        is_name = any(kind == "name" or name == "proper names" for kind, name in word.features)
        is_word = vocabulary.is_listed(row) and len(word.text) > 3 and not is_name
        is_new = all(len({*meanings} & {*each.meanings}) == 0 for each in found)
        if is_word and is_new and len(found) < AMBIGUOUS_WORDS:
            found.append(Ambiguous(vocabulary.words[row], vocabulary.gloss(row), meanings))
    return found


def outliers(model: Embedding) -> list[Outliers]:
    measures = {
        "close to the mean, as under-trained tokens are": model.cosines_with(model.mean),
        "far longer than the rest": np.log(model.lengths),
    }
    found = []
    for how, values in measures.items():
        gaps = values - np.median(values)
        # The median's own scale, which the outliers cannot stretch; rounding error is no scale.
        deviation = max(1.4826 * float(np.median(np.abs(gaps))), 1e-3)
        if count := int(np.sum(gaps > OUTLYING * deviation)):
            rows = largest(gaps, min(count, 20 * EXAMPLES)).tolist()
            legible_first = sorted(rows, key=lambda row: "\\" in model.words[row])
            found.append(
                Outliers(count, how, [model.words[row] for row in legible_first[:EXAMPLES]])
            )
    return found

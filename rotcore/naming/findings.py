"""What stands out in a model: words with several meanings, and rows unlike the rest."""

from dataclasses import dataclass

import numpy as np

from rotcore.base.arrays import Floats, largest
from rotcore.methods.scores import pole_rows
from rotcore.models.embedding import Embedding
from rotcore.naming.concepts import TOPICS, concepts
from rotcore.naming.matching import matcher_of
from rotcore.naming.topics import Top

AMBIGUOUS_WORDS = 8
"""The overview has room for so many words with several meanings."""
MOST_MEANINGS = 3
"""Each is shown with at most so many of its meanings."""
STANDS_OUT = 3
"""A word has a pole's meaning only if it is so many standard deviations from the axis's mean."""
DEPTH = 200
"""So many of a pole's top words are looked at, since a word's lesser meaning may rank low."""
UNRELATED = 0.2
"""Two poles are different meanings only if their centres have a cosine below this."""
NOT_MEANINGS = ("Names", "Languages", "Actions", "Speech", "Qualities", "Quantity", "Time", "Mind")
"""These themes do not count as meanings, since nearly every word has something of them."""
OUTLYING = 6
"""An outlier is so many robust deviations above the median, which chance hardly ever gives."""
EXAMPLES = 5
"""So many outliers of each kind are shown."""
CANDIDATE_EXAMPLES = 20 * EXAMPLES
"""They are chosen among so many of the most extreme, so that legible ones can be preferred."""
SHORTEST_AMBIGUOUS = 4
"""A shorter word may owe its second meaning to an abbreviation."""
MEDIAN_TO_DEVIATION = 1.4826
"""For a normal distribution, the median absolute deviation times this is the standard deviation."""
LEAST_DEVIATION = 1e-3
"""Where all rows are alike, a smaller deviation would make outliers of rounding errors."""


@dataclass(frozen=True)
class Ambiguous:
    word: str
    gloss: str
    meanings: list[int]
    """The poles on which it stands out, as places in the overview's order."""


@dataclass(frozen=True)
class Outliers:
    count: int
    how: str
    examples: list[str]


def ambiguous(tops: list[Top], themes: list[str | None], cosines: Floats) -> list[Ambiguous]:
    """Return words that stand out on unrelated poles of different themes that each list them."""
    standing: dict[int, list[tuple[float, int]]] = {}
    for place, (top, theme) in enumerate(zip(tops, themes, strict=True)):
        if theme in TOPICS and theme not in NOT_MEANINGS:
            matcher = matcher_of(top.model)
            rows = pole_rows(top.column, top.sign, DEPTH)
            heights = np.abs(top.column[rows] - top.column.mean()) / top.column.std()
            for row, height in zip(rows.tolist(), heights.tolist(), strict=True):
                # If the theme does not list the word, it may be on the pole by mere association,
                # and often an unkind one.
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
        is_word = vocabulary.is_listed(row) and len(word.text) >= SHORTEST_AMBIGUOUS and not is_name
        is_new = all(len({*meanings} & {*each.meanings}) == 0 for each in found)
        if is_word and is_new and len(found) < AMBIGUOUS_WORDS:
            found.append(Ambiguous(vocabulary.words[row], vocabulary.gloss(row), meanings))
    return found


def outliers(model: Embedding) -> list[Outliers]:
    """Return the rows that are unusually close to the mean, and those that are unusually long."""
    measures = {
        "close to the mean, as under-trained tokens are": model.cosines_with(model.mean),
        "far longer than the rest": np.log(model.lengths),
    }
    found = []
    for how, values in measures.items():
        gaps = values - np.median(values)
        # The outliers would stretch a standard deviation, but cannot stretch a median.
        deviation = max(MEDIAN_TO_DEVIATION * float(np.median(np.abs(gaps))), LEAST_DEVIATION)
        if count := int(np.sum(gaps > OUTLYING * deviation)):
            rows = largest(gaps, min(count, CANDIDATE_EXAMPLES)).tolist()
            legible_first = sorted(rows, key=lambda row: "\\" in model.words[row])
            found.append(
                Outliers(count, how, [model.words[row] for row in legible_first[:EXAMPLES]])
            )
    return found

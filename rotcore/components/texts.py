"""Reading texts: folding near-duplicates, and placing a new one."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rotcore.base.arrays import Floats, largest
from rotcore.methods.scores import centred
from rotcore.models.embedding import Embedding
from rotcore.naming.keywords import rows_with, terms_of, words_in

SAME_COSINE, SAME_WORDS = 0.88, 0.5
MOST_LOOKED_AT = 2000
STAND_INS = 10


def folded(model: Embedding, rows: Sequence[int], count: int) -> list[list[int]]:
    """The first `count` different texts among these rows, each with its near-duplicates."""
    groups: list[list[int]] = []
    heads = np.zeros((count, model.dimensions), np.float32)

    def share_words(*pair: int) -> bool:
        ours, theirs = (set(words_in(model.words[row][:1000])) for row in pair)
        return len(ours & theirs) >= SAME_WORDS * len(ours | theirs)

    for row in rows[:MOST_LOOKED_AT]:
        [vector] = centred(model, [row])
        near = (groups[at] for at in np.flatnonzero(heads @ vector > SAME_COSINE))
        if home := next((group for group in near if share_words(row, group[0])), None):
            home.append(row)
        elif len(groups) < count:
            heads[len(groups)] = vector
            groups.append([row])
        else:
            break
    return groups


def estimated_vector(model: Embedding, text: str) -> Floats | None:
    """With no encoder at hand: the mean of the texts that share its rarest words."""
    words = [word for word in dict.fromkeys(words_in(text)) if not terms_of(model).is_filler(word)]
    shared: Counter[int] = Counter()
    for rows in (rows_with(model, word) for word in words[:12]):
        shared.update(dict.fromkeys(rows, round(100 * np.log(1 + len(model) / max(len(rows), 1)))))
    if not shared:
        return None
    rows, weights = np.array(list(shared.items())).T
    best = largest(weights.astype(float), STAND_INS)
    return np.asarray(weights[best] ** 2.0 @ model.unit(rows[best]))

"""The words that two models have in common."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from itertools import repeat

import numpy as np

from rotcore.base.arrays import Ints
from rotcore.base.errors import RotcoreError
from rotcore.base.wording import counted
from rotcore.models.embedding import Embedding
from rotcore.naming.spelling import fold, split_tag

FEW = 0.5
"""Sharing less than this part of the smaller vocabulary calls for an explanation."""
LOOSE_GAIN = 1.2
"""Loose matching is suggested only if it finds over so many times as many words."""
NEAR_BEST = 0.9
"""The simplest difference that gains this share of the best count is named as the cause."""
SCRIPT_WORDS = 2000
"""So many first words are enough to tell a model's script."""


def common_rows(a: Embedding, b: Embedding, form: Callable[[str], str] | None) -> Ints:
    """Return the pairs of rows whose words have the same form, in A's order.

    Without `form`, rows are paired by id. Of words with one form, the most frequent stands for all.
    """
    forms_a, forms_b = (list(map(form, each.words)) if form else each.ids for each in (a, b))
    theirs = dict(zip(reversed(forms_b), reversed(range(len(b))), strict=True))
    rows = np.fromiter(map(theirs.pop, forms_a, repeat(-1)), np.intp, len(a))
    return np.column_stack([np.flatnonzero(rows >= 0), rows[rows >= 0]])


def restrict(a: Embedding, b: Embedding, loose: bool) -> tuple[Embedding, Embedding, list[str]]:
    """Return both models cut to their common words, in A's order, and a note if those are few."""
    if a.words == b.words and not loose:
        return a, b, []
    pairs = common_rows(a, b, fold if loose else None)
    notes = []
    if len(pairs) < FEW * min(len(a), len(b)):
        notes = [
            f"The models share only {counted(len(pairs), 'word')}. "
            f"{_likely_cause(a, b, len(pairs))}"
        ]
    if len(pairs) < 2:
        raise RotcoreError(notes[0] if notes else "The models need two words in common.")
    return a.select(pairs[:, 0]), b.select(pairs[:, 1]), notes


def _likely_cause(a: Embedding, b: Embedding, shared: int) -> str:
    """Return a sentence on why the models may share so few words."""
    differences: dict[str, Callable[[str], str]] = {
        "Their words differ in case": str.casefold,
        "Their words differ in tags such as _NOUN": lambda word: split_tag(word)[0],
        "Their words differ in case, tags, Unicode form or word-start marks": fold,
    }
    gains = {cause: len(common_rows(a, b, form)) for cause, form in differences.items()}
    best = max(gains.values())
    if best > LOOSE_GAIN * shared + 1:
        cause = next(cause for cause, count in gains.items() if count >= NEAR_BEST * best)
        return f"{cause}: loose matching finds {best:,}."
    if script(a) != script(b):
        return f"They seem to be in different languages: {script(a)} and {script(b)} script."
    return "They may differ in language or subject, or one may hold lemmas or word pieces."


def script(model: Embedding) -> str:
    """Return the name of the script in which most of the model's words begin, or "no"."""
    letters = (
        letter
        for word in model.words[:SCRIPT_WORDS]
        for letter in fold(word)[:1]
        if letter.isalpha()
    )
    scripts = Counter(unicodedata.name(letter, "OTHER").split()[0].title() for letter in letters)
    return max(scripts, key=scripts.__getitem__, default="no")

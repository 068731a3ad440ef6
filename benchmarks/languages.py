"""Matching components across languages: how many, how many hold up, the nulls, and the time."""

import zlib
from dataclasses import replace

import numpy as np
from scipy import stats

import rotcore
from benchmarks.measure import in_new_process, report
from rotcore.comparison.pair import pair_through
from rotcore.comparison.pairing import pairing_of

ENGLISH, RUSSIAN = "spacy-en-10k", "navec-news-10k"
NULLS = 10
"""How many models are made for each null, in which no match should be significant."""


def run(held_out):
    english = rotcore.rotate(rotcore.load(ENGLISH), "ica")
    for name in (RUSSIAN, *held_out):
        print(f" {ENGLISH} and {name}")
        quality(english, rotcore.rotate(rotcore.load(name), "ica"))
    speed()


def matched(a, b, dictionary=None):
    """Return the pair of two rotations, through this dictionary or else the built-in one."""
    return pair_through(a, b, pairing_of(a.model, b.model, dictionary, False))


def quality(a, b):
    """Report how many matches are significant and confirmed, and how many the nulls give."""
    pair, random = matched(a, b), np.random.default_rng(1)
    report(
        "significant matches", pair.significant.sum(), f"{len(pair.pairing):,} pairs", at_least=60
    )
    count, share, by_chance = confirmed(pair)
    report("% confirmed on held-out translations", 100 * share, f"of {count}", at_least=90)
    report("% confirmed with other components in their place", 100 * by_chance)
    shuffled = (b.coordinates[random.permutation(len(b.model))] for _ in range(NULLS))
    white = b.coordinates / b.coordinates.std(axis=0)
    turned = (white @ stats.ortho_group.rvs(len(b), random_state=random) for _ in range(NULLS))
    for name, nulls in (("words shuffled", shuffled), ("turned at random", turned)):
        found = [matched(a, replace(b, held=each)).significant.sum() for each in nulls]
        report(
            f"most significant in {NULLS} models, {name}",
            max(found),
            f"mean {np.mean(found):.1f}",
            at_most=1,
        )


def confirmed(pair):
    """Return the number of matches, the share that is confirmed, and that share by chance.

    Components are matched on half of the translations. A match is confirmed if it is among the top
    5% of its rivals on words that this half never had.
    """
    halves = [[], []]
    for ours, theirs in pair.translations:
        halves[zlib.crc32(ours.encode()) % 2].append((ours, theirs))
    seen = {theirs for _, theirs in halves[0]}
    first = matched(pair.a, pair.b, halves[0])
    second = matched(pair.a, pair.b, [each for each in halves[1] if each[1] not in seen])
    ours = np.flatnonzero(first.significant)
    rivals = second.agreement.correlation[ours] * first.sign[ours, None]

    def share(match):
        return np.mean(rivals[range(len(ours)), match] > np.quantile(np.abs(rivals), 0.95, axis=1))

    return len(ours), share(first.match[ours]), share(np.roll(first.match[ours], 1))


def speed():
    """Report the time of matching beside that of one ICA fit.

    Each runs in a new process, so that loading the lexicon and finding the lemmas count.
    """
    setup = f"import rotcore; a, b = map(rotcore.load, {(ENGLISH, RUSSIAN)})"
    rotated = (
        f"{setup}; a, b = (rotcore.rotate(each, 'ica') for each in (a, b)); "
        "from rotcore.comparison import pair_through, pairing_of"
    )
    matching = "pair_through(a, b, pairing_of(a.model, b.model, None, False)).significant"
    turns = [
        (in_new_process("rotcore.rotate(a, 'ica')", setup)[0], in_new_process(matching, rotated)[0])
        for _ in range(5)
    ]
    fit, ours = np.median(turns, axis=0)
    report("time: matching / one ICA fit", ours / fit, f"{ours:.2f} s, {fit:.2f} s", at_most=1)

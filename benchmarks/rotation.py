"""SVD and comparison of 100,000 × 300 real vectors."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

import rotcore
from benchmarks.inputs import navec
from benchmarks.measure import race, report, timed
from rotcore.base.arrays import row_lengths


def run():
    words, vectors = navec().words, navec().vectors
    unit = normalize(vectors)

    def ours():
        row_lengths(vectors)  # done on loading, but part of normalising
        return rotcore.rotate(navec())

    rotate, pca, bare_pca = race(
        ours,
        lambda: PCA().fit_transform(normalize(vectors)),
        lambda: PCA().fit_transform(unit),
        rounds=11,
    )
    svd, _ = timed(lambda: np.linalg.svd(normalize(vectors), full_matrices=False))
    report("numpy.linalg.svd / rotate", svd / rotate, f"{svd:.2f} s, {rotate:.3f} s", at_least=5)
    report("rotate / normalize + PCA.fit_transform", rotate / pca, f"{pca:.3f} s", at_most=1)
    report(
        "rotate / PCA.fit_transform of normalised rows",
        rotate / bare_pca,
        f"{bare_pca:.3f} s",
        at_most=1.5,
    )

    _, values, directions = np.linalg.svd(
        normalize(vectors.astype(np.float64)), full_matrices=False
    )
    rotation = ours()
    error = np.abs(rotation.singular_values - values).max() / values[0]
    gaps = np.pad(-np.diff(values) / values[1:], 1, constant_values=1)
    cosines = np.abs(np.sum(rotation.axes * directions.T, axis=0))[
        np.minimum(gaps[1:], gaps[:-1]) > 1e-3
    ]
    report("singular values' error / the first", error, at_most=1e-5)
    report("1 − least |cos| with a separated float64 axis", 1 - cosines.min(), at_most=1e-4)

    random = np.random.default_rng(0)
    turn = np.linalg.qr(random.standard_normal((300, 300)))[0].astype(np.float32)
    noisy = vectors @ turn + 0.05 * random.standard_normal(vectors.shape, np.float32)
    order = random.permutation(len(words))
    others = {
        "same order": rotcore.Embedding(words, noisy),
        "rows shuffled": rotcore.Embedding([words[row] for row in order], noisy[order]),
    }
    for name, other in others.items():
        both, one = race(lambda other=other: rotcore.compare(navec(), other), ours, rounds=7)
        report(f"compare / rotate, {name}", both / one, f"{both:.2f} s", at_most=4)

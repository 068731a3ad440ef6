"""The paper's result, and stability as a forecast of it, on two real retrainings."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr

import rotcore
from benchmarks.inputs import retrainings
from benchmarks.measure import report
from rotcore.rotations.stability import STABLE


def run():
    a, b = retrainings()
    pair = rotcore.compare(a, b)
    residuals = f"residual {pair.residual:.2f}, Procrustes {pair.procrustes_residual:.2f}"
    report(
        "overlap of the first 10 SVD components", pair.overlap[:10].mean(), residuals, at_least=55
    )
    report(
        "overlap of the first 10 source axes",
        rotcore.compare(a, b, "source").overlap[:10].mean(),
        at_most=15,
    )
    for method in ("svd", "varimax", "ica"):
        first, second = rotcore.rotate(a, method), rotcore.rotate(b, method)
        likeness = np.abs(
            np.corrcoef(first.coordinates.T, second.coordinates.T)[: len(first), len(first) :]
        )
        kept = likeness[linear_sum_assignment(likeness, maximize=True)]
        survives, is_stable = kept > 0.8, first.stability >= STABLE
        detail = f"{is_stable.sum()} called stable, {survives.sum()} survive"
        share = 100 * survives[is_stable].mean() if is_stable.any() else float("nan")
        report(
            f"{method}: % of the stable that survive",
            share,
            detail,
            at_least=85 if is_stable.any() else None,
        )
        report(
            f"{method}: rank correlation with stability",
            spearmanr(first.stability, kept)[0],
            at_least=0.6 if method == "ica" else None,
        )

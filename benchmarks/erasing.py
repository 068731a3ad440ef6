"""What erasing each example contrast removes and costs, beside lists of random words."""

import numpy as np

import rotcore
from benchmarks.measure import report
from rotcore.questions.examples import examples_for, split

NULLS = 200
"""How many pairs of random lists are tried, to see how often one gives a false finding."""


def run():
    for name in ("spacy-en-10k", "navec-news-10k"):
        model, random = rotcore.load(name), np.random.default_rng(1)

        def random_lists(model=model, random=random):
            return dict(zip("ab", random.choice(model.words, (2, 10), replace=False), strict=True))

        for example in examples_for(model):
            print(f" {name}: {example.title}")
            is_promised, check = (
                example.title == "Gender",
                (split(example.others), example.probes.split()),
            )
            erasure = rotcore.erase(model, split(example.lists)).erasure
            before, after = erasure.check(*check).bias
            detail = f"{before:.3f} to {after:.3f}"
            report(
                "bias left, by other words",
                after / before,
                detail,
                at_most=1 / 3 if is_promised else None,
            )
            nulls = [
                rotcore.erase(model, random_lists()).erasure.check(*check).bias for _ in range(20)
            ]
            report(
                "the same when random lists are erased", np.mean([new / old for old, new in nulls])
            )
            found = erasure.report
            report("remains, by the report", found.remains.share)
            report("neighbours kept", found.neighbours_kept)
            for each in found.similarity:
                report(f"loss on {each.name}", each.before - each.after, f"from {each.before:.3f}")
        rotation = rotcore.rotate(model, "ica")
        false = [rotcore.explain(rotation, random_lists()).significant.any() for _ in range(NULLS)]
        report("% of random lists with a significant component", 100 * np.mean(false), at_most=8)

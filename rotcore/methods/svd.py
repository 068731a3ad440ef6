"""The rotation of Zobnin (2017): the right singular vectors of the rows, scaled to unit length."""

from rotcore.methods.linear import ExactMethod


class Svd(ExactMethod):
    title = "SVD"
    good_for = (
        "Gathers the broadest contrasts into the first few dozen components, which survive "
        "retraining; the rest read worse than chance."
    )
    stable_from = 0.85
    most_stable = 19  # later ones can outlast a refit, but the noise of training still mixes them

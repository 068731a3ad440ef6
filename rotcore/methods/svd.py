"""The rotation of Zobnin (2017): the right singular vectors of the rows, scaled to unit length."""

from rotcore.methods.linear import ExactMethod


class Svd(ExactMethod):
    title = "SVD"
    good_for = (
        "Gathers the broadest contrasts into the first few dozen components, which survive "
        "retraining; the rest read worse than chance."
    )
    stable_from = 0.85
    """This was calibrated on pairs of word2vec trainings, as was `most_stable`."""
    most_stable = 19
    """Later ones can outlast a refit, but seldom a retraining, whose noise still mixes them.

    That holds at 50, 100 and 250 dimensions alike.
    """

"""The model's own axes, against which the other methods are measured."""

import numpy as np

from rotcore.base.arrays import Floats
from rotcore.methods.linear import ExactMethod
from rotcore.methods.spectrum import Spectrum


class SourceAxes(ExactMethod):
    title = "Source"
    good_for = "The model's own axes, as training left them: about as readable as random ones."
    is_fitted = False

    def basis(self, spectrum: Spectrum, dims: int | None) -> Floats:
        return np.eye(spectrum.model.dimensions)[:, :dims]

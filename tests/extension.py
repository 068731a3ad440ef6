"""A kind of row and a method that rotcore knows nothing of, with a model to try them on."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans2

import rotcore
from rotcore.base.arrays import unit_rows
from rotcore.methods.coder import Coder
from rotcore.methods.method import Method
from rotcore.methods.table import METHODS
from rotcore.models.kinds import KINDS, Kind
from rotcore.naming.descriptions import PoleDescription
from rotcore.naming.namer import Namer
from rotcore.naming.namers import NAMERS

DIMENSIONS, EXPANSION, ROWS_EACH = 12, 4, 25
FEATURES = EXPANSION * DIMENSIONS
LEAST_COSINE = 0.8


class Chords(Kind):
    name, noun = "chords", "chord"


class ChordNamer(Namer):
    def describe(self, top):
        labels = [self.model.words[row] for row in top.rows[:5]]
        return PoleDescription(
            False, labels, name=f"In {labels[0].split()[0]}", coherence=self.coherence(top)
        )


@dataclass
class NearCoder(Coder):
    """A row's coordinate is its cosine with a centre if that is high, and zero otherwise."""

    centres: np.ndarray
    signed = False
    stopped = "Every row has its centre."

    def encode(self, rows):
        cosines = rows @ self.centres.T
        return np.where(cosines > LEAST_COSINE, cosines, 0)

    @property
    def directions(self):
        return self.centres

    def noisy_poles(self, model, progress):
        is_rare = np.count_nonzero(self.encode(model.unit(slice(None))), axis=0) < 5
        return np.stack([is_rare, is_rare], axis=1)

    def stored(self):
        return {"centres": self.centres}


class Centres(Method):
    title, good_for = "Centres", "It finds more components than there are dimensions."

    def fit(self, model, spectrum, dims, progress):
        rows = model.unit(slice(None))
        starts = [rows[0]]
        while len(starts) < (dims or self.most_dims(model)):
            starts.append(rows[(rows @ np.transpose(starts)).max(axis=1).argmin()])
        return NearCoder(unit_rows(kmeans2(rows, np.array(starts), minit="matrix")[0]))

    def restored(self, model, bundle):
        return NearCoder(bundle["centres"])

    def most_dims(self, model):
        return EXPANSION * model.dimensions


CHORDS = Chords()
PLANTED = unit_rows(np.random.default_rng(0).normal(size=(FEATURES, DIMENSIONS)))
KEYS = np.arange(FEATURES * ROWS_EACH) % FEATURES


def register(monkeypatch):
    monkeypatch.setitem(KINDS, CHORDS.name, CHORDS)
    monkeypatch.setitem(NAMERS, Chords, ChordNamer)
    monkeypatch.setitem(METHODS, "centres", Centres())


def chords(seed=1):
    """Return rows that lie near one planted direction each. Some labels repeat."""
    noise = np.random.default_rng(seed).normal(size=(len(KEYS), DIMENSIONS))
    labels = [f"key{key} <b>{row // FEATURES % 20}</b>" for row, key in enumerate(KEYS)]
    mood = ["major" if PLANTED[key, 0] > 0 else "minor" for key in KEYS]
    vectors = PLANTED[KEYS] + 0.03 * noise
    return rotcore.Embedding(labels, vectors, columns={"mood": mood}, kind=CHORDS)

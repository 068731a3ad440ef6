import warnings

import numpy as np
import pytest
from sklearn.decomposition import FastICA
from sklearn.decomposition._factor_analysis import _ortho_rotation

import rotcore
from rotcore.methods import ascent
from rotcore.methods.chance import chance
from tests.made import orthogonal, random_model, unit


def planted(mixing, words=4000):
    random = np.random.default_rng(0)
    shape = (words, len(mixing))
    sources = random.exponential(size=shape) * (random.random(shape) < 0.15) + random.normal(
        0, 0.03, shape
    )
    vectors = (sources - sources.mean(axis=0)) @ mixing
    # Two more dimensions make every length the same, so normalising leaves the sources independent.
    squares, angles = np.sum(vectors**2, axis=1), random.uniform(0, 2 * np.pi, words)
    ring = np.sqrt(squares.max() - squares) * [np.cos(angles), np.sin(angles)]
    return rotcore.Embedding(map(str, range(words)), np.hstack([vectors, ring.T])), sources


def worst_match(ours, theirs):
    size = ours.shape[1]
    return np.abs(np.corrcoef(ours.T, theirs.T)[:size, size:]).max(axis=0).min()


@pytest.mark.parametrize("method", ["varimax", "ica"])
@pytest.mark.parametrize("seed", range(3))
def test_planted_sources_are_recovered(method, seed):
    model, sources = planted(orthogonal(20, seed))
    assert worst_match(rotcore.rotate(model, method).coordinates, sources) > 0.97
    assert worst_match(rotcore.rotate(model).coordinates, sources) < 0.8


def test_ica_unmixes_oblique_sources_as_scikit_learn_does():
    model, sources = planted(orthogonal(12) + 0.12 * np.random.default_rng(1).normal(size=(12, 12)))
    rotation = rotcore.rotate(model, "ica")
    with warnings.catch_warnings(action="ignore"):
        theirs = FastICA(random_state=0).fit_transform(unit(model)[:, :12])
    assert worst_match(rotation.coordinates, sources) > 0.97
    assert worst_match(rotation.coordinates, theirs) > 0.95
    centred = unit(model) - unit(model).mean(axis=0)
    np.testing.assert_allclose(rotation.coordinates, centred @ rotation.axes, atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(rotation.axes, axis=0), 1)
    skewness = np.mean((rotation.coordinates / rotation.coordinates.std(axis=0)) ** 3, axis=0)
    assert (np.diff(skewness) < 1e-4).all()


def test_varimax_agrees_with_scikit_learn():
    model, _ = planted(orthogonal(15))
    rotation = rotcore.rotate(model, "varimax")
    theirs = _ortho_rotation(rotcore.rotate(model).coordinates.astype(float), "varimax").T
    assert worst_match(rotation.coordinates, theirs) > 0.99
    assert (np.diff(rotation.norms) <= 1e-4).all()


def test_real_components_are_coherent_and_distinct(russian, russian_ica):
    assert russian_ica.coherence.mean() > 0.365
    assert rotcore.rotate(russian, "varimax").coherence.mean() > 1.6 * 0.182
    assert chance(russian)["coherence"] == pytest.approx(0.171, abs=0.01)
    np.testing.assert_allclose(np.corrcoef(russian_ica.coordinates.T), np.eye(300), atol=1e-3)


@pytest.mark.parametrize("method", ["varimax", "ica"])
def test_dims_turns_within_the_first_singular_directions(method):
    model = random_model(500, 12)
    rotation, first = rotcore.rotate(model, method, dims=5), rotcore.rotate(model).axes[:, :5]
    assert rotation.coordinates.shape == (500, 5)
    np.testing.assert_allclose(first @ first.T @ rotation.axes, rotation.axes, atol=1e-6)
    assert len(rotation.singular_values) == 12


@pytest.mark.parametrize("method", ["varimax", "ica"])
def test_a_fit_repeats_itself_and_says_why_it_stopped(method, monkeypatch):
    model, done = random_model(500), []
    rotation = rotcore.rotate(model, method, progress=done.append)
    assert np.array_equal(rotation.coordinates, rotcore.rotate(model, method).coordinates)
    assert rotation.stopped.startswith("Levelled off after")
    assert done == sorted(done)
    assert done[-1] == pytest.approx(1)
    monkeypatch.setattr(ascent, "MOST_STEPS", 4)
    assert rotcore.rotate(model, method).stopped.startswith("Stopped at the limit of 4 steps")


@pytest.mark.parametrize("method", ["varimax", "ica"])
def test_a_fit_on_some_words_serves_all(method, monkeypatch):
    monkeypatch.setattr(ascent, "FIT_WORDS", 2000)
    model, sources = planted(orthogonal(10), words=12_000)
    assert len(ascent.fitting_places(model)) == 2000
    assert worst_match(rotcore.rotate(model, method).coordinates, sources) > 0.97


@pytest.mark.parametrize("method", ["source", "svd", "varimax", "ica"])
@pytest.mark.parametrize("words", [3, 4, 10])
def test_fewer_words_than_dimensions(method, words):
    rotation = rotcore.rotate(random_model(words, 30), method, dims=None)
    assert len(rotation) == {"source": 30, "ica": words - 1}.get(method, words)
    assert np.isfinite(
        [rotation.stability, rotation.coherence, rotation.normalized_interpretability]
    ).all()


def test_ica_of_one_word_says_why_not():
    with pytest.raises(rotcore.RotcoreError, match="at least two words"):
        rotcore.rotate(random_model(1), "ica")


def test_stability_tells_real_directions_from_arbitrary_ones():
    vectors = np.random.default_rng(0).standard_normal((3000, 12)) * [6, 3, *[1] * 10]
    model = rotcore.Embedding(map(str, range(3000)), vectors)
    stability = rotcore.rotate(model).stability
    assert stability[:2].min() > 0.99
    assert stability[2:].mean() < 0.85
    np.testing.assert_allclose(rotcore.rotate(model, "source").stability, 1)
    assert rotcore.rotate(planted(orthogonal(10))[0], "ica").stability[:10].min() > 0.95

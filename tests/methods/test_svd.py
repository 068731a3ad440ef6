import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rotcore
from tests.made import orthogonal, random_model, unit

models = st.builds(random_model, st.integers(30, 200), st.integers(2, 12), st.integers(0, 1000))


def assert_as_numpy(model):
    rotation = rotcore.rotate(model)
    _, values, directions = np.linalg.svd(unit(model), full_matrices=False)
    assert np.abs(rotation.singular_values - values).max() < 1e-5 * values[0]
    gaps = np.pad(-np.diff(values) / values[1:], 1, constant_values=1)
    separate = np.minimum(gaps[1:], gaps[:-1]) > 1e-3
    assert np.abs(np.sum(rotation.axes * directions.T, axis=0))[separate].min() > 0.9999
    np.testing.assert_allclose(rotation.coordinates, unit(model) @ rotation.axes, atol=1e-5)


def test_real_models_agree_with_numpy(russian, english):
    assert_as_numpy(russian)
    assert_as_numpy(english)


@pytest.mark.parametrize("smallest", [3e-2, 3e-3, 1e-4])
def test_small_singular_values_agree_with_numpy(smallest):
    vectors = np.random.default_rng(0).standard_normal((60_000, 20)) * np.geomspace(1, smallest, 20)
    assert_as_numpy(rotcore.Embedding(map(str, range(60_000)), vectors @ orthogonal(20)))


def test_reference_values(russian, russian_svd):
    values = russian_svd.singular_values
    np.testing.assert_allclose(
        [*values[:5], values[-1]], [29.487, 16.292, 15.823, 14.258, 13.744, 1.394], atol=1e-3
    )
    assert russian_svd.interpretability.sum() == pytest.approx(1.35872e6, rel=1e-4)
    normalized = russian_svd.normalized_interpretability
    np.testing.assert_allclose(
        [*normalized[:4], normalized.mean()], [0.579, 0.211, 0.201, 0.160, 0.041], atol=1e-3
    )
    source = rotcore.rotate(russian, "source")
    assert source.normalized_interpretability.mean() == pytest.approx(0.062, abs=1e-3)
    assert [source.coherence.mean(), russian_svd.coherence.mean()] == pytest.approx(
        [0.182, 0.129], abs=1e-3
    )
    assert russian_svd.component(0).positive.words[:4] == ["же", "того", "так", "то"]
    assert len(russian_svd.component(0, top=50).negative.words) == 16
    assert russian_svd.component(7).positive.words[:3] == ["journal", "times", "wall"]
    assert russian_svd.component(7).negative.words[:2] == ["матчах", "армейцы"]


@pytest.mark.parametrize("method", ["source", "svd", "varimax", "ica"])
def test_interpretability_is_the_double_sum(method):
    model = random_model(60, 6)
    rotation, cosines = rotcore.rotate(model, method), unit(model) @ unit(model).T
    sums = [np.sum(np.outer(y, y) * cosines) for y in rotation.coordinates.T]
    np.testing.assert_allclose(rotation.interpretability, sums, rtol=1e-4)


@given(models, st.sampled_from(["source", "svd", "varimax"]))
def test_orthogonal_methods_keep_cosines_and_total_interpretability(model, method):
    rotation, cosines = rotcore.rotate(model, method, None), unit(model) @ unit(model).T
    np.testing.assert_allclose(rotation.coordinates @ rotation.coordinates.T, cosines, atol=1e-5)
    assert rotation.interpretability.sum() == pytest.approx(np.sum(cosines**2), rel=1e-5)


@given(models, st.integers(0, 1000))
def test_a_turn_of_the_input_changes_no_component(model, seed):
    turned = rotcore.Embedding(model.words, model.vectors @ orthogonal(model.dimensions, seed))
    np.testing.assert_allclose(
        rotcore.rotate(turned).coordinates, rotcore.rotate(model).coordinates, atol=1e-3
    )


@given(models, st.sampled_from(["svd", "varimax", "ica"]))
def test_the_heavier_tail_is_positive(model, method):
    assert (np.sum(rotcore.rotate(model, method).coordinates ** 3, axis=0) > -1e-5).all()


def test_noise_is_not_a_component(russian):
    assert len(rotcore.rotate(russian.first(100))) == 100
    repeated = np.tile(russian.vectors[:, :60], 2)
    assert len(rotcore.rotate(rotcore.Embedding(russian.words, repeated))) == 60


@pytest.mark.parametrize("method", ["svd", "varimax"])
def test_one_word(method):
    rotation = rotcore.rotate(rotcore.Embedding(["only"], [[3, -4]]), method)
    component = rotation.component(0)
    assert (component.positive.clusters, component.negative.clusters) == ([["only"]], [])
    assert (len(rotation), component.title, rotation.coherence[0]) == (1, "noise", 0)


@pytest.mark.parametrize("settings", [{"method": "pca"}, {"dims": 0}, {"dims": 13}, {"dims": 2.5}])
def test_bad_settings_are_named(settings):
    with pytest.raises(rotcore.RotcoreError, match=next(iter(settings))):
        rotcore.rotate(random_model(), **settings)

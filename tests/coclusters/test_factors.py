import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import rotcore
from rotcore.coclusters.factors import em_step, svd_start, truncated_svd


def counts_of(matrix):
    return rotcore.Counts(range(len(matrix)), range(len(matrix[0])), matrix)


@st.composite
def tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    shape = draw(st.tuples(st.integers(1, 25), st.integers(1, 25)))
    matrix = random.poisson(draw(st.sampled_from([0.2, 3])), shape) * draw(
        st.sampled_from([1, 0.37])
    )
    matrix[0, 0] += 1
    counts = counts_of(matrix)
    return counts, *(draw(st.integers(1, size)) for size in counts.matrix.shape)


@pytest.mark.parametrize(
    ("row_classes", "column_classes", "size"), [(3, 5, 120), (6, 4, 120), (4, 7, 450)]
)
def test_a_planted_block_model_is_recovered(row_classes, column_classes, size):
    random = np.random.default_rng(0)
    rows, columns = (
        random.integers(row_classes, size=size),
        random.integers(column_classes, size=size + 30),
    )
    rates = 0.1 + 2 * (
        np.eye(row_classes, column_classes)
        + np.eye(row_classes, column_classes, 3) * 0.6
        + np.eye(row_classes, column_classes, -3) * 0.7
    )
    rates += random.gamma(0.5, 0.8, rates.shape)
    truth = 8 * rates[rows][:, columns]
    result = rotcore.cocluster(counts_of(random.poisson(truth)), row_classes, column_classes)
    assert adjusted_rand_score(rows, result.membership.argmax(axis=1)) > 0.95
    assert adjusted_rand_score(columns, result.column_membership.argmax(axis=1)) > 0.95
    assert result.perplexity < result.unigram_perplexity


@given(tables())
def test_every_factor_is_a_distribution(table):
    counts, rows, columns = table
    result = rotcore.cocluster(*table)
    shapes = [(len(counts.rows), rows), (rows, columns), (columns, len(counts.columns))]
    for factor, shape in zip(
        (result.membership, result.transition, result.emission), shapes, strict=True
    ):
        assert factor.shape == shape
        assert factor.min() >= 0
        np.testing.assert_allclose(factor.sum(axis=1), 1)
    assert counts.are_whole or result.perplexity is None


@given(tables())
def test_em_never_lowers_the_likelihood(table):
    counts, rows, columns = table
    matrix, dense, scores = counts.matrix, counts.matrix.toarray(), []
    factors = svd_start(matrix, truncated_svd(matrix, max(rows, columns)), rows, columns)
    for _ in range(12):
        scores.append(dense[dense > 0] @ np.log(np.linalg.multi_dot(factors)[dense > 0]))
        factors = em_step(factors, matrix)
    assert np.diff(scores).min() > -1e-8


@pytest.mark.parametrize("shape", [(30, 50), (50, 30), (450, 420)])
def test_singular_values_agree_with_numpy(shape):
    dense = np.random.default_rng(0).poisson(0.5, shape)
    rows, columns = (
        np.sqrt(total + total.mean()) for total in (dense.sum(axis=1), dense.sum(axis=0))
    )
    expected = np.linalg.svd(dense / np.outer(rows, columns), compute_uv=False)[:26]
    np.testing.assert_allclose(
        rotcore.cocluster(counts_of(dense), 6, 6).singular_values, expected, rtol=1e-6
    )


def test_word_classes_appear_unasked():
    counts = rotcore.count_bigrams("wordnet-bigrams")
    result = rotcore.cocluster(counts)
    class_of = dict(zip(counts.rows, result.membership.argmax(axis=1), strict=True))
    assert class_of["can"] == class_of["must"] != class_of["in"] == class_of["on"]
    row = class_of["can"]
    first, second, count = result.pairs(row, result.transition[row].argmax())[0]
    assert count == counts.matrix[counts.rows.index(first), counts.columns.index(second)]
    assert second == "be"


def test_too_many_classes():
    with pytest.raises(rotcore.RotcoreError, match="2 rows, too few for 20"):
        rotcore.cocluster(counts_of([[1, 2], [3, 4]]))


def test_observed_transitions_are_the_counts_by_class():
    result = rotcore.cocluster(
        counts_of([[9, 8, 1, 0], [7, 9, 0, 1], [0, 1, 5, 4], [0, 0, 4, 6]]), 2, 2
    )
    np.testing.assert_allclose(result.observed, [[33 / 35, 2 / 35], [1 / 20, 19 / 20]])
    assert result.pairs(1, 0, observed=True) == [("2", "1", 1)]

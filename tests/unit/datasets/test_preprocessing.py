import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler

from hashbench.core.arrays import dense
from hashbench.core.errors import InputError
from hashbench.datasets.preprocessing import Step, fit_preprocessing

STEPS = TypeAdapter(list[Step])


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
@pytest.mark.parametrize("n_dims", [8, 60])
@pytest.mark.parametrize(
    ("steps", "reference"),
    [
        (["l2"], Normalizer("l2")),
        (["L1"], Normalizer("l1")),
        (["sqrt"], FunctionTransformer(np.sqrt)),
        (["center"], StandardScaler(with_std=False)),
        (["standardize"], StandardScaler()),
        (["tfidf"], TfidfTransformer()),
        ([{"pca": 4}], PCA(4, svd_solver="full")),
        (["l1", "standardise", {"pca": 3}], make_pipeline(Normalizer("l1"), StandardScaler(), PCA(3))),
    ],
)
def test_steps_equal_scikit_learns(steps, reference, n_dims, kind):
    counts = np.random.default_rng(0).poisson(0.8, (40, n_dims)).astype(float)
    counts[[3, 35]] = counts[:30, 2] = 0
    training, queries = kind(counts[:30]), kind(counts[30:])
    found = fit_preprocessing(STEPS.validate_python(steps), training)(queries)
    np.testing.assert_allclose(
        dense(found), dense(reference.fit(counts[:30]).transform(counts[30:])), atol=1e-9
    )
    assert np.array_equal(dense(queries), counts[30:])
    if kind is sparse.csr_array and steps[0] in ("l2", "L1", "sqrt", "tfidf"):
        assert sparse.issparse(found)


@pytest.mark.parametrize("other_query", [0.0, 1e6])
def test_a_query_is_centred_on_the_training_mean_alone(other_query):
    centre = fit_preprocessing(["centre"], np.array([[1.0], [3.0]]))
    assert centre(np.array([[10.0], [other_query]]))[0, 0] == 8


def test_a_constant_column_is_not_blown_up():
    standardise = fit_preprocessing(["standardise"], np.full((7, 1), 0.1))
    assert standardise(np.array([[0.3]]))[0, 0] == pytest.approx(0.2)


def test_the_root_keeps_the_sign():
    assert fit_preprocessing(["sqrt"], np.ones((1, 2)))(np.array([[-4.0, 9.0]])).tolist() == [[-2, 3]]


def test_bad_steps():
    for step, message in [("l3", "unknown preprocessing step"), ({"pca": 0.5}, "number of components")]:
        with pytest.raises(ValidationError, match=message):
            STEPS.validate_python([step])
    for step, message in [({"pca": 4}, "at most 3"), ("tf-idf", "negative")]:
        with pytest.raises(InputError, match=message):
            fit_preprocessing([step], -np.ones((9, 3)))

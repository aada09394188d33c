import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone

from hashbench import Hasher, InputError, OnlineHasher, make_hasher
from hashbench.core.transforms import Affine

X = np.random.default_rng(0).normal(size=(12, 4))


class Recording(Hasher):
    supervised = cross_modal = accepts_sparse = True

    def _fit(self, views, labels, rng):
        self.seen_ = views, labels
        self.functions_ = dict.fromkeys(views, Affine(np.eye(4)))
        self.role_functions_ = {"query": dict.fromkeys(views, Affine(-np.eye(4)))}


class Tolerant(Recording):
    accepts_missing = True


class Counting(OnlineHasher):
    supervised = True

    def _partial_fit(self, views, labels, rng):
        self.counts_ = labels.sum(axis=0) + (self.counts_ if self.n_seen_ else 0)
        self.draw_ = rng.random()


def test_parameters_follow_scikit_learn():
    model = make_hasher("fsh", n_bits=8, lam=2.0)
    model.n_bits = 16
    assert model.get_params()["n_bits"] == 16
    assert model.set_params(**{"lambda": 3.0}).lam == model.set_params(seed=1).get_params()["lambda"] == 3.0
    twin = clone(model)
    assert twin is not model
    assert twin.get_params() == model.get_params()
    with pytest.raises(InputError, match="n_bits"):
        model.set_params(seed=5, n_bits=0)
    assert model.seed == 1


def test_an_assigned_parameter_is_checked_by_fit_and_a_clone_is_unfitted():
    model = make_hasher("lsh").fit({"a": X})
    with pytest.raises(InputError, match="not fitted"):
        clone(model).encode("a", X)
    model.n_bits = -1
    with pytest.raises(InputError, match="n_bits"):
        model.fit({"a": X})


def test_a_role_takes_its_own_function_or_else_the_common_one():
    model = Recording(n_bits=4).fit({"a": X}, np.arange(12) % 2)
    assert (model.encode("a", X, "query") == (X < 0)).all()
    assert (model.encode("a", X, "database") == (X > 0)).all()
    with pytest.raises(InputError, match="role"):
        model.encode("a", X, "queries")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_no_method_sees_an_absent_view(form):
    has_b = np.arange(12) % 3 > 0
    data = {"a": X, "b": form(X + 9)}, np.arange(12) % 2, {"b": has_b}
    strict, tolerant = Recording(n_bits=4).fit(*data), Tolerant(n_bits=4).fit(*data)
    assert (strict.seen_[0]["a"] == X[has_b]).all()
    assert strict.notes_ == ["trained only on the items that have every view that it uses"]
    assert (sparse.csr_array(tolerant.seen_[0]["b"]).toarray() == (X + 9) * has_b[:, None]).all()
    assert (tolerant.present_["b"] == has_b).all()
    assert not tolerant.notes_


def test_chunks_share_their_classes_and_fit_feeds_the_same_chunks():
    classes = np.repeat([5, 7, 9], 4)
    model = Counting().partial_fit({"a": X[:6]}, classes[:6], classes=[5, 7, 9])
    model.partial_fit({"a": X[6:]}, classes[6:])
    whole = Counting(chunk=6).fit({"a": X}, classes)
    assert model.counts_.tolist() == whole.counts_.tolist() == [4, 4, 4]
    assert (model.draw_, len(model.trained_rows_)) == (whole.draw_, 12)
    with pytest.raises(InputError, match="class 8 is new"):
        model.partial_fit({"a": X[:2]}, [8, 9])


class ColumnSpy(OnlineHasher):
    supervised = True

    def _partial_fit(self, views, labels, rng):
        self.columns_ = labels.argmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("first", "later", "columns"),
    [
        ([1, 2, 3, 1], [2, 1, 2, 1], [1, 0, 1, 0]),
        ([10, 2, 30, 2], [30, 30, 10, 10], [2, 2, 1, 1]),
        (list("abca"), list("cbcb"), [2, 1, 2, 1]),
        (np.eye(4)[[0, 2, 3, 0]], np.eye(4)[[3, 2, 1, 0]], [3, 2, 1, 0]),
    ],
)
def test_a_class_keeps_its_column_from_fit_to_partial_fit(first, later, columns):
    views = {"x": np.arange(8.0).reshape(4, 2)}
    assert ColumnSpy().fit(views, first).partial_fit(views, later).columns_ == columns


def test_sparse_labels_reach_a_method_that_asks_for_them():
    class Wide(Hasher):
        supervised = sparse_labels = True

        def _fit(self, views, labels, rng):
            self.labels_ = labels

    labels = Wide().fit({"x": np.eye(3)}, np.eye(4)[[3, 0, 3]]).labels_
    assert labels.toarray().tolist() == [[False, True], [True, False], [False, True]]

import numpy as np
import pytest
from scipy import sparse

from hashbench.core.errors import Unsupported
from hashbench.methods.crossmodal.lssh import LSSH
from tests.oracles.paired import centred, paired_views, unit

VIEWS, _ = paired_views(150)


def test_learned_codes_are_the_best_latent_matrix_for_the_two_hash_functions():
    """With A = U U' + kappa I, V = kappa S R A^-1 + X_2 U' A^-1. The last term is the text's hash."""
    model = LSSH(n_bits=5, atoms=20, rounds=3).fit(VIEWS)
    lengths = np.linalg.norm(centred(VIEWS["view1"]), axis=1, keepdims=True)
    from_text = model.functions_["view1"](VIEWS["view1"]) / lengths
    from_image = model.functions_["view0"](VIEWS["view0"])
    mixing = np.linalg.lstsq(from_image, model.codes_ - from_text)[0]
    weights = model.functions_["view1"].weights
    np.testing.assert_allclose(from_text, unit(centred(VIEWS["view1"])) @ weights, atol=1e-10)
    np.testing.assert_allclose(from_image @ mixing + from_text, model.codes_, atol=1e-10)
    np.testing.assert_allclose(mixing - mixing @ mixing, 2 * weights.T @ weights, atol=1e-8)  # kappa is 2


def test_sparse_text_gives_the_same_codes():
    dense, thin = (LSSH(n_bits=5, atoms=20, rounds=2) for _ in range(2))
    dense.fit(VIEWS)
    thin.fit(VIEWS | {"view1": sparse.csr_array(VIEWS["view1"])})
    assert (dense.learned_codes("view0") == thin.learned_codes("view0")).mean() > 0.99


@pytest.mark.parametrize(
    ("views", "bits", "reason"),
    [(VIEWS, 10, "10 bits from 9 dimensions"), (VIEWS | {"third": VIEWS["view0"]}, 4, "at most 2 views")],
)
def test_cells_that_it_cannot_fill(views, bits, reason):
    with pytest.raises(Unsupported, match=reason):
        LSSH(n_bits=bits).fit(views)

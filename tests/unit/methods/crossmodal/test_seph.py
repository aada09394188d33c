import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from hashbench.core.errors import Unsupported
from hashbench.methods.crossmodal.seph import Divergence, SePH
from tests.oracles.paired import laplacian, paired_views, unit


@pytest.mark.parametrize(("n_items", "extra_labels"), [(40, 0.3), (1100, 0)])
def test_the_tiled_divergence_and_its_gradient_are_as_defined(n_items, extra_labels):
    labels = paired_views(n_items, extra_labels=extra_labels)[1]
    labels = labels[np.lexsort(labels.T)]
    points = np.random.default_rng(0).normal(size=(n_items, 6)).astype(np.float32)
    others = 1 - np.eye(n_items)
    p, w = others * (unit(labels) @ unit(labels).T), others / (1 + cdist(points, points, "sqeuclidean") / 4)
    p, q = p / p.sum(), w / w.sum()
    cost, gradient = Divergence(labels)(points)
    assert cost == pytest.approx(rel_entr(p, q).sum(), rel=1e-4)
    np.testing.assert_allclose(gradient, laplacian((p - q) * w) @ points, atol=1e-6 / n_items)


def test_learned_codes_separate_the_classes_in_the_items_own_order():
    views, labels = paired_views(400, (9, 7, 6), extra_labels=0)
    model, related = SePH(n_bits=16, anchors=30).fit(views, labels), labels @ labels.T > 0
    codes = model.learned_codes("view0")
    distances = cdist(codes, codes, "hamming")
    assert distances[related].mean() < 0.02
    assert distances[~related].mean() > 0.4
    assert min(model.objective_) < model.objective_[0] / 2
    assert (model.encode("view2", views["view2"]) == codes).mean() > 0.9


def test_it_needs_a_related_pair():
    with pytest.raises(Unsupported, match="share a label"):
        SePH().fit(paired_views(5)[0], np.eye(5))


def test_k_means_anchors_are_centres_and_predict_the_same_codes():
    views, labels = paired_views(200, extra_labels=0)
    drawn, centred = (SePH(n_bits=8, anchors=10, kmeans_rounds=n).fit(views, labels) for n in (0, 10))
    distances = [
        cdist(views["view0"], m.functions_["view0"].steps[0].anchors).min(axis=1) for m in (drawn, centred)
    ]
    assert (distances[1] ** 2).mean() < 0.8 * (distances[0] ** 2).mean()
    assert (centred.encode("view0", views["view0"]) == drawn.learned_codes("view0")).mean() > 0.9

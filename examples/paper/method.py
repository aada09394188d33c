"""The example paper's method, with two switches to ablate and two parameters to vary."""

import numpy as np
from sklearn.metrics import pairwise_distances

from hashbench import Hasher


class CCH(Hasher):
    """Class-code hashing: give each class a random code, and regress every view onto its items' codes."""

    supervised = True
    cross_modal = True
    learns_codes = True

    root: bool = True  # take the square root of each feature first
    kernel: bool = True  # describe an item by its similarity to some training items
    anchors: int = 500
    ridge: float = 0.1

    def _fit(self, views, labels, rng):
        self.codes_ = np.sign(labels @ rng.normal(size=(labels.shape[1], self.n_bits)))
        chosen = rng.permutation(len(labels))[: self.anchors]
        self.anchors_, self.widths_, self.means_, self.weights_ = {}, {}, {}, {}
        for view, features in views.items():
            self.anchors_[view] = self._rooted(features[chosen])
            self.widths_[view] = pairwise_distances(self.anchors_[view], metric="sqeuclidean").mean()
            described = self._described(view, features)
            self.means_[view] = described.mean(axis=0)
            centred = described - self.means_[view]
            gram = centred.T @ centred + self.ridge * np.eye(centred.shape[1])
            self.weights_[view] = np.linalg.solve(gram, centred.T @ self.codes_)

    def _project(self, view, features):
        return (self._described(view, features) - self.means_[view]) @ self.weights_[view]

    def _rooted(self, features):
        return np.sign(features) * np.sqrt(np.abs(features)) if self.root else features

    def _described(self, view, features):
        if not self.kernel:
            return self._rooted(features)
        squared = pairwise_distances(self._rooted(features), self.anchors_[view]) ** 2
        return np.exp(-squared / self.widths_[view])

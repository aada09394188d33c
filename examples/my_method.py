"""A method in one file. Name it in a config as `my_method.py:MyHasher`."""

import numpy as np

from hashbench import Hasher


class MyHasher(Hasher):
    """Give each class a random code, and regress every view onto its items' codes."""

    supervised = True
    cross_modal = True

    gamma: float = 0.1  # an annotated attribute is a parameter, which a config can set, grid or tune

    def _fit(self, views, labels, rng):
        targets = labels @ rng.choice([-1.0, 1.0], size=(labels.shape[1], self.n_bits))
        self.means_, self.weights_ = {}, {}
        for view, features in views.items():
            self.means_[view] = features.mean(axis=0)
            centred = features - self.means_[view]
            gram = centred.T @ centred + self.gamma * np.eye(centred.shape[1])
            self.weights_[view] = np.linalg.solve(gram, centred.T @ targets)

    def _project(self, view, features):
        return (features - self.means_[view]) @ self.weights_[view]  # a bit is 1 where this is positive

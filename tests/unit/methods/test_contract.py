from typing import ClassVar

import numpy as np
import pytest

from hashbench.core.errors import InputError
from hashbench.methods.base import Hasher, OnlineHasher
from hashbench.methods.contract import CHECKS, ContractError, check_hasher
from hashbench.methods.registry import BUILT_IN, find_method
from tests.support.quick import quick_params

ALWAYS = [name for name, check in CHECKS.items() if check.applies(Hasher)]
VARIANTS = [
    ("agh", {"layers": 2}),
    ("thh", {"norm": "frobenius"}),
    ("thh", {"visual_only": True}),
    *((name, {"reading": "graph_only"}) for name in ("mgh", "uhgh", "phgh", "mhgh")),
]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("name", "params"), [(name, {}) for name in BUILT_IN] + VARIANTS, ids=str)
def test_every_method_keeps_the_contract(name, params):
    method = find_method(name)
    assert len(check_hasher(method, **params, **quick_params(name))) >= len(ALWAYS) - method.supervised


class Sound(Hasher):
    def _fit(self, views, labels, rng):
        self.mean_ = views[self.view_].mean(axis=0)
        self.planes_ = rng.standard_normal((len(self.mean_), self.n_bits))

    def _project(self, view, features):
        return (features - self.mean_) @ self.planes_


class Unseeded(Sound):
    def _fit(self, views, labels, rng):
        super()._fit(views, labels, np.random.default_rng())


class CentresTheBatch(Sound):
    def _project(self, view, features):
        return (features - features.mean(axis=0)) @ self.planes_


class CentresInPlace(Sound):
    def _fit(self, views, labels, rng):
        views[self.view_] -= 1


class ErasesLabels(Sound):
    def fit(self, views, labels=None):
        if labels is not None:
            labels[:] = False
        return super().fit(views, labels)


class DividesByDeviation(Sound):
    def _fit(self, views, labels, rng):
        super()._fit(views, labels, rng)
        self.planes_ /= views[self.view_].std(axis=0)[:, None]


class DividesByLength(Sound):
    def _project(self, view, features):
        return super()._project(view, features) / np.linalg.norm(features, axis=1, keepdims=True)


class PeeksAtLabels(Sound):
    def fit(self, views, labels=None):
        super().fit(views, labels)
        if labels is not None:
            self.mean_ = views[self.view_][labels[:, 0]].mean(axis=0)
        return self


class SquaresRawInput(Sound):
    def encode(self, view, features):
        return super().encode(view, features**2)


class ClaimsSparse(Sound):
    accepts_sparse = True

    def _project(self, view, features):
        return super()._project(view, features)[: len(features)]


class NeverThresholds(Sound):
    def _project(self, view, features):
        return features @ np.abs(self.planes_)


class ClaimsToLearnCodes(Sound):
    learns_codes = True


class ResolvesItsParameter(Sound):
    scale: float | None = None

    def _fit(self, views, labels, rng):
        super()._fit(views, labels, rng)
        self.scale = 2.0


class SearchesATypo(Sound):
    search_space: ClassVar[dict] = {"gama": [1.0]}


class Accumulates(Sound):
    def _fit(self, views, labels, rng):
        earlier = getattr(self, "mean_", 0)
        super()._fit(views, labels, rng)
        self.mean_ = self.mean_ + earlier


class CentresItsQueries(Sound):
    def _fit(self, views, labels, rng):
        super()._fit(views, labels, rng)
        self.role_functions_ = {"query": {self.view_: lambda rows: (rows - rows.mean(axis=0)) @ self.planes_}}


class Vectors(Sound):
    ranked_by = "euclidean"


class NarrowQueries(Vectors):
    def _fit(self, views, labels, rng):
        super()._fit(views, labels, rng)
        self.role_functions_ = {"query": {self.view_: lambda rows: rows[:, :3]}}


class ClaimsNoLength(Vectors):
    has_length = False


class DividesByPresence(Sound):
    accepts_missing = assisted = True

    def _fit(self, views, labels, rng):
        super()._fit(views, labels, rng)
        self.mean_ = (views[self.view_] / self.present_[self.view_][:, None]).mean(axis=0)


class KeepsTheBuffer(OnlineHasher):
    def _partial_fit(self, views, labels, rng):
        self.last_ = views[self.view_]

    def _project(self, view, features):
        return (features - self.last_.mean(axis=0))[:, : self.n_bits]


def test_real_vectors_are_checked_up_to_rounding():
    assert set(check_hasher(Vectors)) - set(ALWAYS) == {"all its outputs have one width"}


def test_a_missing_package_is_no_failure_of_the_method():
    with pytest.raises(InputError, match="needs no_such_package, which is not installed"):
        check_hasher(type("Needy", (Sound,), {"required_packages": ("no_such_package",)}))


def test_a_sound_plugin_passes_at_any_length_and_view():
    assert check_hasher(Sound) == check_hasher(Sound, n_bits=200, view="text") == ALWAYS


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("method", "check", "words"),
    [
        (Unseeded, "same seed", "from the `rng`"),
        (CentresTheBatch, "batch", "one at a time"),
        (CentresInPlace, "fits", r"test_contract.py:\d+.*change a copy"),
        (ErasesLabels, "inputs unchanged", "Work on a copy"),
        (DividesByDeviation, "constant columns", "Look for a division"),
        (DividesByLength, "zero rows", "not real and finite"),
        (PeeksAtLabels, "never sees labels", "supervised = True"),
        (ClaimsSparse, "sparse", "TypeError"),
        (NeverThresholds, "tells items apart", "the same code"),
        (ClaimsToLearnCodes, "fits", "codes_"),
        (ResolvesItsParameter, "clone", "changed the parameter 'scale'"),
        (SearchesATypo, "search space", "unknown parameter 'gama'"),
        (Accumulates, "second fit", "afresh"),
        (CentresItsQueries, "batch", r"image \(query\)"),
        (NarrowQueries, "one width", "comparable"),
        (ClaimsNoLength, "no effect", "has_length"),
        (DividesByPresence, "absent views", "not real and finite"),
        (KeepsTheBuffer, "partial_fit", "copy any part"),
    ],
)
def test_a_broken_method_is_told_what_is_wrong(method, check, words):
    with pytest.raises(ContractError, match=words) as caught:
        check_hasher(method)
    assert [check in name for name in caught.value.failures] == [True]


def test_all_failures_are_listed_together():
    with pytest.raises(ContractError, match=r"(?s)takes sparse input.*came as uint8"):
        check_hasher(SquaresRawInput)


def test_an_instance_or_a_wrong_parameter_is_bad_input():
    with pytest.raises(InputError, match="takes a subclass"):
        check_hasher(Sound())
    with pytest.raises(InputError, match="unknown parameter"):
        check_hasher(Sound, bits=8)

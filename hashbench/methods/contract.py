"""The promises that every method keeps, as checks that anyone can run on a class of their own."""

import traceback
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hashbench.core.arrays import Bits, digest, row_blocks
from hashbench.core.errors import InputError
from hashbench.methods.base import Hasher, OnlineHasher
from hashbench.methods.neural.base import NeuralHasher
from hashbench.methods.neural.fine_tuning import FINE_TUNING_ONLY
from hashbench.methods.registry import check_installed

N_ITEMS, N_CLASSES, N_BITS = 150, 5, 16
ROUNDING = 1e-4  # of the largest value, for methods that give real vectors
Codes = dict[str, NDArray[Any]]


class ContractError(AssertionError):
    """A method broke its contract. `failures` maps each failed check to what went wrong."""

    def __init__(self, message: str, failures: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.failures = failures or {}


class Data(NamedTuple):
    """The arguments of a fit."""

    views: dict[str, Any]
    labels: Bits | None

    def converted(self, convert: Callable[[Any], Any]) -> "Data":
        """With `convert` applied to each view."""
        return Data({name: convert(rows) for name, rows in self.views.items()}, self.labels)


class Subject:
    """A method under test, with generated word counts of a size that it can hash."""

    def __init__(self, method: type[Hasher], params: dict[str, Any]) -> None:
        self.build = partial(method, **{"n_bits": N_BITS, **params})
        unfitted = self.build()
        n_views = min(max(method.min_views, 2), method.max_views or np.inf)
        names = dict.fromkeys([unfitted.view or "image", "text", *(f"view{n}" for n in range(3, 99))])
        rng, n_items = np.random.default_rng(0), max(N_ITEMS, 3 * unfitted.n_bits)
        classes = np.arange(n_items) % N_CLASSES
        views = {
            name: rng.poisson(rng.gamma(1, 2, (N_CLASSES, unfitted.n_bits + 24 + position))[classes]) * 1.0
            for position, name in enumerate(list(names)[: int(n_views)])
        }
        self._data = Data(views, classes[:, None] == np.arange(N_CLASSES))

    def data(self) -> Data:
        """A copy, which a check may change."""
        return deepcopy(self._data)

    @cached_property
    def model(self) -> Hasher:
        """The method, fitted to `data`."""
        return self.build().fit(*self.data())

    @cached_property
    def codes(self) -> Codes:
        """Those of `model`, which the checks compare with."""
        return _all_codes(self.model, self.data())

    def codes_for(self, data: Data, **changes: Any) -> Codes:
        """Those of a new fit, with some parameters changed."""
        return _all_codes(self.build(**changes).fit(*data), data)


def _encoders(model: Hasher) -> Iterator[tuple[str, str, Callable[[Any], NDArray[Any]]]]:
    """Each way to encode: its name in messages, its view, and the function."""
    for view in model.dimensions_:
        yield view, view, partial(model.encode, view)
        for role in model.role_functions_:
            yield f"{view} ({role})", view, partial(model.encode, view, role=role)


def _all_codes(model: Hasher, data: Data) -> Codes:
    codes = {name: encode(data.views[view]) for name, view, encode in _encoders(model)}
    if model.learns_codes:
        codes |= {f"{view} (learned)": model.learned_codes(view) for view in model.dimensions_}
    if model.cross_modal:
        codes["fused views"] = model.encode_fused({view: data.views[view] for view in model.dimensions_})
    return codes


def _expect_same(codes: Codes, expected: Codes, when: str, advice: str) -> None:
    """Bits must be equal, and real values equal up to rounding."""
    for name, found in codes.items():
        wanted = expected[name]
        if found.shape != wanted.shape:
            raise ContractError(f"{when}, {name!r} had shape {found.shape}, not {wanted.shape}. {advice}")
        if found.dtype == bool:
            unit, changed = "bits", found != wanted
        else:
            unit, changed = "values", np.abs(found - wanted) > ROUNDING * np.abs(wanted).max()
        if changed.any():
            raise ContractError(
                f"{when}, {changed.sum()} of {found.size} {unit} of {name!r} changed. {advice}"
            )


def _expect_distinct(codes: Codes) -> None:
    for name, found in codes.items():
        if (found == found[0]).all():
            raise ContractError(
                f"every item of {name!r} got the same code. A bit is 1 where the projection is positive, "
                "so subtract a threshold such as the training mean."
            )


def _tells_items_apart(subject: Subject) -> None:
    _expect_distinct(subject.codes)


def _repeats_with_its_seed(subject: Subject) -> None:
    advice = "Draw every random number from the `rng` that `_fit` is given."
    _expect_same(
        subject.codes_for(subject.data()), subject.codes, "in a second fit with the same seed", advice
    )


def _follows_scikit_learn(subject: Subject) -> None:
    from sklearn.base import clone

    given = subject.build().plain_params()
    if changed := [name for name, value in subject.model.plain_params().items() if value != given[name]]:
        raise ContractError(
            f"fitting changed the parameter {changed[0]!r}. Keep what a fit works out under a name that "
            f"ends in an underscore, such as `{changed[0]}_`."
        )
    twin = clone(subject.model)
    if twin.plain_params() != given or hasattr(twin, "dimensions_"):
        raise ContractError("its clone is not an unfitted copy. Leave `get_params` to hashbench.Hasher.")
    if twin.set_params(seed=7).plain_params() != given | {"seed": 7}:
        raise ContractError("set_params(seed=7) did something else. Leave it to hashbench.Hasher.")


def _has_a_valid_search_space(subject: Subject) -> None:
    for name, values in subject.build().search_space.items():
        for value in values:
            subject.build().set_params(**{name: value})


def _forgets_earlier_fits(subject: Subject) -> None:
    expected, data = subject.codes, subject.data()
    advice = "Set up all fitted state afresh in `_fit`, or in `_partial_fit` when `n_seen_` is 0."
    _expect_same(_all_codes(subject.model.fit(*data), data), expected, "when fitted a second time", advice)


def _ignores_the_batch(subject: Subject) -> None:
    advice = "Keep means, medians and scales from training; do not compute them from the rows being encoded."
    rows = np.arange(40)[::-3]
    for name, view, encode in _encoders(subject.model):
        features, expected = subject.data().views[view], {name: subject.codes[name][rows]}
        alone = np.vstack([encode(features[[row]]) for row in rows])
        _expect_same({name: alone}, expected, "when items were encoded one at a time", advice)
        beside = encode(np.vstack([features[rows], 1000 * features[:20]]))[: len(rows)]
        _expect_same({name: beside}, expected, "when items were encoded beside outliers", advice)


def _leaves_inputs_unchanged(subject: Subject) -> None:
    data = subject.data()
    before = digest(data)
    subject.codes_for(data)
    if digest(data) != before:
        raise ContractError("the caller's features or labels were changed. Work on a copy.")


def _takes_sparse_input(subject: Subject) -> None:
    data = subject.data().converted(sparse.csr_matrix)
    subject.codes_for(data)
    advice = "Treat both forms alike, or leave `accepts_sparse` false and be handed dense rows."
    _expect_same(_all_codes(subject.model, data), subject.codes, "when the same rows came as sparse", advice)


def _takes_type(dtype: str, subject: Subject) -> None:
    codes = subject.codes_for(subject.data().converted(lambda rows: rows.astype(dtype)))
    advice = "Write `_fit` and `_project`, which are handed floats, and do not replace `fit` or `encode`."
    _expect_same(codes, subject.codes, f"when the same values came as {dtype}", advice)


def _survives(spoil: Callable[[Any, Any], None], subject: Subject) -> None:
    """The base class raises an error for projections that are not finite."""
    data = subject.data()
    for rows in data.views.values():
        spoil(rows, data.labels)
    subject.codes_for(data)


def _constant_columns(rows: Any, labels: Any) -> None:
    rows[:, :3] = 0, 1, 7


def _repeated_rows(rows: Any, labels: Any) -> None:
    rows[:40] = rows[0]  # more copies than any method has neighbours


def _zero_rows(rows: Any, labels: Any) -> None:
    rows[::7] = 0


def _unlabelled_items(rows: Any, labels: Any) -> None:
    labels[::4] = False
    labels[:, -1] = False


def _several_labels(rows: Any, labels: Any) -> None:
    labels[::2, 0] = labels[::3, 1] = True


def _ignores_labels(subject: Subject) -> None:
    views, labels = subject.data()
    advice = "Declare `supervised = True` if the method uses labels."
    shuffled = np.random.default_rng(0).permutation(np.asarray(labels))
    for other, when in (shuffled, "when the labels were shuffled"), (None, "without labels"):
        _expect_same(subject.codes_for(Data(views, other)), subject.codes, when, advice)


def _has_one_width(subject: Subject) -> None:
    widths = {name: found.shape[1] for name, found in subject.codes.items()}
    if len(set(widths.values())) > 1:
        raise ContractError(f"queries and database items must be comparable, but their widths are {widths}.")


def _ignores_the_length(subject: Subject) -> None:
    codes = subject.codes_for(subject.data(), n_bits=2 * subject.model.n_bits)
    _expect_same(codes, subject.codes, "with twice the bits", "Leave `has_length` true if n_bits matters.")


def _takes_absent_views(subject: Subject) -> None:
    """The base class blanks what is absent, so a method can see it only by replacing `fit`."""
    data = subject.data()
    items = np.arange(len(np.asarray(data.labels)))
    present = {name: items % 4 != position for position, name in enumerate(data.views)}
    _expect_distinct(_all_codes(subject.build().fit(*data, present=present), data))


def _streams_as_it_fits(subject: Subject) -> None:
    (views, labels), model = subject.data(), cast(OnlineHasher, subject.build())
    labels = np.asarray(labels)
    size = -(-len(labels) // 2)
    for block in row_blocks(len(labels), size):
        chunk = {name: rows[block].copy() for name, rows in views.items()}
        model.partial_fit(chunk, labels[block])
        for rows in chunk.values():
            rows[:] = 0  # a stream may reuse its buffer
    advice = "Learn from a chunk in `_partial_fit` alone, and copy any part of it that you keep."
    expected = subject.codes_for(subject.data(), chunk=size)
    _expect_same(_all_codes(model, subject.data()), expected, "when fed by partial_fit", advice)


class Check(NamedTuple):
    """One promise."""

    run: Callable[[Subject], None]
    applies: Callable[[type[Hasher]], bool] = lambda method: True
    refits: bool = False  # it compares two fits, so it would only repeat a failure of SEEDED


FITS = "fits and tells items apart"
SEEDED = "the same seed gives the same codes"
CHECKS = {
    FITS: Check(_tells_items_apart),
    SEEDED: Check(_repeats_with_its_seed),
    "get_params, set_params and clone work": Check(_follows_scikit_learn),
    "its search space is valid": Check(_has_a_valid_search_space, lambda method: bool(method.search_space)),
    "an item's code does not depend on its batch": Check(_ignores_the_batch),
    "leaves its inputs unchanged": Check(_leaves_inputs_unchanged),
    "takes sparse input": Check(_takes_sparse_input),
    "gives finite codes with constant columns": Check(partial(_survives, _constant_columns)),
    "gives finite codes with repeated rows": Check(partial(_survives, _repeated_rows)),
    "gives finite codes with zero rows": Check(partial(_survives, _zero_rows)),
    "gives finite codes with unlabelled items": Check(partial(_survives, _unlabelled_items)),
    "gives finite codes with multi-label data": Check(partial(_survives, _several_labels)),
    "takes float32 input": Check(partial(_takes_type, "float32"), refits=True),
    "takes integer input": Check(partial(_takes_type, "uint8"), refits=True),
    "never sees labels": Check(_ignores_labels, lambda method: not method.supervised, refits=True),
    "all its outputs have one width": Check(
        _has_one_width, lambda method: method.ranked_by != "hamming" or not method.has_length
    ),
    "n_bits has no effect": Check(_ignores_the_length, lambda method: not method.has_length, refits=True),
    "trains with absent views": Check(_takes_absent_views, lambda method: method.accepts_missing),
    "partial_fit agrees with fit": Check(
        _streams_as_it_fits, lambda method: issubclass(method, OnlineHasher), refits=True
    ),
    "a second fit forgets the first": Check(_forgets_earlier_fits, refits=True),
}


def check_hasher(cls: type[Hasher], **params: Any) -> list[str]:
    """Run the contract on `cls(**params)` with small generated data, and return the checks that it passed.

    The class's declarations decide which checks apply. If any fails, one ContractError lists them all, each
    with its cause. A package that the method needs and lacks is an InputError, and no failure of the method.
    """
    if not (isinstance(cls, type) and issubclass(cls, Hasher)):
        raise InputError(
            f"check_hasher takes a subclass of Hasher, as in check_hasher(MyHasher), not {cls!r}."
        )
    check_installed(cls)
    if issubclass(cls, NeuralHasher) and params.get("fine_tune", cls.fine_tune):
        # The generated data has no photos, so the heads and the loss are checked alone.
        params = {name: value for name, value in params.items() if name not in FINE_TUNING_ONLY}
        params["fine_tune"] = False
    subject, passed, failures = Subject(cls, params), [], {}
    for name, check in CHECKS.items():
        if not check.applies(cls) or (check.refits and SEEDED in failures):
            continue
        try:
            check.run(subject)
            passed.append(name)
        except Exception as error:
            failures[name] = _explain(error, cls)
            if name == FITS:  # the others would fail for the same reason
                break
    if failures:
        lines = "".join(f"\n- {name}: {cause}" for name, cause in failures.items())
        n_items, n_dims = next(iter(subject.data().views.values())).shape
        heading = f"{cls.name()} fails these checks, on {n_items} generated items of {n_dims} dimensions"
        raise ContractError(f"{heading}:{lines}", failures)
    return passed


def _explain(error: Exception, method: type[Hasher]) -> str:
    if isinstance(error, ContractError):
        return str(error)
    own = [
        f" at {Path(frame.f_code.co_filename).name}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == method.__module__
    ]
    explanation = f"it raised {type(error).__name__}{own[-1] if own else ''}: {str(error).rstrip('.')}."
    if "read-only" in str(error):
        explanation += " Features are shared between trials, so change a copy of them."
    elif isinstance(error, FloatingPointError):
        explanation += " Look for a division by a length, a variance or a count that is zero."
    return explanation

"""The promises that every method keeps, as checks that anyone can run on a class of their own."""

import traceback
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Bits, digest
from hashbench.core.errors import InputError
from hashbench.methods.base import Hasher

N_ITEMS, N_CLASSES, N_BITS = 150, 5, 16
Codes = dict[str, Bits]
Check = Callable[["Subject"], None]


class ContractError(AssertionError):
    """A method broke its contract. `failures` maps each failed check to what went wrong."""

    def __init__(self, message: str, failures: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.failures = failures or {}


class Data(NamedTuple):
    views: dict[str, Any]
    labels: Bits | None

    def converted(self, convert: Callable[[Any], Any]) -> "Data":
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
        return deepcopy(self._data)

    @cached_property
    def model(self) -> Hasher:
        return self.build().fit(*self.data())

    @cached_property
    def codes(self) -> Codes:
        return all_codes(self.model, self.data())

    def codes_for(self, data: Data) -> Codes:
        return all_codes(self.build().fit(*data), data)


def all_codes(model: Hasher, data: Data) -> Codes:
    codes = {view: model.encode(view, data.views[view]) for view in model.dimensions_}
    if model.learns_codes:
        codes |= {f"{view} (learned)": model.learned_codes(view) for view in model.dimensions_}
    return codes


def expect_same(codes: Codes, expected: Codes, when: str, advice: str) -> None:
    for view, bits in codes.items():
        if differing := np.count_nonzero(bits != expected[view]):
            raise ContractError(f"{when}, {differing} of {bits.size} bits of {view!r} changed. {advice}")


def tells_items_apart(subject: Subject) -> None:
    for view, bits in subject.codes.items():
        if (bits == bits[0]).all():
            raise ContractError(
                f"every item of {view!r} got the same code. A bit is 1 where the projection is positive, "
                "so subtract a threshold such as the training mean."
            )


def repeats_with_its_seed(subject: Subject) -> None:
    advice = "Draw every random number from the `rng` that `_fit` is given."
    expect_same(
        subject.codes_for(subject.data()), subject.codes, "in a second fit with the same seed", advice
    )


def ignores_the_batch(subject: Subject) -> None:
    advice = "Keep means, medians and scales from training; do not compute them from the rows being encoded."
    model, rows = subject.model, np.arange(40)[::-3]
    for view in model.dimensions_:
        features, expected = subject.data().views[view], {view: subject.codes[view][rows]}
        alone = np.vstack([model.encode(view, features[[row]]) for row in rows])
        expect_same({view: alone}, expected, "when items were encoded one at a time", advice)
        beside = model.encode(view, np.vstack([features[rows], 1000 * features[:20]]))[: len(rows)]
        expect_same({view: beside}, expected, "when items were encoded beside outliers", advice)


def leaves_inputs_unchanged(subject: Subject) -> None:
    data = subject.data()
    before = digest(data)
    subject.codes_for(data)
    if digest(data) != before:
        raise ContractError("the caller's features or labels were changed. Work on a copy.")


def takes_sparse_input(subject: Subject) -> None:
    data = subject.data().converted(sparse.csr_matrix)
    subject.codes_for(data)
    advice = "Treat both forms alike, or leave `accepts_sparse` false and be handed dense rows."
    expect_same(all_codes(subject.model, data), subject.codes, "when the same rows came as sparse", advice)


def takes_type(dtype: str, subject: Subject) -> None:
    codes = subject.codes_for(subject.data().converted(lambda rows: rows.astype(dtype)))
    advice = "Write `_fit` and `_project`, which are handed doubles, and do not replace `fit` or `encode`."
    expect_same(codes, subject.codes, f"when the same values came as {dtype}", advice)


def survives(spoil: Callable[[Any, Any], None], subject: Subject) -> None:
    """The base class raises an error for projections that are not finite."""
    data = subject.data()
    for rows in data.views.values():
        spoil(rows, data.labels)
    subject.codes_for(data)


def constant_columns(rows: Any, labels: Any) -> None:
    rows[:, :3] = 0, 1, 7


def repeated_rows(rows: Any, labels: Any) -> None:
    rows[:40] = rows[0]  # more copies than any method has neighbours


def zero_rows(rows: Any, labels: Any) -> None:
    rows[::7] = 0


def unlabelled_items(rows: Any, labels: Any) -> None:
    labels[::4] = False
    labels[:, -1] = False


def several_labels(rows: Any, labels: Any) -> None:
    labels[::2, 0] = labels[::3, 1] = True


def ignores_labels(subject: Subject) -> None:
    views, labels = subject.data()
    advice = "Declare `supervised = True` if the method uses labels."
    shuffled = np.random.default_rng(0).permutation(np.asarray(labels))
    for other, when in (shuffled, "when the labels were shuffled"), (None, "without labels"):
        expect_same(subject.codes_for(Data(views, other)), subject.codes, when, advice)


FITS = "fits and tells items apart"
SEEDED = "the same seed gives the same codes"
# These compare two fits, so they would only repeat a failure of SEEDED.
NEED_SEEDING: dict[str, Check] = {
    "takes float32 input": partial(takes_type, "float32"),
    "takes integer input": partial(takes_type, "uint8"),
    "never sees labels": ignores_labels,
}
CHECKS: dict[str, Check] = {
    FITS: tells_items_apart,
    SEEDED: repeats_with_its_seed,
    "an item's code does not depend on its batch": ignores_the_batch,
    "leaves its inputs unchanged": leaves_inputs_unchanged,
    "takes sparse input": takes_sparse_input,
    "gives finite codes with constant columns": partial(survives, constant_columns),
    "gives finite codes with repeated rows": partial(survives, repeated_rows),
    "gives finite codes with zero rows": partial(survives, zero_rows),
    "gives finite codes with unlabelled items": partial(survives, unlabelled_items),
    "gives finite codes with multi-label data": partial(survives, several_labels),
    **NEED_SEEDING,
}


def check_hasher(cls: type[Hasher], **params: Any) -> list[str]:
    """Run the contract on `cls(**params)` with small generated data, and return the checks that it passed.

    If any fails, one ContractError lists them all, each with its cause.
    """
    if not (isinstance(cls, type) and issubclass(cls, Hasher)):
        raise InputError(
            f"check_hasher takes a subclass of Hasher, as in check_hasher(MyHasher), not {cls!r}."
        )
    subject, passed, failures = Subject(cls, params), [], {}
    for name, check in CHECKS.items():
        if (check is ignores_labels and cls.supervised) or (name in NEED_SEEDING and SEEDED in failures):
            continue
        try:
            check(subject)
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

"""Steps applied to a view before any method sees it. They are fitted on training rows alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt
from scipy import sparse

from hashbench.core.arrays import (
    Bits,
    Floats,
    Matrix,
    View,
    as_float64,
    dense,
    reciprocal,
    scale_rows,
    stored_values,
)
from hashbench.core.errors import InputError, suggest
from hashbench.core.linalg import Features
from hashbench.core.transforms import Chain, Transform, UnitRows
from hashbench.datasets.dataset import Dataset, select_view
from hashbench.datasets.vocabularies import ChooseWords

EVERY_VIEW = "all"


def _with_values(features: Matrix, values: Floats) -> Matrix:
    if isinstance(features, np.ndarray):
        return values
    return sparse.csr_array((values, features.indices, features.indptr), shape=features.shape)


@dataclass(frozen=True)
class UnitSums(Transform):
    """Scales each row so that its magnitudes sum to 1."""

    def __call__(self, features: Matrix) -> Matrix:
        return scale_rows(features, reciprocal(abs(features).sum(axis=1)))


@dataclass(frozen=True)
class SignedRoot(Transform):
    """sign(x) sqrt(|x|) of each entry."""

    def __call__(self, features: Matrix) -> Matrix:
        values = stored_values(features)
        return _with_values(features, np.copysign(np.sqrt(np.abs(values)), values))


@dataclass(frozen=True)
class ScaleColumns(Transform):
    """Multiplies each column by its factor."""

    factors: Floats

    def __call__(self, features: Matrix) -> Matrix:
        factors = self.factors if isinstance(features, np.ndarray) else self.factors[features.indices]
        return _with_values(features, stored_values(features) * factors)


@dataclass(frozen=True)
class Centre(Transform):
    """Subtracts the training mean."""

    mean: Floats

    def __call__(self, features: Matrix) -> Floats:
        return dense(features) - self.mean


def _fit_standardise(rows: Matrix) -> Transform:
    values = dense(rows)
    # Not `deviation == 0`: rounding gives a constant column a tiny deviation, which would blow it up.
    deviations = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
    return Centre(values.mean(axis=0)).then(ScaleColumns(reciprocal(deviations)))


def _fit_tf_idf(rows: Matrix) -> Transform:
    """As scikit-learn's TfidfTransformer: idf = 1 + ln((1 + n) / (1 + df)), then rows of length 1."""
    if (stored_values(rows) < 0).any():
        raise InputError("tf-idf needs counts, but these features have negative values.")
    frequencies = (rows != 0).sum(axis=0)
    return ScaleColumns(1 + np.log((1 + rows.shape[0]) / (1 + frequencies))).then(UnitRows())


def check_components(count: int, n_rows: int, n_dims: int) -> None:
    """Raise InputError unless training rows of this shape have `count` principal components."""
    if count > min(n_rows, n_dims):
        raise InputError(
            f"pca cannot keep {count} components of {n_rows:,} training rows with {n_dims:,} dimensions. "
            f"Ask for at most {min(n_rows, n_dims)}."
        )


def _fit_pca(rows: Matrix, count: int) -> Transform:
    check_components(count, *rows.shape)
    features = Features(rows)
    axes = features.principal_axes(count)  # past the rank, a component is 0
    return features.projection(np.pad(axes, ((0, 0), (0, count - axes.shape[1]))))


_FITTERS: dict[str, Callable[[Matrix], Transform]] = {
    "l2": lambda rows: UnitRows(),
    "l1": lambda rows: UnitSums(),
    "sqrt": lambda rows: SignedRoot(),
    "centre": lambda rows: Centre(rows.mean(axis=0)),
    "standardise": _fit_standardise,
    "tf-idf": _fit_tf_idf,
}
_SPELLINGS = {"standardize": "standardise", "center": "centre", "tfidf": "tf-idf", "tf_idf": "tf-idf"}


class Pca(BaseModel):
    """The step {pca: N}: projection on the N leading principal axes."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    pca: PositiveInt


def _step(value: Any) -> Any:
    if isinstance(value, Pca):
        return value
    if isinstance(value, dict) and [str(key).lower() for key in value] == ["pca"]:
        (count,) = value.values()
        if type(count) is not int or count < 1:
            raise InputError(f"pca needs a number of components, such as {{pca: 64}}, not {count!r}")
        return Pca(pca=count)
    word = str(value).strip().lower()
    word = _SPELLINGS.get(word, word)
    if word not in _FITTERS:
        raise InputError(f"unknown preprocessing step {value!r}. {suggest(value, [*_FITTERS, '{pca: 64}'])}")
    return word


Step: TypeAlias = Annotated[
    Literal["l2", "l1", "sqrt", "centre", "standardise", "tf-idf"] | Pca, BeforeValidator(_step)
]


def select_steps(dataset: Dataset, preprocess: Mapping[str, Sequence[Step]]) -> dict[str, list[Step]]:
    """The steps for each view. Those under `all` are for the views that have none of their own."""
    given = {}
    for name, steps in preprocess.items():
        key = EVERY_VIEW if name.lower() == EVERY_VIEW else select_view(dataset, name)
        if key in given:
            raise InputError(f"{key!r} is given twice. Keep one.")
        given[key] = list(steps)
    return {view: given.get(view, given.get(EVERY_VIEW, [])) for view in dataset.views}


def steps_to_try(features: View, own_steps: Sequence[Step | ChooseWords]) -> list[tuple[Step, ...]]:
    """Return what `tune: auto` may add to a view's own steps. None of it makes a sparse view dense."""
    made_dense = any(isinstance(step, Pca) or step in ("centre", "standardise") for step in own_steps)
    stays_sparse = sparse.issparse(features) and not made_dense
    return [(), ("l2",), ("sqrt", "l2"), ("tf-idf",) if stays_sparse else ("standardise", "l2")]


def fit_preprocessing(steps: Sequence[Step | ChooseWords], training_rows: Matrix) -> Transform:
    """Each step is fitted to what the steps before it make of the training rows."""
    fitted: list[Transform] = []
    rows = training_rows
    for step in steps:
        rows = fitted[-1](rows) if fitted else as_float64(rows)
        fitted.append(step.fit(rows) if isinstance(step, ChooseWords) else _fit_step(_step(step), rows))
    return Chain(tuple(fitted))


def _fit_step(step: Step, rows: Matrix) -> Transform:
    return _fit_pca(rows, step.pca) if isinstance(step, Pca) else _FITTERS[step](rows)


@dataclass(frozen=True)
class PreparedView:
    """A view's training rows after preprocessing, and the means to treat other rows alike."""

    preprocessing: Transform  # fitted on the training rows
    training: Matrix

    def followed_by(self, steps: Sequence[Step], having: Bits) -> "PreparedView":
        """Return it after more steps, which are fitted to the training rows that `having` marks."""
        more = fit_preprocessing(steps, self.training if having.all() else self.training[having])
        return PreparedView(self.preprocessing.then(more), more(self.training))


def prepare_view(training_rows: Matrix, steps: Sequence[Step | ChooseWords]) -> PreparedView:
    """Fit `steps` to the training rows, and apply them."""
    rows = as_float64(training_rows)
    preprocessing = fit_preprocessing(steps, rows)
    return PreparedView(preprocessing, preprocessing(rows))

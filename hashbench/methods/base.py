"""The base class of every method. It validates, samples and thresholds, so that methods do not."""

import enum
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self, TypeAlias, cast

import numpy as np
from numpy.random import Generator
from pydantic import Field
from pydantic.fields import FieldInfo

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, as_float64, dense, row_blocks, stored_values
from hashbench.core.errors import InputError, Unsupported, suggest
from hashbench.core.labels import as_multi_hot
from hashbench.core.limits import MAX_BITS
from hashbench.core.transforms import Transform
from hashbench.methods.parameters import parameter_model, validate_parameters

Views: TypeAlias = dict[str, Matrix]

ENCODING_BLOCK = 4096  # rows at a time, which bounds the memory that kernels and dense copies take


class Standing(enum.StrEnum):
    """How far an implementation can be trusted to be the method that it is named after."""

    CHECKED = "checked against the original code"
    PAPER = "written from the paper"
    RECONSTRUCTION = "a reconstruction"
    OWN = "defined by hashbench"
    PLUGIN = "supplied by the user"


class Hasher:
    """A hashing method. Annotated class attributes are its parameters.

    Write `_fit`, and there either set `functions_` to a transform for each view that it hashes, or keep
    state of your own (with a trailing underscore) and write `_project`. A bit is 1 where the projection
    is positive.
    """

    title: ClassVar[str] = ""  # as tables print it; by default the class's name
    standing: ClassVar[Standing] = Standing.PLUGIN
    citation: ClassVar[str] = ""  # a key of references.bib
    supervised: ClassVar[bool] = False  # if not, `_fit` is handed a label matrix with no columns
    cross_modal: ClassVar[bool] = False  # hashes every view into one space; if not, only `view`
    assisted: ClassVar[bool] = False  # hashes only `view`, but trains on the other views too
    min_views: ClassVar[int] = 1
    max_views: ClassVar[int | None] = None
    learns_codes: ClassVar[bool] = False  # `_fit` sets `codes_`
    accepts_sparse: ClassVar[bool] = False  # if not, sparse features are made dense for it

    n_bits: Annotated[int, Field(ge=1, le=MAX_BITS)] = 32
    seed: Annotated[int, Field(ge=0)] = 0
    view: str | None = None  # the view that is hashed, unless cross-modal; by default the first
    sample_size: Annotated[int, Field(ge=2)] | None = None  # train on a sample of a larger training set

    functions_: dict[str, Transform]
    codes_: Floats | dict[str, Floats]  # of the training rows; one matrix, or one for each view
    objective_: list[float]  # after each round, where the method has one
    notes_: list[str]  # what a reader of the scores should know; tables show these as footnotes
    view_: str
    dimensions_: dict[str, int]  # of the views that it hashes
    trained_rows_: Indices

    def __init__(self, **parameters: Any) -> None:
        validated = validate_parameters(type(self), self.name().lower(), parameters)
        vars(self).update(validated)
        self._parameters = validated.model_dump(mode="json", by_alias=True, fallback=repr)
        self._check_parameters()

    @classmethod
    def name(cls) -> str:
        return vars(cls).get("title") or cls.__name__

    @classmethod
    def parameter_fields(cls) -> dict[str, FieldInfo]:
        """By attribute name. A field's alias, if it has one, is its name in configs."""
        return parameter_model(cast(type, cls)).model_fields

    def get_params(self) -> dict[str, Any]:
        """Every parameter, under the name that a config gives it."""
        return dict(self._parameters)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._parameters.items())
        return f"{type(self).__name__}({arguments})"

    def fit(self, views: Mapping[str, Any], labels: Any = None) -> Self:
        """Learn from `views`, which maps each view's name to a matrix with one row for each item."""
        training = self._training_views(views)
        n_items = training[self.view_].shape[0]
        targets = self._training_labels(labels, n_items)
        rng = np.random.default_rng(self.seed)
        self.objective_, self.notes_ = [], []
        self.trained_rows_ = np.arange(n_items)
        if self.sample_size is not None and n_items > self.sample_size:
            self.trained_rows_ = np.sort(rng.choice(n_items, self.sample_size, replace=False))
            training = {name: matrix[self.trained_rows_] for name, matrix in training.items()}
            targets = targets[self.trained_rows_]
            self.notes_.append(f"trained on a sample of {self.sample_size:,} of the {n_items:,} items")
        self._fit({name: self._in_accepted_form(matrix) for name, matrix in training.items()}, targets, rng)
        hashed = training if self.cross_modal else [self.view_]
        self.dimensions_ = {name: training[name].shape[1] for name in hashed}
        return self

    def encode(self, view: str, features: Any) -> Bits:
        """The codes of `features`, which are rows of the view named `view`."""
        self._check_hashes(view)
        matrix = checked_features(view, features, self.dimensions_[view])
        codes = np.empty((matrix.shape[0], self.n_bits), dtype=bool)
        for block in row_blocks(len(codes), ENCODING_BLOCK):
            rows = matrix if len(codes) <= ENCODING_BLOCK else matrix[block]
            projected = self._project(view, self._in_accepted_form(_finite_float64(view, rows)))
            codes[block] = self._threshold(projected, rows.shape[0], "projections")
        return codes

    def learned_codes(self, view: str) -> Bits:
        """The codes that training gave to the rows `trained_rows_`, to be searched as items of `view`."""
        self._check_hashes(view)
        if not self.learns_codes:
            raise Unsupported(f"{self.name()} learns no codes for its training items.")
        codes = self.codes_[view] if isinstance(self.codes_, dict) else self.codes_
        return self._threshold(codes, len(self.trained_rows_), "learned codes")

    def check_fitted(self) -> None:
        if not hasattr(self, "dimensions_"):
            raise InputError(f"{self.name()} is not fitted yet. Call fit first.")

    def _check_parameters(self) -> None:
        """Raise ParameterError for values that are valid alone but not together."""

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        """Learn from read-only doubles and 0/1 labels. Raise Unsupported for a cell that cannot be filled."""
        raise NotImplementedError

    def _project(self, view: str, features: Matrix) -> Floats:
        return self.functions_[view](features)

    def _training_views(self, views: Mapping[str, Any]) -> Views:
        if not isinstance(views, Mapping) or not views:
            raise InputError("views must map each view's name to its features, as in {'image': X}.")
        self.view_ = next(iter(views)) if self.view is None else self.view
        if self.view_ not in views:
            raise InputError(f"there is no view {self.view_!r}. {suggest(self.view_, views)}")
        names = list(views) if self.cross_modal or self.assisted else [self.view_]
        if len(names) < self.min_views:
            raise Unsupported(f"needs at least {self.min_views} views, not {len(names)}")
        if self.max_views is not None and len(names) > self.max_views:
            raise Unsupported(f"takes at most {self.max_views} views, not {len(names)}")
        training = {name: _finite_float64(name, checked_features(name, views[name])) for name in names}
        counts = {name: matrix.shape[0] for name, matrix in training.items()}
        if len(set(counts.values())) > 1:
            raise InputError(f"every view needs one row for each item, but their row counts are {counts}.")
        if counts[self.view_] < 2:
            raise Unsupported("needs at least 2 training items")
        return training

    def _training_labels(self, labels: Any, n_items: int) -> Floats:
        if not self.supervised:
            return np.empty((n_items, 0))
        multi_hot = np.empty((n_items, 0)) if labels is None else as_multi_hot(labels)[0]
        if len(multi_hot) != n_items:
            raise InputError(f"there are {n_items} training items, but labels for {len(multi_hot)}.")
        if not multi_hot.any():
            raise Unsupported("is supervised, but no training item has a label")
        # A class with no training item is left out, so a method does not learn even that it exists.
        return np.ascontiguousarray(multi_hot[:, multi_hot.any(axis=0)], dtype=np.float64)

    def _in_accepted_form(self, matrix: Matrix) -> Matrix:
        """Read-only, because the next trial is handed the same memory."""
        form = matrix if self.accepts_sparse else dense(matrix)
        if isinstance(form, np.ndarray):
            form = form.view()
        else:
            form = type(form)((form.data.view(), form.indices, form.indptr), shape=form.shape)
        stored_values(form).flags.writeable = False
        return form

    def _check_hashes(self, view: str) -> None:
        self.check_fitted()
        if view not in self.dimensions_:
            hashed = ", ".join(map(repr, self.dimensions_))
            raise Unsupported(f"this {self.name()} model hashes {hashed}, not {view!r}.")

    def _threshold(self, values: Floats, n_items: int, what: str) -> Bits:
        values = np.asarray(values)
        if values.shape != (n_items, self.n_bits):
            raise ValueError(
                f"{self.name()} gave {what} of shape {values.shape}, not {(n_items, self.n_bits)}"
            )
        if np.iscomplexobj(values) or not np.isfinite(values).all():
            raise FloatingPointError(f"{self.name()} gave {what} that are not real and finite")
        return values > 0


def checked_features(view: str, features: Any, n_dims: int | None = None) -> Matrix:
    matrix = as_float64(features) if hasattr(features, "tocsr") else np.asarray(features)
    if matrix.ndim != 2 or matrix.shape[1] == 0 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"view {view!r} must be a matrix of real numbers with one row for each item, "
            f"not {matrix.dtype} of shape {matrix.shape}."
        )
    if n_dims not in (None, matrix.shape[1]):
        raise InputError(
            f"view {view!r} had {n_dims} dimensions in training, but these features have {matrix.shape[1]}."
        )
    return matrix


def _finite_float64(view: str, matrix: Matrix) -> Matrix:
    if matrix.dtype.kind == "f" and not np.isfinite(stored_values(matrix)).all():
        raise InputError(f"view {view!r} holds NaN or infinite values.")
    return as_float64(matrix)

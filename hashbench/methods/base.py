"""The base classes of every method. They validate, sample and threshold, so that methods do not."""

import enum
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy, deepcopy
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias, cast, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field
from pydantic.fields import FieldInfo
from scipy import sparse

from hashbench.core.arrays import (
    Bits,
    Distance,
    Floats,
    Indices,
    Matrix,
    as_float64,
    dense,
    row_blocks,
    stored_values,
)
from hashbench.core.errors import InputError, Unsupported, suggest
from hashbench.core.labels import as_labels
from hashbench.core.limits import MAX_BITS
from hashbench.core.progress import report_step, showing_steps
from hashbench.core.raw_views import RawView
from hashbench.core.transforms import Transform
from hashbench.methods.parameters import Count, given_name, parameter_model, validate_parameters

Views: TypeAlias = dict[str, Matrix]
Functions: TypeAlias = dict[str, Transform]  # by view
Role: TypeAlias = Literal["query", "database"]
SampleSize: TypeAlias = Annotated[int, Field(ge=2)] | None

ENCODING_BLOCK = 4096  # rows at a time, which bounds the memory that kernels and dense copies take


class Standing(enum.StrEnum):
    """How far an implementation can be trusted to be the method that it is named after."""

    CHECKED = "checked against the original code"
    PAPER = "written from the paper"
    RECONSTRUCTION = "a reconstruction"
    FROZEN = "its original loss on frozen features"
    OWN = "defined by hashbench"
    PLUGIN = "supplied by the user"


class _Objectives(list[float]):
    """`objective_` while a method trains. Appending to it reports a round."""

    def append(self, value: float) -> None:
        super().append(value)
        report_step("round", len(self), loss=value)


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
    accepts_missing: ClassVar[bool] = False  # if not, it trains on the items that have every view
    sparse_labels: ClassVar[bool] = False  # `_fit` is handed labels as a boolean CSR array
    single_precision: ClassVar[bool] = False  # it is handed float32 features, not float64
    ranked_by: ClassVar[Distance] = "hamming"  # under any other, `encode` gives vectors
    keeps_geometry: ClassVar[bool] = False  # its vectors stand for features, so use the relevance's distance
    has_length: ClassVar[bool] = True  # if not, `n_bits` has no effect on it
    required_packages: ClassVar[tuple[str, ...]] = ()  # optional ones, which training imports
    search_space: ClassVar[dict[str, list[Any]]] = {}  # the values that `tune: auto` tries
    fusion_rule: ClassVar[str] = ""  # its own rule for `_project_fused`, in words, for a footnote

    # Within it, a plugin can import its helpers. Loading a plugin sets it.
    _own_imports: ClassVar[Callable[[], AbstractContextManager[None]]] = nullcontext

    n_bits: Annotated[int, Field(ge=1, le=MAX_BITS)] = 32
    seed: Annotated[int, Field(ge=0)] = 0
    view: str | None = None  # the view that is hashed, unless cross-modal; by default the first
    sample_size: SampleSize = None  # train on a sample of a larger training set

    functions_: Functions
    role_functions_: Mapping[Role, Functions] = {}  # where queries and database items are coded differently
    epoch_functions_: Mapping[int, Functions] = {}  # as they stood during training, for the score by epoch
    codes_: Floats | dict[str, Floats]  # of the training rows; one matrix, or one for each view
    objective_: list[float]  # after each round, where the method has one
    loss_terms_: dict[str, list[float]]  # by the term's name: its value in each epoch
    notes_: list[str]  # what a reader of the scores should know; tables show these as footnotes
    present_: dict[str, Bits]  # if `accepts_missing`: which training rows have each view. The others are 0
    device_: str = "cpu"
    raw_views_: tuple[str, ...] = ()  # that it fine-tuned, and so encodes from their raw rows
    view_: str
    dimensions_: dict[str, int]  # of the views that it hashes
    trained_rows_: Indices
    fitted_with_: dict[str, Any]  # `plain_params`, as the fit began

    def __init_subclass__(cls, **options: Any) -> None:
        """A user's subclass of a built-in method is not that method, so it does not pass for it in tables."""
        super().__init_subclass__(**options)
        if not cls.__module__.startswith("hashbench."):
            cls.standing = vars(cls).get("standing", Standing.PLUGIN)
            cls.citation = vars(cls).get("citation", "")

    def __init__(self, **parameters: Any) -> None:
        with type(self)._own_imports():
            validate = partial(validate_parameters, type(self), self.name().lower())
            validated = validate(parameters)
            if other_defaults := self.defaults_given(dict(validated)):
                validated = validate(other_defaults | parameters)
            vars(self).update(validated)
            self._check_parameters()

    @classmethod
    def name(cls) -> str:
        """What tables call it."""
        return vars(cls).get("title") or cls.__name__

    @classmethod
    def parameter_fields(cls) -> dict[str, FieldInfo]:
        """By attribute name. A field's alias, if it has one, is its name in configs."""
        return parameter_model(cast(type, cls)).model_fields

    @classmethod
    def defaults_given(cls, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Return any defaults that these values of other parameters change."""
        return {}

    @classmethod
    def search_space_given(cls, parameters: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Return what `tune: auto` tries beside these values of other parameters."""
        return cls.search_space

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every parameter, under the name that a config gives it. `deep` is scikit-learn's, and unused."""
        return {field.alias or name: getattr(self, name) for name, field in self.parameter_fields().items()}

    def set_params(self, **parameters: Any) -> Self:
        """Change some parameters. If any is invalid, none changes. One that is at its default stays so."""
        renamed = {given_name(type(self), name): value for name, value in parameters.items()}
        kept = self.get_params()
        before, after = self.defaults_given(kept), self.defaults_given(kept | renamed)
        for name in before | after:
            if kept[name] == before.get(name, getattr(type(self), name)):
                del kept[name]
        vars(self).update(vars(type(self)(**kept | renamed)))
        return self

    def plain_params(self) -> dict[str, Any]:
        """`get_params` as JSON can hold it."""
        values = parameter_model(cast(type, type(self))).model_construct(**self.get_params())
        return values.model_dump(mode="json", by_alias=True, fallback=repr, warnings=False)

    def __sklearn_clone__(self) -> Self:
        return type(self)(**deepcopy(self.get_params()))

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def fit(
        self, views: Mapping[str, Any], labels: Any = None, present: Mapping[str, Any] | None = None
    ) -> Self:
        """Learn from `views`, which maps each view's name to a matrix with one row for each item.

        `present` maps a view that some items lack to a mask of those that have it.
        """
        self._start()
        training = self._training_views(views)
        masks = _masks(present or {}, training)
        rng = np.random.default_rng(self.seed)
        n_items = training[self.view_].shape[0]
        self.trained_rows_ = rows = self._training_rows(masks, rng)
        targets = self._training_labels(labels, n_items, rows)
        if len(rows) < n_items:
            training = {name: matrix[rows] for name, matrix in training.items()}
        if self.accepts_missing:
            self.present_ = {name: mask[rows] for name, mask in masks.items()}
            training = {name: _blanked(matrix, self.present_[name]) for name, matrix in training.items()}
        with self._training():
            self._fit({name: self._accepted(name, matrix) for name, matrix in training.items()}, targets, rng)
        self.dimensions_ = self._hashed_dimensions(training)
        return self

    def encode(self, view: str, features: Any, role: Role | None = None) -> NDArray[Any]:
        """The codes of `features`, which are rows of the view named `view`, as a boolean matrix.

        With no `role`, they serve as queries and as database items. Some methods do better when told which.
        A method that is not `ranked_by` Hamming distance gives float32 vectors.
        """
        self._check_hashes(view)
        if role not in (None, *get_args(Role)):
            raise InputError(f"role is 'query' or 'database', not {role!r}.")
        return self._encoded(
            {view: features}, lambda rows: self._project_as(role, view, rows[view]), "projections"
        )

    def encode_fused(self, views: Mapping[str, Any]) -> NDArray[Any]:
        """One database code for each item, made from all of `views`. Every item must have every one."""
        for view in views:
            self._check_hashes(view)
        return self._encoded(views, self._project_fused, "fused projections")

    @classmethod
    def described_fusion(cls) -> str:
        """How it fuses views, as a table's footnote says it."""
        if cls.fusion_rule or cls._project_fused is not Hasher._project_fused:
            return f"its own rule: {cls.fusion_rule}" if cls.fusion_rule else "its own rule"
        summed = "the sign of its views' summed outputs"
        return summed if cls.ranked_by == "hamming" else "the mean of its views' outputs"

    def learned_codes(self, view: str) -> NDArray[Any]:
        """The codes that training gave to the rows `trained_rows_`, to be searched as items of `view`."""
        self._check_hashes(view)
        if not self.learns_codes:
            raise Unsupported(f"{self.name()} learns no codes for its training items.")
        codes = self.codes_[view] if isinstance(self.codes_, dict) else self.codes_
        return self._as_codes(codes, len(self.trained_rows_), "learned codes")

    def at_epoch(self, epoch: int) -> Self:
        """The model as it stood at one of the epochs of `epoch_functions_`."""
        earlier = copy(self)
        earlier.functions_, earlier.role_functions_ = self.epoch_functions_[epoch], {}
        return earlier

    def check_fitted(self) -> None:
        """Raise InputError unless it can encode."""
        if not hasattr(self, "dimensions_"):
            raise InputError(f"{self.name()} is not fitted yet. Call fit first.")

    def checked_input(self, view: str, items: Any, n_dims: int) -> Matrix:
        """Return `items` as features of `n_dims` columns or, in a view that it fine-tuned, as raw rows."""
        if view not in self.raw_views_:
            return checked_features(view, items, n_dims)
        if not isinstance(items, RawView) and (items := checked_features(view, items)).dtype != np.uint8:
            raise InputError(
                f"view {view!r} was fine-tuned, so it takes raw rows of uint8, and not features."
            )
        return items

    def _encoded(
        self, views: Mapping[str, Any], project: Callable[[Views], Floats], what: str
    ) -> NDArray[Any]:
        """Return the codes that `project` gives, a block of items at a time."""
        matrices = {
            view: self.checked_input(view, rows, self.dimensions_[view]) for view, rows in views.items()
        }
        n_items, codes = _item_count(matrices), np.empty((0, self.n_bits), dtype=bool)
        for block in row_blocks(n_items, ENCODING_BLOCK):
            rows = {
                view: self._accepted(view, matrix if n_items <= ENCODING_BLOCK else matrix[block])
                for view, matrix in matrices.items()
            }
            with type(self)._own_imports():
                projected = project(rows)
            coded = self._as_codes(projected, _item_count(rows), what)
            if block.start == 0:
                codes = np.empty((n_items, coded.shape[1]), coded.dtype)
            codes[block] = coded
        return codes

    def _check_parameters(self) -> None:
        """Raise ParameterError for values that are valid alone but not together."""

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        """Learn from read-only features and 0/1 labels. Raise Unsupported if the cell cannot be filled."""
        raise NotImplementedError

    def _project(self, view: str, features: Matrix) -> Floats:
        return self.functions_[view](features)

    def _project_as(self, role: Role | None, view: str, features: Matrix) -> Floats:
        if role and role in self.role_functions_:
            return self.role_functions_[role][view](features)
        return self._project(view, features)

    def _project_fused(self, views: Views) -> Floats:
        """Project database items from the views that they have, which may be only one.

        A method with a rule of its own overrides this, and names the rule in `fusion_rule`.
        """
        outputs = [self._project_as("database", view, rows) for view, rows in views.items()]
        mean: Floats = np.mean(outputs, axis=0)
        return mean

    def _record(self, objective: float, total: int | None = None, unit: str = "round") -> None:
        """Keep the objective after a round or an epoch, and show it as progress towards `total`."""
        self.objective_.extend([float(objective)])
        report_step(unit, len(self.objective_), total, objective)

    @contextmanager
    def _training(self) -> Iterator[None]:
        self.objective_ = _Objectives(self.objective_)
        try:
            with type(self)._own_imports(), showing_steps(self.name()):
                yield
        finally:
            self.objective_ = list(self.objective_)

    def _start(self) -> None:
        self.set_params()  # checks any that were assigned directly
        self.fitted_with_ = self.plain_params()
        self.objective_, self.loss_terms_, self.notes_ = [], {}, []
        vars(self).pop("raw_views_", None)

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
        training = {name: checked_features(name, views[name]) for name in names}
        _item_count(training)
        return training

    def _training_rows(self, masks: dict[str, Bits], rng: Generator) -> Indices:
        stacked = np.array(list(masks.values()))
        rows = np.flatnonzero(stacked.any(axis=0) if self.accepts_missing else stacked.all(axis=0))
        n_items = stacked.shape[1]
        if len(rows) < 2:
            raise Unsupported("needs at least 2 training items")
        if len(rows) < n_items:
            needed = "a view" if self.accepts_missing else "every view that it uses"
            self.notes_.append(f"trained only on the items that have {needed}")
        if self.sample_size is not None and len(rows) > self.sample_size:
            self.notes_.append(f"trained on a sample of {self.sample_size:,} of the {len(rows):,} items")
            return rows[np.sort(rng.choice(len(rows), self.sample_size, replace=False))]
        return rows

    def _training_labels(self, labels: Any, n_items: int, rows: Indices) -> Floats:
        if not self.supervised:
            return self._accepted_labels(np.empty((len(rows), 0)))
        multi_hot, names = _labels_of(labels, n_items)
        multi_hot = multi_hot[rows]
        if not multi_hot.sum():
            raise Unsupported("is supervised, but no training item has a label")
        return self._accepted_labels(self._known_classes(multi_hot, names))

    def _known_classes(self, multi_hot: Matrix, names: list[str]) -> Matrix:
        """Leave out each class with no training item, so that a method does not learn even that it exists."""
        return multi_hot[:, np.flatnonzero(multi_hot.sum(axis=0))]

    def _accepted_labels(self, multi_hot: Matrix) -> Floats:
        if self.sparse_labels:
            return sparse.csr_array(multi_hot, dtype=bool)
        return np.ascontiguousarray(dense(multi_hot), dtype=np.float64)

    def _hashed_dimensions(self, training: Views) -> dict[str, int]:
        return {name: training[name].shape[1] for name in (training if self.cross_modal else [self.view_])}

    def _accepted(self, view: str, matrix: Matrix) -> Matrix:
        """In the form that the method declares. Read-only, since the next trial is handed the same memory."""
        if view in self.raw_views_:
            return matrix
        form = matrix if self.accepts_sparse else dense(matrix)
        dtype = np.float32 if self.single_precision else np.float64
        if isinstance(form, np.ndarray):
            form = np.ascontiguousarray(form, dtype).view()
        else:
            form = type(form)((np.asarray(form.data, dtype).view(), form.indices, form.indptr), form.shape)
        if matrix.dtype.kind == "f" and not np.isfinite(stored_values(form)).all():
            raise InputError(f"view {view!r} holds NaN or infinite values.")
        stored_values(form).flags.writeable = False
        return form

    def _check_hashes(self, view: str) -> None:
        self.check_fitted()
        if view not in self.dimensions_:
            hashed = ", ".join(map(repr, self.dimensions_))
            raise Unsupported(f"this {self.name()} model hashes {hashed}, not {view!r}.")

    def _as_codes(self, values: Floats, n_items: int, what: str) -> NDArray[Any]:
        values = np.asarray(values)
        binary = self.ranked_by == "hamming"
        expected = (n_items, self.n_bits if binary and self.has_length else values.shape[-1])
        if values.shape != expected:
            raise ValueError(f"{self.name()} gave {what} of shape {values.shape}, not {expected}")
        if np.iscomplexobj(values) or not np.isfinite(values).all():
            raise FloatingPointError(f"{self.name()} gave {what} that are not real and finite")
        return values > 0 if binary else values.astype(np.float32, copy=False)


class OnlineHasher(Hasher):
    """A method that learns from a stream, and sees each chunk of it once.

    Write `_partial_fit` in place of `_fit`. `n_seen_` counts the items of earlier chunks, so it is 0 when
    the state must be set up. `codes_`, if it learns codes, covers all the items so far.
    """

    chunk: Count | None = None  # `fit` feeds the items in chunks of this size; by default, all at once

    n_seen_: int
    classes_: list[str]

    def partial_fit(
        self, views: Mapping[str, Any], labels: Any = None, classes: Sequence[Any] | None = None
    ) -> Self:
        """Learn from one more chunk.

        Label matrices have the same columns in every chunk. If labels are numbers or names, and the first
        chunk lacks some class, give all the `classes` with it.
        """
        if first := not hasattr(self, "dimensions_"):
            self._start()
            self.n_seen_ = 0
        training = self._training_views(views)
        if not first and self._hashed_dimensions(training) != self.dimensions_:
            raise InputError(f"every chunk needs the views and dimensions of the first: {self.dimensions_}.")
        n_items = training[self.view_].shape[0]
        targets = self._chunk_labels(labels, n_items, classes) if self.supervised else np.empty((n_items, 0))
        self.present_ = _masks({}, training)
        accepted = {name: self._accepted(name, rows) for name, rows in training.items()}
        with self._training():
            self._learn_chunk(accepted, self._accepted_labels(targets))
        self.trained_rows_ = np.arange(self.n_seen_)
        self.dimensions_ = self._hashed_dimensions(training)
        return self

    def _partial_fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        """Learn from one chunk. `labels` has a column for every class of the stream."""
        raise NotImplementedError

    def _fit(self, views: Views, labels: Floats, rng: Generator) -> None:
        self.n_seen_, n_items = 0, labels.shape[0]
        present = self.present_ if self.accepts_missing else {}
        for block in row_blocks(n_items, self.chunk or n_items):
            self.present_ = {name: mask[block] for name, mask in present.items()}
            self._learn_chunk({name: matrix[block] for name, matrix in views.items()}, labels[block])

    def _known_classes(self, multi_hot: Matrix, names: list[str]) -> Matrix:
        """Keep every class, under its name: `partial_fit` may bring its items later."""
        self.classes_ = names
        return multi_hot

    def _learn_chunk(self, views: Views, labels: Floats) -> None:
        # A generator for each chunk, so that a saved model goes on as if it had never been saved.
        self._partial_fit(views, labels, np.random.default_rng([self.seed, self.n_seen_]))
        self.n_seen_ += labels.shape[0]

    def _chunk_labels(self, labels: Any, n_items: int, classes: Sequence[Any] | None) -> Floats:
        multi_hot, names = _labels_of(labels, n_items)
        if not self.n_seen_:
            self.classes_ = names if classes is None else as_labels(list(classes), "classes")[1]
        columns = {name: column for column, name in enumerate(self.classes_)}
        if unknown := [name for name in names if name not in columns]:
            raise InputError(f"class {unknown[0]} is new. Give all the `classes` with the first chunk.")
        targets = np.zeros((n_items, len(columns)))
        targets[:, [columns[name] for name in names]] = dense(multi_hot)
        return targets


def checked_features(view: str, features: Any, n_dims: int | None = None) -> Matrix:
    """`features` as an array or a CSR array of real numbers, with `n_dims` columns if that is given."""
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


def _item_count(views: Views) -> int:
    """Return the number of rows, or raise InputError unless all the views have the same."""
    counts = {name: matrix.shape[0] for name, matrix in views.items()}
    if len(set(counts.values())) != 1:
        raise InputError(f"every view needs one row for each item, but their row counts are {counts}.")
    return int(max(counts.values()))


def _labels_of(labels: Any, n_items: int) -> tuple[Matrix, list[str]]:
    multi_hot, names = (np.empty((n_items, 0), bool), []) if labels is None else as_labels(labels)
    if multi_hot.shape[0] != n_items:
        raise InputError(f"there are {n_items} training items, but labels for {multi_hot.shape[0]}.")
    return multi_hot, names


def _masks(present: Mapping[str, Any], training: Views) -> dict[str, Bits]:
    masks = {}
    for view, matrix in training.items():
        masks[view] = np.asarray(present.get(view, np.ones(matrix.shape[0])), dtype=bool)
        if masks[view].shape != matrix.shape[:1]:
            raise InputError(f"present[{view!r}] needs one truth value for each of {matrix.shape[0]} items.")
    return masks


def _blanked(matrix: Matrix, present: Bits) -> Matrix:
    """A method must not see what an absent view held."""
    if isinstance(matrix, np.ndarray):
        return np.where(present[:, None], matrix, 0)
    blanked = matrix.copy()
    blanked.data[np.repeat(~present, np.diff(matrix.indptr))] = 0
    blanked.eliminate_zeros()
    return blanked

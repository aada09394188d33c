"""The training items, and the batches that a step reads from them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy import sparse

from hashbench.core.arrays import Floats
from hashbench.core.transforms import Transform
from hashbench.methods.neural.networks import NetworkInput
from hashbench.methods.neural.pytorch import Device, Module, Tensor, torch
from hashbench.methods.neural.raw_inputs import Centring, RawInputs

LABELS_HELD_WHOLE = 2**25  # items x classes. Past this, only a batch's labels are made dense


@dataclass(frozen=True)
class Training:
    """The training items. Lists follow the order of the views."""

    features: list[Floats]  # as they came, in NumPy
    sparse_labels: sparse.csr_array  # boolean, items by classes
    device: Device
    rng: Generator
    # For each view that is fine-tuned, by its position. Its `features` are those of the pretrained backbone.
    backbones: dict[int, Module] = field(default_factory=dict)
    raw: dict[int, RawInputs] = field(default_factory=dict)
    centrings: dict[int, Centring] = field(default_factory=dict)

    @property
    def n_items(self) -> int:
        """The number of training items."""
        return int(self.sparse_labels.shape[0])

    @property
    def n_classes(self) -> int:
        """The number of classes that have a training item. It is 0 for an unsupervised method."""
        return int(self.sparse_labels.shape[1])

    @cached_property
    def scalings(self) -> list[NetworkInput]:
        """Each view's map from its features to its head's inputs."""
        return [NetworkInput.fitted(rows) for rows in self.features]

    @cached_property
    def inputs(self) -> list[Tensor]:
        """Each view centred and scaled, as its head is given it."""
        pairs = zip(self.scalings, self.features, strict=True)
        return [torch.from_numpy(scaling(rows)).to(self.device) for scaling, rows in pairs]

    @cached_property
    def labels(self) -> Tensor:
        """Every item's 0/1 labels, as a dense matrix of items by classes."""
        return self.tensor(self.sparse_labels.toarray())

    def tensor(self, array: object) -> Tensor:
        """A single-precision copy of `array`, on the device."""
        return torch.tensor(array, dtype=torch.float32, device=self.device)

    def inputs_of(self, position: int, rows: Tensor) -> Tensor:
        """What the head of one view is given for these items. Any backbone that is fine-tuned runs for it."""
        if position not in self.backbones:
            return self.inputs[position].index_select(0, rows)
        # Augmentation draws from a child of the generator, so the batches are those of a frozen fit.
        features = self.raw[position].through(self.backbones[position], rows, self.rng.spawn(1)[0])
        return self.centrings[position](features)

    def to_head(self, position: int) -> Transform:
        """A copy of the map from one view's items to its head's inputs, as it now stands."""
        if position not in self.backbones:
            return self.scalings[position]
        backbone = self.raw[position].snapshot(self.backbones[position])
        return backbone.then(self.centrings[position].for_encoding())

    def features_of(self, rows: Tensor) -> list[Tensor]:
        """Each view's features of these items, as they came."""
        return [view.index_select(0, rows) for view in self._features]

    def labels_of(self, rows: Tensor) -> Tensor:
        """The 0/1 labels of these items."""
        if self.n_items * self.n_classes <= LABELS_HELD_WHOLE:
            return self.labels.index_select(0, rows)
        return self.tensor(self.sparse_labels[rows.numpy(force=True)].toarray())

    def similar_to(self, labels: Tensor) -> Tensor:
        """A 0/1 matrix that says, for each training item and each row of `labels`, if they share a label."""
        return torch.sparse.mm(self._sparse_labels, labels.T.contiguous()).clamp_max_(1)

    @cached_property
    def _features(self) -> list[Tensor]:
        return [self.tensor(rows) for rows in self.features]

    @cached_property
    def _sparse_labels(self) -> Tensor:
        places = np.array(self.sparse_labels.nonzero())
        ones, shape = np.ones(places.shape[1], np.float32), self.sparse_labels.shape
        return torch.sparse_coo_tensor(
            places, ones, shape, device=self.device, check_invariants=True
        ).coalesce()


@dataclass(slots=True)
class Batch:
    """The items of one step."""

    training: Training
    rows: Tensor  # their positions among the training items
    epoch: int  # from 0
    step: int  # within the epoch

    @property
    def labels(self) -> Tensor:
        """The items' 0/1 labels, with a column for each class."""
        return self.training.labels_of(self.rows)

    @property
    def features(self) -> list[Tensor]:
        """Each view's features as they came, neither centred nor scaled."""
        return self.training.features_of(self.rows)

"""Fine-tuning: its parameters, its recipe, and the backbones that it sets beneath the heads.

A method's own optimiser and rates suit a head that trains for many epochs, so fine-tuning has one recipe for
all methods. It replaces hashbench's defaults, and nothing that the user wrote in a config or a class.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import cos, pi
from typing import Any, ClassVar, Self

import numpy as np

from hashbench.core.errors import Unsupported
from hashbench.core.raw_views import RawView
from hashbench.methods.base import Hasher, Views
from hashbench.methods.neural.batches import Training
from hashbench.methods.neural.checkpoints import Checkpoint
from hashbench.methods.neural.optimisers import Adam
from hashbench.methods.neural.pytorch import Device, Module, Optimiser, Tensor, torch
from hashbench.methods.neural.raw_inputs import Augmentation, Centring, RawInputs
from hashbench.methods.parameters import NonNegative, ParameterError

# The parameters that do nothing without `fine_tune`.
FINE_TUNING_ONLY = ("backbone_rate", "freeze_batch_norm", "random_flips", "random_crops", "mixed_precision")

ADAMW = Adam(decoupled_decay=True)
DEFAULTS = {"epochs": 10, "batch_size": 64, "rate": 1e-3, "weight_decay": 0.01}
RATE_WITH_BATCH_NORM, RATE_WITHOUT = 3e-4, 3e-5  # for a backbone. A transformer forgets at a ResNet's rate
WARM_UP = 0.1  # of the steps

_LIBRARY_BYTES = 10**9  # that PyTorch and transformers take
_BYTES_PER_WEIGHT = 16  # itself, its gradient and Adam's two means


class FineTunable(Hasher):
    """The part of a neural method that deals with backbones."""

    steady_scale: ClassVar[bool] = True  # scales each batch of features, as a loss with stored outputs needs

    fine_tune: bool = False
    backbone_rate: NonNegative | None = None  # by default the usual one for its kind; 0 holds it fixed
    freeze_batch_norm: bool = False
    random_flips: bool = True
    random_crops: bool = True
    mixed_precision: bool | None = None  # by default, on a GPU that has bfloat16

    # During `fit_end_to_end`:
    _raw_items: Mapping[str, RawView] = {}
    _checkpoint_file: Checkpoint | None = None

    @classmethod
    def defaults_given(cls, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Return the defaults of fine-tuning, if these parameters move a backbone."""
        given = {name: parameters.get(name, getattr(cls, name)) for name in ("fine_tune", "backbone_rate")}
        if not given["fine_tune"] or given["backbone_rate"] == 0:
            return {}
        return {name: value for name, value in DEFAULTS.items() if not _is_users(cls, name)}

    @classmethod
    def search_space_given(cls, parameters: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Return the backbone's rates in place of those that were meant for the method's own optimiser."""
        replaced = cls.defaults_given(parameters)
        if not replaced or _is_users(cls, "search_space"):
            return cls.search_space
        kept = {name: values for name, values in cls.search_space.items() if name not in replaced}
        return kept | {"backbone_rate": [RATE_WITHOUT, 1e-4, RATE_WITH_BATCH_NORM]}

    def moves_backbones(self) -> bool:
        """Return whether its backbones learn, and are neither frozen features nor held fixed."""
        return self.fine_tune and self.backbone_rate != 0

    def follows_recipe(self, *members: str) -> bool:
        """Return whether fine-tuning's recipe stands in for these members of the class."""
        return self.moves_backbones() and not any(_is_users(type(self), name) for name in members)

    def _check_parameters(self) -> None:
        for name in () if self.fine_tune else FINE_TUNING_ONLY:
            if getattr(self, name) != getattr(type(self), name) and not _is_users(type(self), name):
                raise ParameterError(name, f"{name} acts only in fine-tuning. Add `fine_tune: true`.")

    def fit_end_to_end(
        self,
        views: Mapping[str, Any],
        labels: Any,
        present: Mapping[str, Any],
        raw: Mapping[str, RawView],
        checkpoint: Checkpoint | None = None,
    ) -> Self:
        """Fit, and train the backbones of `raw`. For those, `views` has the pretrained features."""
        self._raw_items, self._checkpoint_file = raw, checkpoint
        try:
            self.fit(views, labels, present)
        finally:
            del self._raw_items, self._checkpoint_file
        return self

    def _raw_training_rows(self, views: Views) -> dict[str, RawView]:
        if not self.fine_tune:
            return {}
        if not (
            raw := {view: rows[self.trained_rows_] for view, rows in self._raw_items.items() if view in views}
        ):
            raise Unsupported("has no raw view with a backbone to fine-tune")
        if self.accepts_missing and not all(self.present_[view].all() for view in raw):
            raise Unsupported("cannot fine-tune a view that some of its training items lack")
        return raw

    def _with_backbones(
        self, training: Training, raw: dict[int, RawView], loaded: dict[int, Module]
    ) -> Training:
        mixed_precision = self.mixed_precision
        if mixed_precision is None:
            mixed_precision = self.moves_backbones() and _suits_mixed_precision(training.device)
        if mixed_precision and raw:
            self.notes_.append("its backbone was trained in mixed precision (bfloat16)")
        for backbone in loaded.values():
            backbone.to(training.device)
            for layer in _batch_norms(backbone) if self.freeze_batch_norm else []:
                _fix(layer)
            if self.backbone_rate == 0:
                _fix(backbone)
        augmentation = Augmentation(self.random_flips, self.random_crops)
        inputs = {at: RawInputs(rows, augmentation, mixed_precision) for at, rows in raw.items()}
        by_batch = self.moves_backbones() and not self.freeze_batch_norm
        centring = partial(Centring, own_means=by_batch, own_scale=by_batch and self.steady_scale)
        centrings = {at: centring(training.scalings[at], training.device) for at in raw}
        return replace(training, backbones=loaded, raw=inputs, centrings=centrings)

    def rate_for(self, backbone: Module) -> float:
        """Return the highest learning rate of this pretrained model."""
        if self.backbone_rate is not None:
            return self.backbone_rate
        return RATE_WITH_BATCH_NORM if _batch_norms(backbone) else RATE_WITHOUT

    def _backbone_optimiser(self, backbones: list[Module], weight_decay: float) -> Optimiser:
        groups: list[Any] = [
            {"params": list(each.parameters()), "lr": self.rate_for(each)} for each in backbones
        ]
        return ADAMW(groups, groups[0]["lr"], weight_decay)


def one_cycle(done: float) -> float:
    """Return the share of the full rate after a share of all steps: a straight rise, then a cosine's fall."""
    if done < WARM_UP:
        return done / WARM_UP
    return (1 + cos(pi * (done - WARM_UP) / (1 - WARM_UP))) / 2


def step_bytes(backbone: Module, raw: RawView, batch_size: int) -> int:
    """Estimate the memory of a process that trains this backbone, from what two items leave for autograd."""
    kept: dict[int, int] = {}
    weights = {tensor.data_ptr() for tensor in backbone.parameters()}

    def note(tensor: Tensor) -> Tensor:
        if tensor.data_ptr() not in weights:
            kept[tensor.data_ptr()] = tensor.nbytes
        return tensor

    with torch.random.fork_rng([]), torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        backbone(torch.from_numpy(np.asarray(raw[:2])))
    n_weights = sum(tensor.numel() for tensor in backbone.parameters())
    return _LIBRARY_BYTES + _BYTES_PER_WEIGHT * n_weights + sum(kept.values()) * batch_size // 2


def _batch_norms(backbone: Module) -> list[Module]:
    """Return the layers of batch normalisation."""
    kinds = torch.nn.BatchNorm1d, torch.nn.BatchNorm2d
    return [layer for layer in backbone.modules() if isinstance(layer, kinds)]


def _fix(network: Module) -> None:
    """Hold a network's weights and running statistics as they are, and turn its dropout off."""
    network.requires_grad_(False).eval()


def _suits_mixed_precision(device: Device) -> bool:
    """Return whether it is a GPU with bfloat16, whose range makes scaling the loss needless."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def _is_users(method: type, member: str) -> bool:
    """Whether a user's own class, and none of hashbench's, gives this member of `method`."""
    owner = next(each for each in method.__mro__ if member in vars(each))
    return not owner.__module__.startswith("hashbench.")

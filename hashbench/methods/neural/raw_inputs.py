"""From raw rows to a head's inputs: read by the batch, augmented, passed through a backbone, and centred."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hashbench.core.memory import memory_left
from hashbench.core.raw_views import RawView
from hashbench.core.transforms import Transform
from hashbench.methods.neural.networks import NetworkInput, as_array, evaluating
from hashbench.methods.neural.pytorch import Device, Module, Tensor, torch

CROP_SHIFT = 1 / 8  # of a photo's side, at most, each way
_HELD_SHARE = 1 / 8  # of the memory that is left: larger training sets are read from their file by the batch
_SAMPLE_ITEMS = 4  # on which a backbone and its copy must agree
_MOMENTUM, _LEAST_SQUARE = 0.1, 1e-5  # as in batch normalisation


@dataclass(frozen=True)
class Augmentation:
    """Random flips from left to right, and random crops of the photo padded with its own mirror image."""

    flips: bool
    crops: bool

    def __call__(self, rows: Tensor, side: int, rng: Generator) -> Tensor:
        """Return other rows of photos of the same size."""
        if not (self.flips or self.crops):
            return rows
        reach = round(CROP_SHIFT * side) if self.crops else 0
        padded = np.pad(np.arange(side), reach, mode="reflect")
        corners = rng.integers(2 * reach + 1, size=(2, len(rows), 1))
        down, across = padded[corners + np.arange(side)]
        if self.flips:
            flipped = rng.random(len(rows)) < 0.5
            across[flipped] = across[flipped, ::-1]
        down, across = (torch.from_numpy(places).to(rows.device) for places in (down, across))
        items = torch.arange(len(rows), device=rows.device)
        photos = rows.view(len(rows), side, side, 3)
        return photos[items[:, None, None], down[:, :, None], across[:, None, :]].flatten(1)


class RawInputs:
    """The training items of one raw view, as its backbone is given them."""

    def __init__(self, raw: RawView, augmentation: Augmentation, mixed_precision: bool) -> None:
        self._copy, self._augmentation, self._mixed_precision = raw.snapshot, augmentation, mixed_precision
        fits = raw.shape[0] * raw.shape[1] < _HELD_SHARE * memory_left()
        self._rows = np.asarray(raw) if fits else raw

    def through(self, backbone: Module, items: Tensor, rng: Generator) -> Tensor:
        """Return the backbone's features of these items, augmented. They are in single precision."""
        rows = torch.from_numpy(np.asarray(self._rows[items.numpy(force=True)])).to(items.device)
        if backbone.photo_side:
            rows = self._augmentation(rows, backbone.photo_side, rng)
        with torch.autocast(items.device.type, torch.bfloat16, enabled=self._mixed_precision):
            return backbone(rows).float()

    def snapshot(self, backbone: Module) -> Transform:
        """Return a copy of the backbone as it now stands, in evaluation mode."""
        copy, rows = self._copy(backbone), np.asarray(self._rows[:_SAMPLE_ITEMS])
        # The copy is built from the model's settings, which know nothing of a layer or a hook that was added.
        with evaluating(backbone), torch.random.fork_rng([]):
            expected = as_array(backbone(torch.tensor(rows, device=next(backbone.parameters()).device)))
            found = copy(rows)
        if found.shape != expected.shape or np.abs(found - expected).max() > 1e-3 * np.abs(expected).max():
            raise ValueError(
                "the backbone gives other features once it is saved. A method may freeze a backbone's layers "
                "and read their outputs, but not change what they compute. Put new layers in `_head`"
            )
        return copy


class Centring:
    """From a backbone's features to its head's inputs. It starts from the frozen features' means and scale.

    Those drift as the backbone learns. So each batch may use its own, and encoding uses their running means.
    """

    def __init__(self, frozen: NetworkInput, device: Device, *, own_means: bool, own_scale: bool) -> None:
        self._means = torch.tensor(frozen.means, device=device)
        self._scale = torch.tensor(frozen.scale, device=device)
        self._own_means, self._own_scale = own_means, own_scale
        self._least_square = _LEAST_SQUARE * frozen.scale**2

    def __call__(self, features: Tensor) -> Tensor:
        """Return a training batch, centred and scaled."""
        means, scale = self._means, self._scale
        if self._own_means:
            means = features.mean(dim=0)
            self._means.lerp_(means.detach(), _MOMENTUM)
        if self._own_scale:
            scale = ((features - means).square().mean() + self._least_square).sqrt()
            self._scale.lerp_(scale.detach(), _MOMENTUM)
        return (features - means) / scale

    def for_encoding(self) -> NetworkInput:
        """Return the map as it now stands, which treats each item alone."""
        return NetworkInput(as_array(self._means), self._scale.item())

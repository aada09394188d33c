"""What a backbone is given in training: raw rows, read by the batch and augmented."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hashbench.core.memory import memory_left
from hashbench.core.raw_views import RawView
from hashbench.methods.neural.pytorch import Module, Tensor, torch

CROP_SHIFT = 1 / 8  # of a photo's side, at most, each way
_HELD_SHARE = 1 / 8  # of the memory that is left: larger training sets are read from their file by the batch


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
        self.snapshot, self._augmentation, self._mixed_precision = raw.snapshot, augmentation, mixed_precision
        fits = raw.shape[0] * raw.shape[1] < _HELD_SHARE * memory_left()
        self._rows = np.asarray(raw) if fits else raw

    def through(self, backbone: Module, items: Tensor, rng: Generator) -> Tensor:
        """Return the backbone's features of these items, augmented. They are in single precision."""
        rows = torch.from_numpy(np.asarray(self._rows[items.numpy(force=True)])).to(items.device)
        if backbone.photo_side:
            rows = self._augmentation(rows, backbone.photo_side, rng)
        with torch.autocast(items.device.type, torch.bfloat16, enabled=self._mixed_precision):
            return backbone(rows).float()

"""GIST (Oliva and Torralba, IJCV 2001): how strongly 32 Gabor filters respond in each of 16 parts of a photo.

It follows the usual recipe, and has not been compared with the authors' code.
"""

from dataclasses import dataclass
from functools import cache
from math import log, pi

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft

from hashbench.core.arrays import Indices, Singles
from hashbench.core.errors import InputError
from hashbench.core.limits import MAX_GIST_SIDE
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.photos import LONGEST_SIDE, open_photo
from hashbench.datasets.formats.sources import SourceFile

USUAL_SIDE = 128
SCALES, ORIENTATIONS = 4, 8
GRID = 4  # parts along each side of the photo
FINEST_FREQUENCY, SCALE_STEP = 0.3, 1.85  # in cycles a pixel, and its ratio to the next scale's
CONTRAST_CYCLES = 4  # across the photo. The prefilter's low-pass halves a wave of this frequency
CONTRAST_MARGIN = 5  # pixels
LEAST_CONTRAST = 0.2  # is added to the local contrast, so that noise in flat parts is not blown up


@dataclass(frozen=True)
class Gist(Extractor):
    """The GIST of the grey photo, which is first scaled to a square of `image_size`."""

    kind = "gist"
    image_size: int = USUAL_SIDE

    def __post_init__(self) -> None:
        if self.image_size > MAX_GIST_SIDE:
            raise InputError(
                f"--image-size {self.image_size} is past GIST's limit of {MAX_GIST_SIDE:,} pixels, since its "
                "filters would fill the memory. Papers use 32 to 256."
            )

    def describe(self) -> str:
        """Its length, and the size of the photos."""
        return f"512-d GIST at {self.image_size} px"

    def prepare(self, source: SourceFile) -> Singles:
        """Return the photo's descriptor."""
        grey = open_photo(source, max(LONGEST_SIDE, 2 * self.image_size)).convert("F")
        return gist(np.asarray(grey.resize((self.image_size, self.image_size), Image.Resampling.BILINEAR)))


def gist(grey: Singles) -> Singles:
    """Return a square photo's mean responses: by scale from the finest, orientation, row and column."""
    side = len(grey)
    spectrum = fft.fft2(_mirrored(_with_even_contrast(grey), side // 8))
    filters, pooling = _gabor_filters(len(spectrum)), _pooling(side, side // 8)
    # One scale at a time, so that its responses stay in the processor's cache.
    by_scale = [
        pooling @ np.abs(fft.ifft2(scale * spectrum, overwrite_x=True)) @ pooling.T for scale in filters
    ]
    return np.ravel(by_scale)


def _with_even_contrast(grey: Singles) -> Singles:
    """Remove slow changes of brightness, and divide by the local contrast."""
    stretched = (grey - grey.min()) * np.float32(255 / (np.ptp(grey) or 1))
    logs = _mirrored(np.log1p(stretched), CONTRAST_MARGIN)
    detail = logs - _blurred(logs)
    even = detail / (LEAST_CONTRAST + np.sqrt(np.abs(_blurred(detail * detail))))
    return even[CONTRAST_MARGIN:-CONTRAST_MARGIN, CONTRAST_MARGIN:-CONTRAST_MARGIN]


def _blurred(square: Singles) -> Singles:
    return fft.irfft2(fft.rfft2(square) * _low_pass(len(square)), square.shape)


def _mirrored(square: Singles, margin: int) -> Singles:
    order = _mirror_order(len(square), margin)
    return square[order][:, order]


@cache
def _mirror_order(side: int, margin: int) -> Indices:
    return np.pad(np.arange(side), margin, mode="symmetric")


@cache
def _low_pass(side: int) -> Singles:
    down, across = side * fft.fftfreq(side)[:, None], side * fft.rfftfreq(side)
    return np.exp(-log(2) * (down**2 + across**2) / CONTRAST_CYCLES**2).astype(np.float32)


@cache
def _gabor_filters(side: int) -> NDArray[np.complex64]:
    """Return the transfer functions by scale and orientation. Complex numbers multiply a spectrum sooner."""
    down, across = fft.fftfreq(side)[:, None], fft.fftfreq(side)
    centres = FINEST_FREQUENCY / SCALE_STEP ** np.arange(SCALES)
    radial = np.hypot(down, across) / centres[:, None, None, None] - 1
    turned = np.arctan2(down, across) + pi * np.arange(ORIENTATIONS)[:, None, None] / ORIENTATIONS
    angular = (turned + pi) % (2 * pi) - pi
    exponents = 3.5 * radial**2 + 2 * pi * angular**2
    # Past 30 a filter passes nothing, and its products would be subnormal numbers, which are slow.
    return np.where(exponents < 30, np.exp(-exponents), 0).astype(np.complex64)


@cache
def _pooling(side: int, margin: int) -> Singles:
    """Return a row for each part of the grid, which averages that part's pixels and skips the margin."""
    is_in_part = np.arange(side) * GRID // side == np.arange(GRID)[:, None]
    weights = is_in_part / is_in_part.sum(axis=1, keepdims=True)
    return np.pad(weights, ((0, 0), (margin, margin))).astype(np.float32)

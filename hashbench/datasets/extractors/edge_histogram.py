"""MPEG-7's edge histogram, with its global and semi-global bins: 150 values.

It follows the standard's description, and has not been compared with the reference software.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from PIL import Image

from hashbench.core.arrays import Floats
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.photos import LONGEST_SIDE, open_photo
from hashbench.datasets.formats.sources import SourceFile

REGIONS = 4  # along each side of the photo
BLOCKS = 1100  # in a photo, roughly
THRESHOLD = 11  # a block whose strongest response is weaker, on a scale of 0 to 255, has no edge
FILTERS = np.array(  # of a block's four cells, in reading order
    [
        [1, -1, 1, -1],  # vertical
        [1, 1, -1, -1],  # horizontal
        [sqrt(2), 0, 0, -sqrt(2)],  # 45 degrees
        [0, sqrt(2), -sqrt(2), 0],  # 135 degrees
        [2, -2, -2, 2],  # no direction
    ]
)


@dataclass(frozen=True)
class EdgeHistogram(Extractor):
    """The share of blocks that have each of five kinds of edge, in 30 parts of the photo."""

    kind = "edge-histogram"
    image_size: int = LONGEST_SIDE

    def describe(self) -> str:
        """Its length."""
        return "150-d edge histograms"

    def prepare(self, source: SourceFile) -> Floats:
        """The 16 regions in reading order, then the whole, 4 columns, 4 rows, 4 quadrants and the centre."""
        regions = _region_histograms(open_photo(source, self.image_size).convert("F"))
        parts = [
            regions,
            regions.mean(axis=(0, 1)),
            regions.mean(axis=0),
            regions.mean(axis=1),
            regions.reshape(2, 2, 2, 2, -1).mean(axis=(1, 3)),
            regions[1:3, 1:3].mean(axis=(0, 1)),
        ]
        return np.concatenate([part.ravel() for part in parts])


def _region_histograms(grey: Image.Image) -> Floats:
    """Of shape (row, column, kind of edge). Blocks are as near to square as a whole number of them allows."""
    block_side = max(2.0, sqrt(grey.width * grey.height / BLOCKS))
    across, down = (max(1, round(side / REGIONS / block_side)) for side in grey.size)
    cells = np.asarray(grey.resize((2 * REGIONS * across, 2 * REGIONS * down), Image.Resampling.BOX))
    blocks = cells.reshape(REGIONS, down, 2, REGIONS, across, 2).transpose(0, 3, 1, 4, 2, 5)
    responses = np.abs(blocks.reshape(REGIONS, REGIONS, down * across, 4) @ FILTERS.T)
    is_strongest = responses.argmax(axis=-1, keepdims=True) == np.arange(len(FILTERS))
    return (is_strongest & (responses >= THRESHOLD)).mean(axis=2)

"""Photos that are held as an array of pixels, as in DCMH's MAT files. All else is read as in an import."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hashbench.core.errors import InputError
from hashbench.datasets.attachments import IMAGE
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.extractors.raw import Bytes, RawPhotos
from hashbench.datasets.importing.assemble import assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import compact
from hashbench.datasets.importing.variables import BINARY_SUFFIXES, read_contents, spell_shape
from hashbench.datasets.sizes import check_fits

# By the axis that has the colours: the order that gives item, row, column and colour.
_AXES = {1: (0, 2, 3, 1), 2: (3, 0, 1, 2), 3: (0, 1, 2, 3)}
_LAYOUTS = "N x 3 x H x W, N x H x W x 3 or H x W x 3 x N"
_USUAL_NAMES = "Name the photos `images`, any tags `tags` and the labels `labels`."


def holds_arrays(path: Path) -> bool:
    """Whether a source is a file of arrays, and not a listing, a folder or a zip."""
    return path.suffix.lower() in BINARY_SUFFIXES and path.is_file()


def read_pixel_arrays(paths: Sequence[Path], name: str, photos: RawPhotos) -> Dataset:
    """The dataset in files of arrays. Its photos become a raw view, and its other views stay features."""
    contents = read_contents(*paths)
    pixels = [variable for variable, value in contents.variables.items() if value.ndim == 4]
    if not pixels:
        raise InputError(
            f"{contents.place} has no array of photos ({_LAYOUTS}). "
            "For features, use `hashbench data import`."
        )
    for variable in pixels:
        array = np.asarray(contents.variables[variable])
        contents.variables[variable] = _rows(array, photos, f"{contents.place}: {variable}")
    try:
        imported = assemble(contents, Choices())
    except InputError as error:
        raise InputError(
            f"{error}\n`data extract` has no options that choose variables. {_USUAL_NAMES}"
        ) from None
    if set(imported.origins.get(f"view {IMAGE}", "").split(", ")) != set(pixels):
        raise InputError(f"{contents.place}: {', '.join(pixels)} must be the image view. {_USUAL_NAMES}")
    return replace(
        imported.dataset,
        name=name,
        views={
            view: rows if view == IMAGE else compact(rows) for view, rows in imported.dataset.views.items()
        },
        source=", ".join(path.resolve().name for path in paths),
        variant=f"{photos.describe()}, extracted by hashbench",
        attachments=photos.attachments(IMAGE),
    )


def _rows(array: NDArray[Any], photos: RawPhotos, place: str) -> Bytes:
    orders = [order for axis, order in _AXES.items() if array.shape[axis] == 3]
    if len(orders) != 1 or not array.size:
        raise InputError(f"{place} is {spell_shape(array)}. Photos must be just one of {_LAYOUTS}.")
    if array.dtype != np.uint8:
        raise InputError(f"{place} holds {array.dtype}. Save the pixels as uint8, from 0 to 255.")
    items = array.transpose(orders[0])
    check_fits(len(items) * 3 * photos.image_size**2)
    rows = np.empty((len(items), 3 * photos.image_size**2), np.uint8)
    for row, item in zip(rows, items, strict=True):
        row[:] = photos.prepare(Image.fromarray(item))
    return rows

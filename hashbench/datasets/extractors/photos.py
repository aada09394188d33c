"""Photos as people have them: grey, CMYK, transparent, 16-bit or turned by their EXIF tag."""

import numpy as np
from numpy.typing import NDArray

from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import SourceFile

try:
    import cv2
    from PIL import Image, ImageOps, UnidentifiedImageError
except ImportError as error:
    raise InputError(f'photos need the `extract` extra ({error}). Run: pip install ".[extract]"') from None

# Indexes store features made at this size, so changing it would need a new index format.
LONGEST_SIDE = 512


class UnreadablePhoto(InputError):
    pass


def open_photo(file: SourceFile) -> Image.Image:
    """Upright RGB, on white, and no larger than LONGEST_SIDE."""
    try:
        with Image.open(file.seekable()) as stored:
            stored.draft(None, (LONGEST_SIDE, LONGEST_SIDE))  # JPEG can skip most of a large photo
            photo = _on_white(ImageOps.exif_transpose(stored))
    except UnidentifiedImageError:
        raise UnreadablePhoto(f"{file}: this is not an image in a known format.") from None
    except Exception as error:  # decoders raise nearly every type on damaged bytes
        raise UnreadablePhoto(f"{file}: {getattr(error, 'strerror', None) or error}.") from None
    photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return photo


def _on_white(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I"):  # 16-bit grey, which `convert` would clip and not scale
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return photo.convert("RGB")


def sift_descriptors(file: SourceFile) -> NDArray[np.uint8]:
    """One row of 128 for each keypoint. OpenCV gives whole numbers up to 255, so bytes lose nothing."""
    _, descriptors = cv2.SIFT.create().detectAndCompute(np.asarray(open_photo(file).convert("L")), None)
    return np.empty((0, 128), dtype=np.uint8) if descriptors is None else descriptors.astype(np.uint8)

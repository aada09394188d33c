"""Photos as people have them: zipped, grey, CMYK, transparent, deep or turned by their EXIF tag."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import SourceFile, list_files

# Release 0.1.0's indexes hold features made at this size, and do not record it.
LONGEST_SIDE = 512
_SUFFIXES = "jpg jpeg jfif jp2 png bmp gif tif tiff webp avif heic pgm ppm pbm"
PHOTO_SUFFIXES = tuple(f".{suffix}" for suffix in _SUFFIXES.split())
# By the value of EXIF's orientation.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class UnreadablePhoto(InputError):
    """The message names the file and the cause."""


class PhotoFinder:
    """Photos by their paths from `root`. A zip anywhere along a path is entered like a folder."""

    def __init__(self, root: Path, stack: ExitStack) -> None:
        self._root, self._stack = root, stack
        self._folders: set[Path] = set()
        self._members: dict[Path, SourceFile] = {}

    def __call__(self, photo: str) -> SourceFile:
        """The file, whether or not it exists."""
        path = self._root / photo.replace("\\", "/")
        for folder in set(path.parents) - self._folders:
            self._folders.add(folder)
            if folder.suffix.lower() == ".zip" and folder.is_file():
                self._members |= {Path(str(file)): file for file in list_files([folder], self._stack)}
        return self._members.get(path) or SourceFile(path)


def is_photo_name(name: str) -> bool:
    """Whether a file's name ends as a photo's does."""
    return name.lower().endswith(PHOTO_SUFFIXES)


def open_photo(file: SourceFile, longest_side: int | None = LONGEST_SIDE) -> Image.Image:
    """Upright RGB, on white. Shrunk to `longest_side`, if that is given."""
    try:
        with Image.open(file.seekable()) as stored:
            if longest_side:
                stored.draft(None, (longest_side, longest_side))  # JPEG can skip most of a large photo
            photo = _on_white(_in_eight_bits(_upright(stored), stored.format))
    except UnidentifiedImageError:
        raise UnreadablePhoto(f"{file}: this is not an image in a known format.") from None
    except Exception as error:  # decoders raise nearly every type on damaged bytes
        raise UnreadablePhoto(f"{file}: {getattr(error, 'strerror', None) or error}.") from None
    if longest_side:
        photo.thumbnail((longest_side, longest_side))
    return photo


def _upright(photo: Image.Image) -> Image.Image:
    """Not `ImageOps.exif_transpose`, which writes all the metadata again and so fails on any odd field."""
    photo.load()
    try:
        turn = _TURNS.get(photo.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # a damaged block of metadata, beside sound pixels
        turn = None
    return photo if turn is None else photo.transpose(turn)


def _in_eight_bits(photo: Image.Image, file_format: str | None) -> Image.Image:
    """Deep grey is scaled, since `convert` would clip it.

    Floats and 32-bit integers do not say what is white. It is the least of 1, 255 and 65,535 that fits.
    """
    if not photo.mode.startswith(("I", "F")):
        return photo
    values = np.asarray(photo)
    low, high = values.min(), values.max()
    if not 0 <= low <= high < 2**16:
        raise ValueError(f"its {values.dtype} pixels run from {low:g} to {high:g}. Save it with 8 or 16 bits")
    if photo.mode.startswith("I;16") or file_format in ("PNG", "PPM") or high > 255:
        return Image.fromarray((values // 256).astype(np.uint8))
    return Image.fromarray(np.rint(values * (255 if photo.mode == "F" and high <= 1 else 1)).astype(np.uint8))


def _on_white(photo: Image.Image) -> Image.Image:
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return photo.convert("RGB")

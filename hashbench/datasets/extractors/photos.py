"""Photos as people have them: zipped, grey, CMYK, transparent, 16-bit or turned by their EXIF tag."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import SourceFile, list_files

# Release 0.1.0's indexes hold features made at this size, and do not record it.
LONGEST_SIDE = 512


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


def open_photo(file: SourceFile, longest_side: int | None = LONGEST_SIDE) -> Image.Image:
    """Upright RGB, on white. Shrunk to `longest_side`, if that is given."""
    try:
        with Image.open(file.seekable()) as stored:
            if longest_side:
                stored.draft(None, (longest_side, longest_side))  # JPEG can skip most of a large photo
            photo = _on_white(ImageOps.exif_transpose(stored))
    except UnidentifiedImageError:
        raise UnreadablePhoto(f"{file}: this is not an image in a known format.") from None
    except Exception as error:  # decoders raise nearly every type on damaged bytes
        raise UnreadablePhoto(f"{file}: {getattr(error, 'strerror', None) or error}.") from None
    if longest_side:
        photo.thumbnail((longest_side, longest_side))
    return photo


def _on_white(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I"):  # 16-bit grey, which `convert` would clip and not scale
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return photo.convert("RGB")

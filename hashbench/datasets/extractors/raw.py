"""Raw views: the photos or the texts themselves, each as a row of bytes, for a backbone to read later."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from hashbench.core.arrays import RowSource
from hashbench.datasets.attachments import RAW_PHOTOS, RAW_TEXTS
from hashbench.datasets.extractors.base import Extractor
from hashbench.datasets.extractors.photos import open_photo
from hashbench.datasets.formats.file_rows import FileRows
from hashbench.datasets.formats.sources import SourceFile

logger = logging.getLogger(__name__)

Bytes: TypeAlias = NDArray[np.uint8]

USUAL_SIDE = 224
LONGEST_TEXT_BYTES = 2**15  # every row is as long as the longest, so one book must not set the length


@dataclass(frozen=True)
class Raw(Extractor):
    """An extractor whose rows can be turned back into photos or texts."""

    @abstractmethod
    def restore(self, row: Bytes) -> Any:
        """The photo or the text that a row holds."""

    def combine(self, prepared: Sequence[Bytes]) -> Bytes:
        """The rows, which stay bytes."""
        return np.vstack(prepared)


@dataclass(frozen=True)
class RawPhotos(Raw):
    """A square from the centre of each photo: its pixels row by row, each as red, green and blue."""

    kind = RAW_PHOTOS

    image_size: int

    def describe(self) -> str:
        """The stored size."""
        return f"photos of {self.image_size} px"

    def prepare(self, source: SourceFile | Image.Image) -> Bytes:
        """The row of a file, or of an RGB photo that is decoded already."""
        photo = source if isinstance(source, Image.Image) else open_photo(source, longest_side=None)
        square = ImageOps.fit(photo, (self.image_size, self.image_size), Image.Resampling.BICUBIC)
        return np.asarray(square).ravel()

    def restore(self, row: Bytes) -> Image.Image:
        """The stored square."""
        return Image.fromarray(row.reshape(self.image_size, self.image_size, 3))


@dataclass(frozen=True)
class RawTexts(Raw):
    """Each text in UTF-8, filled with zeros to one length."""

    kind = RAW_TEXTS

    n_bytes: int

    @classmethod
    def holding(cls, texts: Sequence[str]) -> "RawTexts":
        """With room for the longest text. It warns of any that must be cut."""
        lengths = [len(text.encode(errors="replace")) for text in texts]
        if n_cut := sum(length > LONGEST_TEXT_BYTES for length in lengths):
            logger.warning("Cut %s texts to their first %s bytes.", f"{n_cut:,}", f"{LONGEST_TEXT_BYTES:,}")
        return cls(min(max(lengths), LONGEST_TEXT_BYTES))

    def describe(self) -> str:
        """What the view holds."""
        return "texts"

    def prepare(self, source: str) -> Bytes:
        """The row of a text."""
        return np.frombuffer(
            source.encode(errors="replace")[: self.n_bytes].ljust(self.n_bytes, b"\0"), np.uint8
        )

    def restore(self, row: Bytes) -> str:
        """The text, without a last character that was cut in two."""
        return row.tobytes().rstrip(b"\0").decode(errors="ignore")

    def view_of(self, texts: Sequence[str]) -> RowSource:
        """The rows of all the texts, which are made as they are read."""
        return FileRows(
            (len(texts), self.n_bytes),
            np.uint8,
            lambda start, stop: self.combine([self.prepare(text) for text in texts[start:stop]]),
        )

"""What an extraction keeps among a dataset's attachments, and an index keeps in turn."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

from numpy.typing import NDArray

Attachments: TypeAlias = Mapping[str, NDArray[Any]]

IMAGE, TEXT = "image", "text"
PHOTO_ROOT = "image/root"  # the folder or zip that item ids are relative to
RAW_PHOTOS, RAW_TEXTS = "raw-photos", "raw-texts"  # kinds of extractor


def extractor_settings(attachments: Attachments, view: str) -> dict[str, Any]:
    """The `kind` of a view's extractor and its plain fields. Empty if the view was not extracted."""
    stored = attachments.get(f"{view}/extractor")
    return {} if stored is None else json.loads(stored[0])


def is_raw(attachments: Attachments, view: str) -> bool:
    """Whether a view holds the bytes of photos or of texts, and not features."""
    return extractor_settings(attachments, view).get("kind") in (RAW_PHOTOS, RAW_TEXTS)

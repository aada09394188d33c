"""The cache of codes and of scores: one checksummed file for each entry, written atomically.

So a killed run, a damaged file or a second run on the same folder can cost time, but never a wrong number.
"""

import io
import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias
from urllib.parse import quote, unquote

import numpy as np

from hashbench.core.arrays import digest
from hashbench.core.files import atomic_write, cache_folder

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
Kind: TypeAlias = Literal["codes", "scores"]

_ARRAY = "\0array"


@dataclass
class Usage:
    trials: int = 0
    bytes: int = 0


class Cache:
    def __init__(self) -> None:
        self.folder = cache_folder() / f"trials-v{FORMAT_VERSION}"
        self._unsaved: dict[Path, bytes] = {}

    def get(self, kind: Kind, method: str, key: str) -> dict[str, Any] | None:
        path = self._path(kind, method, key)
        try:
            content = self._unsaved.get(path) or path.read_bytes()
        except OSError:
            return None
        checksum, _, payload = content.partition(b"\n")
        if checksum != _checksum(key, payload):
            logger.warning("The cache entry %s is damaged, and will be computed again.", path)
            with suppress(OSError):
                path.unlink()
            return None
        return _decode(payload)

    def put(self, kind: Kind, method: str, key: str, entry: object) -> None:
        """If the disk refuses the entry, it is kept in memory for the rest of this run."""
        path, payload = self._path(kind, method, key), _encode(entry)
        content = _checksum(key, payload) + b"\n" + payload
        try:
            with atomic_write(path) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            if not self._unsaved:
                logger.warning(
                    "Cannot write to the cache (%s). This run goes on, but cannot be resumed.", error
                )
            self._unsaved[path] = content

    def usage(self) -> dict[str, Usage]:
        by_method: dict[str, Usage] = defaultdict(Usage)
        for method, path in self._files():
            with suppress(FileNotFoundError):  # another run may have just renamed it
                by_method[method].bytes += path.stat().st_size
                by_method[method].trials += path.suffix == ".codes"
        return dict(sorted(by_method.items()))

    def clear(self, methods: set[str]) -> None:
        for method, path in self._files():
            if method in methods:
                path.unlink(missing_ok=True)

    def _files(self) -> Iterator[tuple[str, Path]]:
        for path in self.folder.glob("*/*"):
            if path.suffix in (".codes", ".scores", ".part"):
                yield unquote(path.parent.name), path

    def _path(self, kind: Kind, method: str, key: str) -> Path:
        return self.folder / quote(method, safe="") / f"{key}.{kind}"


def _checksum(key: str, payload: bytes) -> bytes:
    """It covers the key, so an entry that was copied to another name does not pass."""
    return digest(key, np.frombuffer(payload, dtype=np.uint8)).encode()


def _encode(entry: object) -> bytes:
    """A line of JSON, then the arrays that it refers to by offset."""
    arrays = io.BytesIO()

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            return vars(value)
        if isinstance(value, np.generic):
            return value.item()
        reference = {_ARRAY: [arrays.tell(), value.dtype.str, value.shape]}
        arrays.write(value.tobytes())
        return reference

    return json.dumps(entry, default=plain).encode() + b"\n" + arrays.getvalue()


def _decode(payload: bytes) -> dict[str, Any]:
    header, _, arrays = payload.partition(b"\n")

    def restored(value: dict[str, Any]) -> Any:
        if _ARRAY not in value:
            return value
        offset, dtype, shape = value[_ARRAY]
        return np.ndarray(shape, dtype, buffer=arrays, offset=offset).copy()

    entry: dict[str, Any] = json.loads(header, object_hook=restored)
    return entry

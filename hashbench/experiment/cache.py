"""The cache of codes and of scores: one of NumPy's .npz files for each entry, written atomically.

So a killed run, a damaged file or a second run on the same folder can cost time, but never a wrong number.
An entry's key covers what is known before a trial runs, and its footprint covers what the trial then used.
"""

import io
import json
import logging
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias
from urllib.parse import quote, unquote

import numpy as np

from hashbench.core.arrays import digest
from hashbench.core.files import atomic_write, cache_folder
from hashbench.datasets import backbones
from hashbench.methods.neural.checkpoints import CHECKPOINT_SUFFIX
from hashbench.methods.registry import MethodReference
from hashbench.plugins.footprint import Footprint, FootprintChecker

logger = logging.getLogger(__name__)

FORMAT_VERSION = 3
Kind: TypeAlias = Literal["codes", "scores"]

_FOLDER = f"trials-v{FORMAT_VERSION}"
_ARRAY = "\0array"


@dataclass
class Usage:
    """What one method has in the cache."""

    trials: int = 0
    bytes: int = 0


class Cache:
    """The cache as one run sees it."""

    def __init__(self, *, in_memory: bool = False) -> None:
        """With `in_memory`, it starts empty and no entry reaches the disk."""
        self.folder, self._in_memory = cache_folder() / _FOLDER, in_memory
        self._fresh: dict[Path, Footprint] = {}
        self._unsaved: dict[Path, bytes] = {}
        self._has_warned = False

    @cached_property
    def checker(self) -> FootprintChecker:
        """What tells whether an entry still holds."""
        return FootprintChecker()

    def get(self, kind: Kind, method: MethodReference, key: str) -> tuple[dict[str, Any], Footprint] | None:
        """Return an entry, unless it is absent or damaged, or something that its trial used has changed."""
        path = self._path(kind, method, key)
        if self._in_memory and path not in self._unsaved:
            return None
        try:
            content = self._unsaved.get(path) or path.read_bytes()
        except OSError:
            return None
        try:
            stored_key, footprint, entry = _unpacked(content)
        except (zipfile.BadZipFile, OSError, EOFError, KeyError, ValueError, RuntimeError):
            stored_key = None
        if stored_key != key:
            logger.warning("The cache entry %s is damaged, and will be computed again.", path)
            with suppress(OSError):
                path.unlink()
            return None
        if self._fresh.get(path) != footprint and self.checker.difference(footprint, method.plugin):
            return None
        return entry, footprint

    def put(self, kind: Kind, method: MethodReference, key: str, entry: object, footprint: Footprint) -> None:
        """Keep nested dataclasses and dicts of plain values and arrays. `get` gives them back as dicts.

        If the footprint is in doubt, or the disk refuses the entry, it is kept for this run alone.
        """
        path, content = self._path(kind, method, key), _packed(key, footprint, entry)
        self._fresh[path] = footprint
        if self._in_memory or footprint.doubt:
            self._unsaved[path] = content
            return
        try:
            with atomic_write(path) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            if not self._has_warned:
                self._has_warned = True
                logger.warning(
                    "Cannot write to the cache (%s). This run goes on, but cannot be resumed.", error
                )
            self._unsaved[path] = content

    def keep_log(self, trial_folder: Path, output: str) -> Path | None:
        """Write what a trial printed over any earlier log of it, and return the file if there is one."""
        path = self.folder.parent / trial_folder / "output.log"
        with suppress(OSError):
            path.unlink(missing_ok=True)
            if output:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(output, encoding="utf-8", newline="")
                return path
        return None

    def checkpoints(self, method: MethodReference, key: str) -> Path | None:
        """Return how the names of a trial's checkpoints begin, within any machine's cache."""
        return None if self._in_memory else Path(_FOLDER, quote(method.name, safe=""), key)

    def usage(self) -> dict[str, Usage]:
        """By method. The features from backbones count as one more."""
        by_method: dict[str, Usage] = defaultdict(Usage)
        for method, path in self._files():
            with suppress(FileNotFoundError):  # another run may have just renamed it
                by_method[method].bytes += path.stat().st_size
                by_method[method].trials += path.suffix == ".codes"
        return dict(sorted(by_method.items()))

    def clear(self, methods: set[str]) -> None:
        """Remove the entries of these methods, those of earlier releases too."""
        for method, path in self._files():
            if method in methods:
                path.unlink(missing_ok=True)
        for method in methods:
            shutil.rmtree(self.folder / quote(method, safe="") / "logs", ignore_errors=True)
        if backbones.CACHE_NAME in methods:
            shutil.rmtree(self.folder.parent / backbones.CACHE_NAME, ignore_errors=True)

    def _files(self) -> Iterator[tuple[str, Path]]:
        for path in self.folder.parent.glob("trials-v*/*/*"):
            if path.suffix in (".codes", ".scores", ".part", CHECKPOINT_SUFFIX):
                yield unquote(path.parent.name), path
        for path in filter(Path.is_file, self.folder.glob("*/logs/**/*")):
            yield unquote(path.relative_to(self.folder).parts[0]), path
        for path in filter(Path.is_file, self.folder.parent.glob(f"{backbones.CACHE_NAME}/**/*")):
            yield backbones.CACHE_NAME, path

    def _path(self, kind: Kind, method: MethodReference, key: str) -> Path:
        return self.folder / quote(method.name, safe="") / f"{key}.{kind}"


def trial_folder(method: MethodReference, title: str) -> Path:
    """Return where, within any machine's cache, a trial's log and files are kept until it runs again."""
    readable = re.sub(r"[^A-Za-z0-9.]+", "-", title).strip("-.")[:100]
    return Path(_FOLDER, quote(method.name, safe=""), "logs", f"{readable}-{digest(title)[:6]}")


def _packed(key: str, footprint: Footprint, entry: object) -> bytes:
    """An .npz file: the arrays, and a JSON tree that refers to them."""
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            return vars(value)
        if isinstance(value, np.generic):
            return value.item()
        name = str(len(arrays))
        arrays[name] = value
        return {_ARRAY: name}

    tree, file = json.dumps([key, footprint, entry], default=plain), io.BytesIO()
    np.savez(file, tree=np.frombuffer(tree.encode(), np.uint8), **arrays)
    return file.getvalue()


def _unpacked(content: bytes) -> tuple[str | None, Footprint, dict[str, Any]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:

        def array(name: str) -> Any:  # np.load of the archive would parse a member before checking its CRC
            return np.load(io.BytesIO(archive.read(f"{name}.npy")))

        key, footprint, entry = json.loads(
            array("tree").tobytes(), object_hook=lambda node: array(node[_ARRAY]) if _ARRAY in node else node
        )
    return key, Footprint(**footprint), entry

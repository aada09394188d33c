"""The one rule for overwriting.

A file that hashbench did not write is never touched: the command is refused. One that it wrote is replaced,
but whatever could not be made again, such as an edit or a score, is first copied to `earlier-N`.

A folder's files are made in a hidden staging folder, which one rename marks as ready. Only then are they
moved in, and whoever next opens the folder finishes moves that were cut short. A manifest lists the files, so
that a later run knows which are its own.
"""

import errno
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import xxhash

from hashbench.core.errors import InputError
from hashbench.core.files import atomic_write, cache_folder, file_digest, locked

logger = logging.getLogger(__name__)

MANIFEST = ".hashbench-files.json"
FORMAT_VERSION = 1
_STAGING, _READY = ".hashbench-staging", ".hashbench-ready"


@dataclass(frozen=True)
class Manifest:
    """The files that hashbench wrote in a folder."""

    fingerprint: str = ""  # of all that the files were made from
    files: dict[str, str] = field(default_factory=dict)  # path within the folder -> digest

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """An empty one, if there is none that can be trusted."""
        try:
            stored = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
            inside = {name: str(value) for name, value in stored["files"].items() if stays_inside(name)}
            return cls(stored["fingerprint"], inside) if stored["format_version"] == FORMAT_VERSION else cls()
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return cls()

    def intact(self, folder: Path) -> set[str]:
        """The files that are still as they were written."""
        return {name for name, value in self.files.items() if file_digest(folder / name) == value}


def check_output(path: Path, is_ours: Callable[[Path], bool] | None = None) -> None:
    """Refuse a path that cannot be written, or that holds a file which hashbench did not write.

    A file is hashbench's if `write_output` wrote it and nothing has changed it since, or if `is_ours` says
    so from its contents. Ask before long work, so as to fail early.
    """
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        cause = errno.EACCES if folder.is_dir() else errno.ENOTDIR
        raise InputError(f"cannot write {path}: {folder}: {os.strerror(cause)}. Choose another place.")
    if not os.path.lexists(path):
        return
    if path.is_file():
        with suppress(OSError):
            if _receipt(path).read_text(encoding="ascii") == file_digest(path):
                return
        if is_ours and is_ours(path):
            return
    raise InputError(
        f"{path} would be overwritten, and hashbench did not write it, or it has changed since. "
        "Move it, or choose another name."
    )


@contextmanager
def write_output(path: Path, is_ours: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """As `atomic_write`, for a path that the user names: locked, and subject to `check_output`."""
    check_output(path, is_ours)
    with locked(path):
        with atomic_write(path) as scratch:
            yield scratch
            check_output(path, is_ours)  # the work may have taken long
        with suppress(OSError), atomic_write(_receipt(path)) as receipt:
            receipt.write_text(file_digest(path), encoding="ascii")


def _receipt(path: Path) -> Path:
    """Holds the digest of what was last written to `path`. Losing it only makes `check_output` refuse."""
    return cache_folder() / "outputs" / xxhash.xxh3_128_hexdigest(os.fsencode(path.resolve()))


def check_folder(folder: Path, names: Iterable[str], adopt: bool = False) -> None:
    """Refuse a folder that cannot be written, or where one of `names` is a file of someone else's."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"cannot write to {folder}: {nearest} is not a folder. Choose another with --out.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: {nearest} is read-only. Choose another with --out.")
    ours = Manifest.read(folder).files
    for name in names:
        path = folder / name
        blocked = path.is_dir() or (path.parent.exists() and not path.parent.is_dir())
        if blocked or (os.path.lexists(path) and name not in ours and not (adopt and not ours)):
            obstacle = path if os.path.lexists(path) else path.parent
            raise InputError(
                f"{obstacle} was not written by hashbench, and would be overwritten. "
                "Move it, or choose another folder with --out."
            )


@contextmanager
def settled(folder: Path) -> Iterator[None]:
    """Have a folder to oneself, whole: wait for any other command, and finish the moves of a killed one."""
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        yield
        return
    with locked(folder / "results"):
        _move_in(folder)
        yield


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """As `settled`, for a folder that is made if need be, and removed again if it stays empty."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with locked(folder / "results"), settled(folder):
            yield
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


def update_folder(
    folder: Path, fingerprint: str, write: Callable[[Path], list[str]], *, adopt: bool = False
) -> None:
    """Have `write` fill a staging folder, unless the same files are there already.

    `write` returns the names of those files of the folder that could not be made again. `adopt` says that
    files of the same names are ours, should the manifest have been lost.
    """
    with claimed(folder):
        earlier = Manifest.read(folder)
        intact = earlier.intact(folder)
        if earlier.fingerprint == fingerprint and intact == set(earlier.files):
            return
        staging = folder / _STAGING
        shutil.rmtree(staging, ignore_errors=True)  # a killed run's
        try:
            staging.mkdir()
            irreplaceable = write(staging)
            files = {name: file_digest(staging / name) for name in _names_in(staging)}
            check_folder(folder, files, adopt)
            edited = [
                name for name in files if name in set(earlier.files) - intact and (folder / name).exists()
            ]
            unchanged = [name for name in edited if file_digest(folder / name) == files[name]]
            _set_aside(folder, [*irreplaceable, *(name for name in edited if name not in unchanged)])
            # Those that stay are still the user's edits, for a later run to save.
            files |= {name: earlier.files[name] for name in unchanged}
            manifest = {"format_version": FORMAT_VERSION, "fingerprint": fingerprint, "files": files}
            (staging / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
            staging.rename(folder / _READY)
            _move_in(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            _move_in(folder)  # a Ctrl-C among the moves must not leave half of each report


def _move_in(folder: Path) -> None:
    """Replace the earlier files by those that are ready. If it is cut short, it can be done again."""
    ready = folder / _READY
    if (ready / MANIFEST).exists():
        for name in _names_in(ready):
            if name != MANIFEST:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (ready / name).replace(folder / name)
        for name in Manifest.read(folder).intact(folder).difference(Manifest.read(ready).files):
            (folder / name).unlink()
        (ready / MANIFEST).replace(folder / MANIFEST)
    shutil.rmtree(ready, ignore_errors=True)


def _names_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _set_aside(folder: Path, names: list[str]) -> None:
    """Copy files that are about to be replaced to earlier-1, or to the next such name that is free."""
    copies = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
    for name in names:
        (copies / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, copies / name)
    if names:
        logger.info(
            "%s held results or edits that would have been lost. They are kept in %s.", folder, copies
        )


def stays_inside(name: str) -> bool:
    """Whether a stored name is a path within its folder."""
    return not Path(name).anchor and ".." not in Path(name).parts

"""A private copy of the working folder, so that trials never see each other's `best.pt`.

Small files are copied and all else is linked, at every level up to the root, so any relative path leads to
what it would in the real folder. After each trial, what it wrote is moved out and the copy is made good.
"""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hashbench.core.files import absolute, relative
from hashbench.plugins.fingerprint import Status, status
from hashbench.plugins.folders import SCRATCH_PREFIX, Listing

COPIED_BYTES = 100_000_000  # in all: the files that count, smallest first, and then the others


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary folder. If this process is killed, `remove_abandoned_folders` removes it."""
    from filelock import FileLock

    folder = Path(tempfile.gettempdir()).resolve() / f"{SCRATCH_PREFIX}{uuid.uuid4().hex[:12]}"
    try:
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        remove_abandoned_folders()


def remove_abandoned_folders() -> None:
    """Remove each scratch folder whose process has ended."""
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH_PREFIX}*/"):
        from filelock import FileLock

        lock = folder.with_suffix(".lock")
        with suppress(OSError), FileLock(lock, timeout=0):  # a Timeout is an OSError
            shutil.rmtree(folder, ignore_errors=True)  # another process may have just removed it
            lock.unlink()


class WorkingFolder:
    """The copy, at `path`. Raises OSError where links cannot be made."""

    def __init__(self, listing: Listing, top: Path) -> None:
        """`top` stands for the root of the file system."""
        self.real, self._top = listing.folder, top
        self.path = self._copy_of(self.real)
        # os.walk and rglob do not enter a link, so they would miss files in a folder that is copied in part.
        linked_whole = {name.partition("/")[0] for name in listing.too_large}

        def outside_links(names: Iterable[str]) -> list[str]:
            return [name for name in names if name.partition("/")[0] not in linked_whole]

        self._folders = [self.real / name for name in outside_links(listing.entered)]
        self._linked = [self.real / name for name in [*linked_whole, *outside_links(listing.others)]]
        self._copied: list[Path] = []
        room = COPIED_BYTES
        for files in (listing.files, listing.uncounted):
            for size, name in sorted((files[name].size, name) for name in outside_links(files)):
                if size <= room:
                    room -= size
                    self._copied.append(self.real / name)
                else:
                    self._linked.append(self.real / name)
        for inner in [self.real, *self.real.parents][:-1]:
            self._folders.insert(0, inner.parent)
            with suppress(OSError):
                self._linked += [sibling for sibling in inner.parent.iterdir() if sibling != inner]
        self._expected: dict[str, Status | None] = {}  # the status of each copy, and None for all else
        self._lasting: set[str] = set()
        self._restore(set())

    def name_of(self, path: Path) -> str | None:
        """Return a file's path from the working folder, or None if it is not reached through the copy."""
        return relative(path, self.path) if path.is_relative_to(self._top) else None

    def is_written(self, path: Path) -> bool:
        """Return whether the plugin has made or changed one of the private files."""
        return status(path) != self._expected.get(str(path))

    def keep_as_it_is(self) -> None:
        """Leave in place for every trial what has been written so far, as by importing the plugin."""
        self._lasting = {path for path, found in self._entries() if self._expected.get(path, 0) != found}

    def reset(self, keep_in: Path) -> None:
        """Move what a trial wrote to `keep_in`, and put back what it changed or removed."""
        entries = dict(self._entries())
        if entries == self._expected:
            return
        written = [path for path, found in entries.items() if self._expected.get(path, 0) != found]
        for path in map(Path, reversed(written)):  # a folder comes after its files
            if entries[str(path)]:
                kept = absolute(keep_in / relative(path, self.path).replace("../", "up/"))
                with suppress(OSError):  # a full cache costs the file, and not the trial
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    (shutil.copy if str(path) in self._lasting else shutil.move)(path, kept)
            if str(path) not in self._lasting:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
                del entries[str(path)]
        self._restore(set(entries))

    def _restore(self, present: set[str]) -> None:
        def missing(paths: list[Path]) -> Iterator[tuple[Path, Path]]:
            for real in paths:
                if str(copy := self._copy_of(real)) not in present:
                    self._expected[str(copy)] = None
                    yield real, copy

        for _, copy in missing(self._folders):
            copy.mkdir(parents=True, exist_ok=True)
        for real, copy in missing(self._linked):
            # Path.is_dir raises for a link that may not be followed.
            copy.symlink_to(real, target_is_directory=os.path.isdir(real))  # noqa: PTH112
        for real, copy in missing(self._copied):
            try:
                shutil.copy2(real, copy)
                self._expected[str(copy)] = status(copy)
            except OSError:
                copy.unlink(missing_ok=True)
                copy.symlink_to(real)

    def _entries(self, folder: str | None = None) -> Iterator[tuple[str, Status | None]]:
        """Yield all that is here, with the status of each plain file. No link is followed."""
        folder = folder or str(self._top)
        yield folder, None
        with os.scandir(folder) as entries:
            for entry in list(entries):
                if entry.is_dir(follow_symlinks=False):
                    yield from self._entries(entry.path)
                else:
                    yield (
                        entry.path,
                        status(entry) if entry.is_file(follow_symlinks=False) else None,
                    )

    def _copy_of(self, real: Path) -> Path:
        return self._top.joinpath(*real.parts[1:])

"""Writing a folder of output without harming what is there.

Files are made in a hidden staging folder and moved in only when all are done. A manifest lists them, so
that a later run knows which files are its own.
"""

import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import xxhash

from hashbench.core.errors import InputError
from hashbench.core.files import hidden_sibling

logger = logging.getLogger(__name__)

MANIFEST = ".hashbench-files.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    fingerprint: str = ""  # of all that the files were made from
    files: dict[str, str] = field(default_factory=dict)  # path within the folder -> digest

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """An empty one, if there is none that can be trusted."""
        try:
            stored = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
            inside = {name: str(value) for name, value in stored["files"].items() if _stays_inside(name)}
            return cls(stored["fingerprint"], inside) if stored["format_version"] == FORMAT_VERSION else cls()
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return cls()

    def intact(self, folder: Path) -> set[str]:
        """The files that are still as they were written."""
        return {name for name, value in self.files.items() if file_digest(folder / name) == value}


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


def update_folder(folder: Path, fingerprint: str, write: Callable[[Path], None], adopt: bool = False) -> None:
    """Have `write` fill a staging folder, unless the same files are there already.

    `adopt` says that files of the same names are ours, should the manifest have been lost.
    """
    earlier = Manifest.read(folder)
    intact = earlier.intact(folder)
    if earlier.fingerprint == fingerprint and intact == set(earlier.files):
        return
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    staging = hidden_sibling(folder / "staging")
    try:
        staging.mkdir(parents=True)
        write(staging)
        paths = sorted(path for path in staging.rglob("*") if path.is_file())
        files = {path.relative_to(staging).as_posix(): file_digest(path) for path in paths}
        check_folder(folder, files, adopt)
        edited = [
            name
            for name in earlier.files
            if name in files and name not in intact and (folder / name).exists()
        ]
        carried_over = {
            name: earlier.files[name] for name in edited if file_digest(folder / name) == files[name]
        }
        files |= carried_over  # they are still the user's edits, for a later run to save
        manifest = {"format_version": FORMAT_VERSION, "fingerprint": fingerprint, "files": files}
        (staging / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
        for name in files:
            (folder / name).parent.mkdir(exist_ok=True)
        _save_edits(folder, [name for name in edited if name not in carried_over])
        # The manifest goes first: if the moves are cut short, it tells the next run to redo them.
        for name in (MANIFEST, *files):
            (staging / name).replace(folder / name)
        for name in intact - set(files):
            (folder / name).unlink()
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        for path in made:
            with suppress(OSError):
                path.rmdir()  # succeeds only if nothing was moved in


def _save_edits(folder: Path, names: list[str]) -> None:
    """Copy files that the user has changed, and that are about to be replaced."""
    copies = next(path for number in count(1) if not (path := folder / f"edited-{number}").exists())
    for name in names:
        (copies / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, copies / name)
    if names:
        logger.warning("%s had been edited. Your version is saved in %s.", ", ".join(names), copies)


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def file_digest(path: Path) -> str:
    return xxhash.xxh3_128_hexdigest(path.read_bytes()) if path.is_file() else ""

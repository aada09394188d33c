"""Whose code a file is, and stamps: short texts that change when a file, a package or a library does."""

import os
import sys
import sysconfig
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from hashbench.core.arrays import digest
from hashbench.core.files import file_digest
from hashbench.core.stamps import code_stamp, source_stamp

ABSENT = "absent"

_OUR_FOLDER = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_NO_PART_IN_TRIALS = ("cli", "report", "results")


@cache
def is_users(file: str) -> bool:
    """Return whether a file, or a code object's file name, is neither hashbench's nor a library's."""
    path = Path(file)
    return not file.startswith("<frozen") and not any(map(_holds_libraries, (path, *path.parents)))


@cache
def _holds_libraries(folder: Path) -> bool:
    return folder in (_OUR_FOLDER, _STANDARD_LIBRARY) or folder.name in ("site-packages", "dist-packages")


class Status(NamedTuple):
    """What the file system says of a file. While it stays the same, so does the content."""

    size: int
    modified_ns: int
    changed_ns: int  # unlike `modified_ns`, no program can set it back


def status(path: Path | os.DirEntry[str]) -> Status | None:
    """Return a file's or a folder's status, or None if there is none."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return Status(found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def file_stamp(path: Path) -> str:
    """Stamp a file's content, or the names in a folder. Saved models hold these stamps."""
    try:
        if path.is_dir():
            return digest(sorted(entry.name for entry in path.iterdir() if entry.name != "__pycache__"))
        if path.suffix == ".py" and path.is_file():
            return code_stamp(path.read_bytes())
        return file_digest(path) or ABSENT
    except OSError:
        return ABSENT


class FileStamps:
    """`file_stamp`, which reads a file again only if its status has changed."""

    def __init__(self) -> None:
        self._known: dict[tuple[Path, Status | None], str] = {}

    def __call__(self, path: Path) -> str:
        if (version := (path, status(path))) not in self._known:
            self._known[version] = file_stamp(path)
        return self._known[version]


def training_code_stamp() -> str:
    """Stamp all of hashbench's source that a trial can run."""
    return source_stamp(_OUR_FOLDER, "**/*.py", without=_NO_PART_IN_TRIALS)


def installed_versions_stamp() -> str:
    """Stamp the names and versions of all that is installed."""
    installed = (library.metadata for library in distributions())
    return digest(sorted({f"{found.get_all('Name')} {found.get_all('Version')}" for found in installed}))


def library_version(name: str, folder: str | None = None) -> str:
    """Return the version of a distribution that is installed in `folder` or, by default, on `sys.path`."""
    library = next(iter(distributions(name=name, path=[folder] if folder else sys.path)), None)
    if library is None:
        return ABSENT
    # What was installed from a folder or a repository can change under one version number.
    if library.read_text("direct_url.json"):
        record = (library.read_text("RECORD") or "").splitlines()
        code = sorted(line for line in record if ".py," in line or ".so," in line)
        return f"{library.version}+{digest(code)[:12]}"
    return library.version


class Library(NamedTuple):
    """An installed distribution."""

    name: str
    version: str
    folder: str


def imported_libraries() -> list[Library]:
    """Return the distributions that this process has imported. hashbench goes by its source instead."""
    packages = {name for name in list(sys.modules) if "." not in name} - sys.stdlib_module_names
    return sorted(
        {library for package in packages for library in _libraries_of(package) if library.name != "hashbench"}
    )


@cache
def _libraries_of(package: str) -> list[Library]:
    """Return what installed a loaded package, such as scikit-learn for sklearn.

    `importlib.metadata.packages_distributions` says the same, but can take a second.
    """
    module = sys.modules.get(package)
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", [])]
    folders = {parent for place in filter(None, places) for parent in Path(place).parents[:2]}
    entries = (f"\n{package}/".encode(), f"\n{package}.".encode())
    return [
        Library(name, library_version(name, str(folder)), str(folder))
        for folder in folders
        for name, files in _installed_files(folder).items()
        if any(entry in files for entry in entries)
    ]


@cache
def _installed_files(folder: Path) -> dict[str, bytes]:
    return {
        record.parent.name.partition("-")[0].lower().replace("_", "-"): b"\n" + record.read_bytes()
        for record in folder.glob("*.dist-info/RECORD")
    }

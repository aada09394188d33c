"""Whose code a file is, and stamps: short texts that change when a file, a module or a library does."""

import os
import sys
import sysconfig
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path

import xxhash

from hashbench.core.arrays import digest

ABSENT = "absent"

_OUR_FOLDER = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_READ_BYTES = 1 << 20


@cache
def is_users(file: str) -> bool:
    """Whether a file, or a code object's file name, is neither hashbench's nor an installed library's."""
    path = Path(file)
    return not file.startswith("<frozen") and not any(map(_holds_libraries, (path, *path.parents)))


@cache
def _holds_libraries(folder: Path) -> bool:
    return folder in (_OUR_FOLDER, _STANDARD_LIBRARY) or folder.name in ("site-packages", "dist-packages")


def absolute(path: str | Path) -> Path:
    """Unlike `Path.resolve` it does not consult the disk, so it gives the same on every machine."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def code_stamp(code: bytes) -> str:
    """Line ends are left out, so that one version has one stamp on every system."""
    return xxhash.xxh3_128_hexdigest(code.replace(b"\r\n", b"\n"))


def file_stamp(path: Path) -> str:
    """Of a file's content, or of the names in a folder."""
    try:
        if path.is_dir():
            return digest(sorted(entry.name for entry in path.iterdir() if entry.name != "__pycache__"))
        if not path.is_file():
            return ABSENT
        if path.suffix == ".py":
            return code_stamp(path.read_bytes())
        state = xxhash.xxh3_128()
        with path.open("rb") as file:
            while block := file.read(_READ_BYTES):
                state.update(block)
        return state.hexdigest()
    except OSError:
        return ABSENT


def module_file(module: str) -> Path | None:
    """Where an installed module's source is. Nothing is imported."""
    package, *parts = module.split(".")
    spec = find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        return Path(spec.origin) if spec and spec.origin else None
    stem = Path(next(iter(spec.submodule_search_locations)), *parts)
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


def module_stamp(module: str) -> str:
    """Of an installed module's source."""
    path = module_file(module)
    return file_stamp(path) if path else ABSENT


def modules_of(name: str) -> list[str]:
    """One of hashbench's modules or, for a package, all those in it."""
    folder = _OUR_FOLDER.parent.joinpath(*name.split("."))
    if not folder.is_dir():
        return [name]
    files = sorted(path.relative_to(folder).with_suffix("") for path in folder.rglob("*.py"))
    return [".".join((name, *file.parts)).removesuffix(".__init__") for file in files]


@cache
def source_digest(*names: str) -> str:
    """Of the source of some of hashbench's modules, or of whole packages. Nothing is imported."""
    stamps = {module: module_stamp(module) for name in names for module in modules_of(name)}
    if absent := [module for module, stamp in stamps.items() if stamp == ABSENT]:
        raise ModuleNotFoundError(absent[0])
    return digest(stamps)


def library_version(name: str) -> str:
    """Of an installed distribution."""
    try:
        library = distribution(name)
    except PackageNotFoundError:
        return ABSENT
    # What was installed from a folder or a repository can change under one version number.
    if library.read_text("direct_url.json"):
        code = [
            line
            for line in (library.read_text("RECORD") or "").splitlines()
            if ".py," in line or ".so," in line
        ]
        return f"{library.version}+{digest(sorted(code))[:12]}"
    return library.version


@cache
def libraries_of(package: str) -> tuple[str, ...]:
    """The distributions that installed a loaded package, such as scikit-learn for sklearn.

    `importlib.metadata.packages_distributions` says the same, but can take a second.
    """
    module = sys.modules.get(package)
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", [])]
    folders = {parent for place in filter(None, places) for parent in Path(place).parents[:2]}
    entries = (f"\n{package}/".encode(), f"\n{package}.".encode())
    return tuple(
        name
        for folder in folders
        for name, files in _installed_files(folder).items()
        if any(entry in files for entry in entries)
    )


@cache
def _installed_files(folder: Path) -> dict[str, bytes]:
    records = folder.glob("*.dist-info/RECORD")
    return {record.parent.name.partition("-")[0]: b"\n" + record.read_bytes() for record in records}

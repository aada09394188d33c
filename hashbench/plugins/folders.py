"""The code and data files in a folder. No hook sees `Path.exists`, or a file that a C library opens.

So the cache also compares the files of a plugin's folder, and of the working folder, that the plugin was not
seen to use:

- Files in `NATIVE_FORMATS` go by their content or, above 10 MB, by their size and time. So do such files in
  a folder that a parameter names.
- These are ignored: logs, documents, hidden files, Python environments, hashbench's own configs, results,
  datasets and cache, files that the plugin only writes, and Python files outside the plugin's folder.
- All others go by their names, and also by their content if the plugin starts a program or forks.

Subfolders are taken nearest first, up to `MAX_ENTRIES`. If the folder itself has more, nothing is cached.
"""

import os
import re
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from hashbench.core.arrays import digest
from hashbench.core.files import absolute, cache_folder, data_folder
from hashbench.plugins.fingerprint import FileStamps, Status, status

MAX_ENTRIES = 2000  # a subfolder that would take the count past this is left out
SCRATCH_PREFIX = "hashbench-trials-"

# The formats that are read outside Python, each with the words that show a plugin to use such a reader.
NATIVE_FORMATS = {
    **dict.fromkeys([".h5", ".hdf5", ".mat"], "h5py|tables|read_hdf|mat73|hdf5storage"),
    **dict.fromkeys([".pt", ".pth"], "jit"),
    **dict.fromkeys([".faiss", ".index"], "faiss"),
    **dict.fromkeys([".parquet", ".arrow", ".feather"], "arrow|polars|duckdb"),
    **dict.fromkeys([".so", ".dll", ".dylib"], "ctypes|cffi"),
    ".safetensors": "safetensors",
    ".onnx": "onnx",
    ".bin": "faiss|fasttext",
}
_LOGS = re.compile(r"\.(log|out|err|lock|dirlock|tmp)$|(?<![a-z])logs?(/.*|[\W\d_]*)\.txt$", re.IGNORECASE)
_DOCUMENTS = {".md", ".ipynb", ".html", ".pdf", ".tex", ".aux", ".bib", ".png", ".jpg", ".svg"}
_CONFIGS = {".yaml", ".yml", ".json"}
_HASHED_BYTES = 10_000_000  # a larger file that nothing was seen to read goes by its size and time
_OTHERS_FOLDERS = re.compile(rf"__pycache__|site-packages|dask-scratch-space|.*\.egg-info|{SCRATCH_PREFIX}.*")
_MARKS_OF_OTHERS = {"provenance.json", "pyvenv.cfg", "conda-meta"}  # results, and environments


@dataclass
class Listing:
    """What a folder holds. Names are paths from that folder."""

    folder: Path
    files: dict[str, Status] = field(default_factory=dict)  # code and data
    entered: list[str] = field(default_factory=list)  # empty if it is absent or has too many entries
    uncounted: dict[str, Status] = field(default_factory=dict)  # logs, documents and configs
    too_large: list[str] = field(default_factory=list)  # folders
    others: list[str] = field(default_factory=list)  # what is hidden, is a tool's own, or is no plain file

    def stamp(self, stamps: FileStamps, without: Collection[str], *, every_content: bool) -> str:
        """Stamp the files' names, and the content of those that may have been read unseen."""
        names = sorted(self.files.keys() - set(without))
        contents = [
            stamps(self.folder / name) if found.size <= _HASHED_BYTES else (found.size, found.modified_ns)
            for name, found in sorted(self.files.items())
            if name not in without and (every_content or is_native(name))
        ]
        return digest("\0".join(names), contents)

    def data_only(self) -> "Listing":
        """Return it without the Python files."""
        files = {name: found for name, found in self.files.items() if not name.endswith(".py")}
        return replace(self, files=files)


def is_native(name: str) -> bool:
    """Return whether a file's format is one that C libraries read."""
    return _suffix(name) in NATIVE_FORMATS


def is_log(name: str) -> bool:
    """Return whether a file is named as a log is, such as `run.out`, `train_log.txt` or `logs/1.txt`."""
    return _LOGS.search(name) is not None


def list_folder(folder: Path) -> Listing:
    """List a folder and its subfolders, nearest first."""
    listing, waiting, room = Listing(folder), deque([""]), MAX_ENTRIES
    ours = {absolute(cache_folder()), absolute(data_folder())}
    while waiting:
        prefix = waiting.popleft()
        entries = None
        with suppress(OSError), os.scandir(folder / prefix) as found:
            entries = sorted(islice(found, room + 1), key=lambda entry: entry.name)
        is_others = prefix and (
            folder / prefix in ours or any(e.name in _MARKS_OF_OTHERS for e in entries or ())
        )
        if entries is None or is_others:
            listing.others.append(prefix)
            continue
        if len(entries) > room:
            listing.too_large.append(prefix)
            continue
        room -= len(entries)
        listing.entered.append(prefix)
        for entry in entries:
            name = prefix + entry.name
            if entry.name.startswith(".") or _OTHERS_FOLDERS.fullmatch(entry.name):
                listing.others.append(name)
            elif (found_status := status(entry)) and entry.is_dir():
                waiting.append(f"{name}/")
            elif found_status and entry.is_file():
                counts = _counts(name, entry.path, found_status)
                (listing.files if counts else listing.uncounted)[name] = found_status
            else:
                listing.others.append(name)
    return listing


def _counts(name: str, path: str, found: Status) -> bool:
    if is_log(name) or _suffix(name) in _DOCUMENTS or name.endswith("~"):
        return False
    try:
        return not (_suffix(name) in _CONFIGS and _is_experiment(path, found))
    except OSError:
        return False


@lru_cache(maxsize=MAX_ENTRIES)
def _is_experiment(path: str, found: Status) -> bool:
    """Return whether a file is one of hashbench's configs, so that writing another retrains nothing."""
    with open(path, "rb") as file:  # noqa: PTH123
        return re.search(rb"\b(methods|extends)\W?:", file.read(100_000)) is not None


def _suffix(name: str) -> str:
    """Return what `Path.suffix` would, in lower case and in a tenth of the time."""
    return f".{name.rpartition('.')[2].lower()}" if "." in name else ""

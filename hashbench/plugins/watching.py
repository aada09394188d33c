"""Recording the files that a plugin depends on, with one of Python's audit hooks.

The record only grows while a process serves the plugin, since a plugin may keep what it once read. Each
file's status is noted when the file is first met, and its stamp is trusted only if that status still holds.
"""

# Any text may be tried as a path, and os.path raises no error where Path does.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113

import ast
import inspect
import os
import pickletools
import re
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from hashbench.core.files import absolute
from hashbench.plugins.fingerprint import ABSENT, FileStamps, Status, is_users, status
from hashbench.plugins.folders import MAX_ENTRIES, NATIVE_FORMATS, Listing, is_log, is_native, list_folder
from hashbench.plugins.footprint import Footprint, folder_listings
from hashbench.plugins.load import Plugin
from hashbench.plugins.working_folder import WorkingFolder

_NEVER_INPUTS = re.compile(
    r"^/(dev/(?!shm/)|proc/|sys/|etc/)|\.(egg|dist)-info|__pycache__|\.nb[ic]$|\.(dir)?lock$"
)
_FILE_NAME = re.compile(r"[^\n\0]{1,250}\.[A-Za-z]\w{0,11}")
_COMMAND_ARGUMENT = {"subprocess.Popen": 1, "os.system": 0, "os.posix_spawn": 1, "os.spawn": 2}  # by event
_HEARD = {
    "open",
    "os.rename",
    "os.fork",
    "os.listdir",
    "os.scandir",
    "sqlite3.connect",
    "ctypes.dlopen",
    *_COMMAND_ARGUMENT,
}
_MATLAB = re.compile("matlab|octave", re.IGNORECASE)  # which finds its functions' files by itself


class Watcher:
    """What one plugin has used in this process. Files are named as in a Footprint."""

    def __init__(self, plugin: Plugin, working_folder: Path, scratch: Path | None = None) -> None:
        """No other process uses what lies in `scratch`."""
        self.plugin, self._working_folder, self._scratch = plugin, working_folder, scratch
        self._listings = folder_listings(plugin.folder, working_folder)
        self.private: WorkingFolder | None = None
        self._stamps = FileStamps()
        self._at_start = {
            listing.folder / name: found
            for listing in self._listings.values()
            for name, found in (listing.files | listing.uncounted).items()
        }
        self._read: dict[str, Status | None] = {}
        self._named: dict[str, Status | None] = {}
        self._listed: dict[str, str] = {}
        self._searched_for_names: set[object] = set()
        self._strings: set[str] = set()  # in its code
        self._ran_program = False
        self._made: set[Path] = set()  # it may have made them because they were absent, so they count
        self._outputs: set[Path] = set()  # it wrote them though they were there, so they do not
        self._logs: set[Path] = set()  # outputs that it appends to
        # Of the latest trial alone:
        self._began_ns = 0
        self._written: set[Path] = set()
        self._read_back: list[Path] = []
        self._missed: list[Path] = []  # absent from a folder that had just changed

    @contextmanager
    def watching(self, parameters: Iterable[str] = ()) -> Iterator[None]:
        """Record what happens within the block, and the files that the parameters' texts name."""
        _install_hook()
        self._written, self._read_back, self._missed = set(), [], []
        self._began_ns = time.time_ns()
        for text in filter(None, parameters):
            for name in self._spellings(text):
                self._note(self._named, name)
                for inner in filter(is_native, list_folder(self._real(name)).files):
                    self._note(self._named, f"{name}/{inner}")
        _watchers.append(self)
        try:
            self._note_names_in_code()
            yield
        except BaseException:
            self._read_back += self._missed  # a trial beside this one may have removed its file
            raise
        finally:
            _watchers.remove(self)
            self._note_names_in_code()

    def footprint(self) -> Footprint:
        """Return the stamps of all that has been recorded."""
        importer, written = self.plugin.importer, self._made | self._outputs
        code = {self._name(Path(path)): stamp for path, stamp in importer.code_stamps().items()}
        read = [name for name in self._read if name not in code]
        named = [name for name in self._named if name not in code and self._may_be_input(name)]
        stamps = {name: self._stamps(self._real(name)) for name in [*read, *named, *map(str, self._made)]}
        used = {name for name in [*read, *self._read_natively(named)] if stamps[name] != ABSENT}
        outputs = {name: _names_within(written, each.folder) for name, each in self._listings.items()}
        with chdir(self._working_folder):  # HASHBENCH_CACHE, which is left out, may be a relative path
            now = folder_listings(self.plugin.folder, self._working_folder)
        return Footprint(
            home=str(self.plugin.folder),
            read={name: stamps[name] for name in sorted(used)} | code,
            named={name: stamp for name, stamp in stamps.items() if name not in used} | self._listed,
            folders={
                name: listing.stamp(self._stamps, outputs[name], every_content=self._ran_program)
                for name, listing in self._listings.items()
            },
            outputs=outputs,
            ran_program=self._ran_program,
            doubt=next(self._doubts(read, named, now), ""),
            shared_file=str(next(self._shared_files(named, now), "")),
        )

    def unchanged_inputs(self) -> dict[str, str]:
        """Return the stamps of the files that were read, other than the plugin's own checkpoints."""
        met = self._named | self._read
        return {
            name: stamp
            for name, stamp in self.footprint().read.items()
            if name in met
            and status(self._real(name)) == met[name]
            and self._real(name) not in self._read_back
        }

    def adopt(self, earlier: Footprint) -> bool:
        """Take over the record of a process that was killed, and return whether all of it still holds."""
        for files, names in [(self._read, earlier.read), (self._named, earlier.named)]:
            for name in names:
                self._note(files, name)
        self._ran_program |= earlier.ran_program
        stamps = earlier.named | earlier.read
        return (
            not earlier.doubt
            and all(self._stamps(self._real(name)) == stamp for name, stamp in stamps.items())
            and self.footprint().folders == earlier.folders
        )

    def _doubts(self, read: list[str], named: list[str], now: dict[str, Listing]) -> Iterator[str]:
        """Yield each reason why the stamps may not be of what the trial really used."""
        for name in read:
            if status(self._real(name)) != self._read[name]:
                yield f"{name} changed during the run"
        for name in named:  # the code that names it may have been imported only during this trial
            if status(self._real(name)) != self._named[name] or self._changed_in_trial(self._real(name)):
                yield f"{name} changed during the run"
        before, after = self._maybe_read_unseen(self._listings), self._maybe_read_unseen(now)
        for path in sorted((before.keys() | after.keys()) - self._made - self._outputs):
            if before.get(path) != after.get(path):
                advice = "" if is_native(path.name) else " (if it is a log, end its name in .log)"
                yield f"{path} changed during the run{advice}"
        for name, listing in now.items():
            if not listing.entered:
                yield f"{name} cannot be listed, or has more than {MAX_ENTRIES:,} entries"

    def _shared_files(self, named: list[str], now: dict[str, Listing]) -> Iterator[Path]:
        """Yield each file outside the private folders that this trial may have written and then read."""
        yield from self._read_back
        for path in [*self._maybe_read_unseen(now), *map(self._real, named)]:
            if path not in self._logs and self._changed_in_trial(path):
                yield path

    def _may_be_input(self, name: str) -> bool:
        real = self._real(name)
        return real not in self._made and real not in self._outputs and not os.path.isdir(real)

    def _maybe_read_unseen(self, listings: dict[str, Listing]) -> dict[Path, Status]:
        return {
            listing.folder / name: found
            for listing in listings.values()
            for name, found in listing.files.items()
            if self._ran_program or is_native(name)
        }

    def _read_natively(self, named: Iterable[str]) -> list[str]:
        """Return those of the named files that are in a format whose reader the plugin's code mentions."""
        code = b"".join([self.plugin.pickled, *self.plugin.importer.code.values()])
        readers = {name: NATIVE_FORMATS.get(Path(name).suffix.lower()) for name in named}
        return [name for name, reader in readers.items() if reader and re.search(reader.encode(), code)]

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record one of Python's audit events."""
        if event == "open" and (path := _as_path(arguments[0])):
            self._note_opened(path, flags=arguments[2])
        elif event == "os.rename" and (path := _as_path(arguments[1])):
            self._note_opened(path, os.O_WRONLY)
        elif event in ("sqlite3.connect", "ctypes.dlopen") and (path := _as_path(arguments[0])):
            self._note_opened(path, os.O_RDONLY)
        elif event in ("os.listdir", "os.scandir") and (path := _as_path(arguments[0] or ".")):
            if _is_input(path) and not _is_called_by("importlib", "hashbench.plugins"):
                name = self._name(path)
                if name not in self._listed and not self._is_private(self._real(name)):
                    self._listed[name] = self._stamps(self._real(name))
        elif event == "os.fork":  # as a DataLoader does. What the child opens is heard only there
            self._ran_program = True
        elif event in _COMMAND_ARGUMENT and not _is_called_by("ctypes.util", "platform"):
            self._note_program(arguments[_COMMAND_ARGUMENT[event]])

    def _note_opened(self, path: Path, flags: int) -> None:
        is_bytecode = path.suffix == ".pyc" and path.parent.name == "__pycache__"
        if is_bytecode and is_users(str(path)) and _is_called_by("importlib"):
            raise FileNotFoundError(path)  # so Python reads the source, which is never stale and is seen here
        if not _is_input(path) or os.path.isdir(path):
            return
        name, reads = self._name(path), not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
        if self._is_private(path):
            if reads and self.private and self.private.name_of(path) and not self.private.is_written(path):
                self._note(self._read, name)
            return
        real = self._real(name)
        if not reads:
            self._note_written(real, appends=bool(flags & os.O_APPEND))
            return
        if real in self._written or self._changed_in_trial(real):
            self._read_back.append(real)
        elif not os.path.lexists(real) and self._changed_in_trial(real.parent):
            self._missed.append(real)
        if real not in self._written:
            self._note(self._read, name)

    def _note_written(self, path: Path, *, appends: bool) -> None:
        if appends:
            self._logs.add(path)
        if appends or (path not in self._written and os.path.exists(path)):
            self._outputs.add(path)
            self._made.discard(path)
        elif path not in self._outputs:
            self._made.add(path)
        if not appends:
            self._written.add(path)

    def _note_program(self, command: Any) -> None:
        self._ran_program = True
        parts = [os.fsdecode(part) for part in (command if isinstance(command, list | tuple) else [command])]
        words = {*parts, *re.findall(r"[\w./\\~-]+", " ".join(parts))} - {sys.executable}
        is_matlab = any(map(_MATLAB.search, parts))
        scripts = [str(path) for path in self._at_start if is_matlab and path.suffix == ".m"]
        for name in [*(name for word in words for name in self._spellings(word)), *scripts]:
            real = self._real(name)
            if os.path.isfile(real) and real not in self._written and not self._is_private(real):
                self._note(self._read, name)

    def _note_names_in_code(self) -> None:
        """Note each text in the plugin's code that may name a file, since any library might open it."""
        texts: list[object] = []
        for code in {self.plugin.pickled, *self.plugin.importer.code.values()} - self._searched_for_names:
            self._searched_for_names.add(code)
            with suppress(SyntaxError, ValueError):
                if code is self.plugin.pickled:
                    texts += [value for _, value, _ in pickletools.genops(code)]
                else:
                    texts += [
                        node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)
                    ]
        # A module counts only if it is imported, and a pickled class names the script that it came from.
        strings = {text for text in texts if isinstance(text, str) and not text.endswith(".py")}
        for text in strings:
            for name in self._spellings(text):
                if _FILE_NAME.fullmatch(text) or os.path.isfile(self._real(name)):
                    self._note(self._named, name)
        # A folder and a file in it are often two strings, as in os.path.join(ROOT, "weights.h5").
        self._strings |= strings
        if strings:
            folders = [text for text in self._strings if "/" in text or os.sep in text]
            for folder, file in product(folders, filter(is_native, self._strings)):
                for name in self._spellings(f"{folder}/{file}"):
                    if os.path.isfile(self._real(name)):
                        self._note(self._named, name)

    def _spellings(self, text: str) -> list[str]:
        """Return the files that a text may name: from the working folder, and from the plugin's."""
        path = Path(os.path.expanduser(text))
        if "\0" in text or "\n" in text or (is_log(path.name) and path.name != "a.out"):
            return []
        names = [self._name(absolute(path))] if path.is_absolute() else [path.as_posix()]
        names += [] if path.is_absolute() else [str(absolute(self.plugin.folder / path))]
        return [name for name in names if _is_input(self._real(name))]

    def _note(self, files: dict[str, Status | None], name: str) -> None:
        if name not in files:
            real = self._real(name)
            files[name] = self._at_start.get(real) or status(real)

    def _name(self, path: Path) -> str:
        return (self.private and self.private.name_of(path)) or str(path)

    def _real(self, name: str) -> Path:
        return absolute(self._working_folder / name)

    def _is_private(self, path: Path) -> bool:
        return self._scratch is not None and Path(os.path.realpath(path)).is_relative_to(self._scratch)

    def _changed_in_trial(self, path: Path) -> bool:
        found = status(path)
        return found is not None and found != self._at_start.get(path) and found.changed_ns >= self._began_ns


def _names_within(paths: set[Path], folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_relative_to(folder))


def _as_path(value: object) -> Path | None:
    if not isinstance(value, str | bytes | os.PathLike) or "\0" in os.fsdecode(value):
        return None  # such as a file descriptor
    return absolute(os.fsdecode(value))


def _is_input(path: Path) -> bool:
    return is_users(str(path)) and not _NEVER_INPUTS.search(path.as_posix())


def _is_called_by(*modules: str) -> bool:
    """Return whether one of these modules, and not the user's code, is the nearest cause of an event."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        name = frame.f_globals.get("__name__") or ""
        if name != __name__ and name.startswith(modules):
            return True
        if is_users(frame.f_code.co_filename):
            break
    return False


_watchers: list[Watcher] = []
_thread = threading.local()


def current_watcher() -> Watcher | None:
    """Return the watcher of the plugin that is running, if one is."""
    return _watchers[-1] if _watchers else None


@contextmanager
def unwatched() -> Iterator[None]:
    """Leave out what this thread opens within the block, since that is hashbench's and not the plugin's."""
    was_unwatched, _thread.is_unwatched = getattr(_thread, "is_unwatched", False), True
    try:
        yield
    finally:
        _thread.is_unwatched = was_unwatched


@cache
def _install_hook() -> None:
    """Python cannot remove an audit hook, so one serves for the life of the process."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _watchers and event in _HEARD and not getattr(_thread, "is_unwatched", False):
            with unwatched():
                _watchers[-1].hear(event, arguments)

    sys.addaudithook(hook)

"""What a trial really used: the modules that it imported, the libraries' versions, the files that it opened.

A footprint maps each of these to its stamp, and a cached result holds while every stamp does.

Python's audit hooks report opened files, but report an import only the first time that a process makes it.
So `__import__` is wrapped too, and a later trial inherits what an earlier one imported on its behalf.
"""

import builtins
import importlib._bootstrap
import os
import re
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, wraps
from importlib.util import resolve_name
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeAlias

from hashbench.methods.sources import (
    ABSENT,
    absolute,
    file_stamp,
    is_users,
    libraries_of,
    module_stamp,
    modules_of,
)
from hashbench.methods.sources import library_version as library_version
from hashbench.methods.sources import source_digest as source_digest

if TYPE_CHECKING:
    from hashbench.methods.registry import MethodReference

# Its keys are "module:NAME", "library:NAME", "file:PATH", "named:PATH" (a folder that was listed, or a file
# that may have been opened unseen), and "home", whose value is the folder where the plugin was.
Footprint: TypeAlias = dict[str, str]

_ALWAYS_USED = ("numpy", "scipy", "numba")
_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")
_COMPILED_CODE = (".pyc", ".nbi", ".nbc")
_FILE_NAME = re.compile(r"[\w/-]{1,200}\.[a-z][a-z0-9]{1,11}")
_CHANGED = "changed"

# These open files in C or Rust, which the audit hooks do not see.
_NATIVE_READERS = {
    "h5py": ["File.__init__"],
    "torch": ["jit.load"],
    "safetensors": ["safe_open"],
    "faiss": ["read_index", "read_index_binary", "read_VectorTransform"],
    "cv2": ["imread"],
    "pyarrow.parquet": ["read_table", "ParquetFile.__init__"],
    "onnxruntime": ["InferenceSession.__init__"],
}
_EVENTS_THAT_NAME_FILES = {"os.listdir", "os.scandir", "sqlite3.connect", "ctypes.dlopen", "subprocess.Popen"}


@contextmanager
def watching(method: "MethodReference", parameters: Mapping[str, Any] | None = None) -> Iterator[Footprint]:
    """Load and run a method inside this block. The footprint that it yields is filled when the block ends."""
    _install_hooks()
    footprint: Footprint = {}
    if method.plugin is None:
        yield footprint
        footprint |= _code_stamps([method.module], through_libraries=False)
        return
    with method.plugin.running() as record:
        record.note_names((parameters or {}).values(), method.plugin.folder)
        yield footprint
    record.imported.update(ancestor.__module__ for ancestor in method.load().__mro__)
    footprint |= _code_stamps(record.imported, through_libraries=True)
    footprint |= record.stamps() | {"home": str(method.plugin.folder)}
    if package := method.plugin.installed_package:
        modules = [name for name in list(sys.modules) if name.partition(".")[0] == package]
        footprint |= {f"module:{name}": _loaded_stamp(name) for name in modules}


class Surroundings:
    """Stamps as one run finds them. Each is taken once, so all the trials that a run accepts agree."""

    def __init__(self) -> None:
        ours = [*modules_of("hashbench.core"), *modules_of("hashbench.methods")]
        self._stamps = {f"module:{name}": module_stamp(name) for name in ours}
        self._only_on_workers: Footprint = {}

    def differences(self, method: "MethodReference", footprint: Footprint) -> list[str]:
        """The keys of `footprint` whose stamps do not hold here."""
        return [key for key, stamp in footprint.items() if self._stamps_of(key, method, footprint) - {stamp}]

    def conflict(self, method: "MethodReference", footprint: Footprint) -> str | None:
        """Why a trial that has just run cannot stand in one table with the others, if it cannot."""
        for key in self.differences(method, footprint):
            kind, _, name = key.partition(":")
            if kind == "module":
                return (
                    f"this worker's source of {name} is not the one that the run began with. "
                    "Install the same version everywhere, restart the workers, and run again"
                )
            if kind == "file":
                unseen = self._stamps_of(key, method, footprint) == {ABSENT} and footprint[key] != _CHANGED
                if not unseen or self._only_on_workers.setdefault(key, footprint[key]) != footprint[key]:
                    return f"{name} changed during the run, or differs between machines. Run again"
        return None

    def _stamps_of(self, key: str, method: "MethodReference", footprint: Footprint) -> set[str]:
        kind, _, name = key.partition(":")
        if kind in ("module", "library"):
            return {self._once(key, module_stamp if kind == "module" else library_version, name)}
        if kind == "home" or method.plugin is None:
            return set()
        plugin = method.plugin

        def stamp(path: Path) -> str:
            return plugin.stamp_of_copy(path) or self._once(str(path), file_stamp, path)

        path, home = Path(name), Path(footprint["home"])
        if not path.is_absolute() or home == plugin.folder or home.anchor != path.anchor:
            return {stamp(path)}
        # The plugin has moved. It may name the file by its full path, or from its own folder.
        there, here = stamp(path), stamp(absolute(plugin.folder / os.path.relpath(path, home)))
        if not path.is_relative_to(home):
            return {there, here} - {ABSENT} or {ABSENT}
        return {here} if path.suffix == ".py" or there == ABSENT else {here, there}

    def _once(self, key: str, stamp: Callable[[Any], str], subject: object) -> str:
        if key not in self._stamps:
            self._stamps[key] = stamp(subject)
        return self._stamps[key]


@dataclass
class Record:
    """What a plugin has used in this process. It only grows, since a plugin may keep what it once read."""

    imported: set[str] = field(default_factory=set)
    code: dict[Path, str] = field(default_factory=dict)  # the stamps of its own modules
    _read: dict[Path, tuple[object, str]] = field(default_factory=dict)  # each file's status and stamp
    _named: dict[Path, tuple[object, str]] = field(default_factory=dict)
    _written: set[Path] = field(default_factory=set)

    def note_read(self, path: Path) -> None:
        """Call it before the file is read."""
        if path not in self._read and path not in self._written and _is_input(path):
            self._read[path] = _status(path), file_stamp(path)

    def note_written(self, path: Path) -> None:
        """What a plugin writes is a result, and not an input."""
        self._written.add(path)

    def note_names(self, values: Iterable[object], folder: Path | None = None) -> None:
        """Note each value that names a file, as it stands or from `folder`: any library might open it."""
        for value in values:
            if isinstance(value, list | tuple):
                self.note_names(value, folder)
            elif isinstance(value, str | Path):
                for path in {Path(value), (folder or Path()) / value}:
                    # One that is not there yet may be looked for with `exists`, which no hook reports.
                    if os.path.isfile(path) or _FILE_NAME.fullmatch(str(value)):  # noqa: PTH113 (any text)
                        self.note_named(path)

    def note_named(self, path: Path) -> None:
        """Note a file or a folder that the plugin may depend on."""
        if path not in self._named and _is_input(path):
            self._named[path] = _status(path), file_stamp(path)

    def stamps(self) -> Footprint:
        """Of the plugin's own modules and files."""
        stamps = {}
        written = {absolute(path) for path in self._written}
        for kind, files in (("named", self._named), ("file", self._read)):
            for path, (status, stamp) in list(files.items()):
                if absolute(path) in self.code:
                    continue
                if _status(path) == status or file_stamp(path) == stamp:
                    if absolute(path) not in written or kind == "file":
                        stamps[f"{kind}:{path}"] = stamp
                elif absolute(path) not in written and (kind, stamp) != ("named", ABSENT):
                    stamps[f"{kind}:{path}"] = _CHANGED
        return stamps | {f"file:{path}": stamp for path, stamp in self.code.items()}


def _is_input(path: Path) -> bool:
    place = str(absolute(path))
    return is_users(place) and not place.startswith(_SYSTEM_FOLDERS) and not place.endswith(_COMPILED_CODE)


def _status(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass
class _Recording:
    record: Record
    callers: set[FrameType]  # those that were running when it began
    other_threads: set[int | None]


_recording: _Recording | None = None


@contextmanager
def recording(record: Record) -> Iterator[None]:
    """Add to `record` what this thread uses, and the threads that it starts. Only one may at a time."""
    global _recording
    _install_hooks()
    callers = {frame for frame, _ in traceback.walk_stack(sys._getframe())}
    other_threads = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
    earlier, _recording = _recording, _Recording(record, callers, other_threads)
    try:
        _wrap_native_readers()
        yield
    finally:
        _recording = earlier


def is_recorded() -> bool:
    """Whether this thread is running a plugin."""
    return _current() is not None


def _current() -> _Recording | None:
    current = _recording
    return current if current and threading.get_ident() not in current.other_threads else None


# Imports. The graph has a node for each of hashbench's modules, and one for each other package.

_imports: defaultdict[str, set[str]] = defaultdict(set)
_loaded_early: set[str] = set()  # before the hooks, so their imports were not seen


@cache
def _install_hooks() -> None:
    """For the life of the process. A run of built-in methods does this only in its workers."""
    _loaded_early.update(filter(_is_ours, list(sys.modules)))
    for name in _loaded_early:
        _loaded_stamp(name)
    import_statement, import_module = builtins.__import__, importlib._bootstrap._gcd_import  # type: ignore[attr-defined]

    def noting_statement(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        module = import_statement(name, globals, locals, fromlist, level)
        importer = globals or {}
        if level:
            name = resolve_name("." * level + name, importer.get("__package__") or importer["__name__"])
        names = [name, *(f"{name}.{part}" for part in fromlist or () if f"{name}.{part}" in sys.modules)]
        # C code passes a list. It looks up one of our modules only to pickle a class that is already in use.
        if not (isinstance(fromlist, list) and _is_ours(name)):
            _imports[_node(importer.get("__name__") or "")].update(map(_node, names))
        _note_imported(names)
        return module

    def noting_call(name: str, package: str | None = None, level: int = 0) -> Any:
        module = import_module(name, package, level)
        _note_imported([resolve_name("." * level + name, package)])
        return module

    builtins.__import__ = noting_statement
    importlib._bootstrap._gcd_import = noting_call  # type: ignore[attr-defined]
    sys.addaudithook(_audit)


def _note_imported(names: list[str]) -> None:
    for name in filter(_is_ours, names):
        _loaded_stamp(name)
    if current := _current():
        current.record.imported.update(names)
        _wrap_native_readers()


@cache
def _loaded_stamp(module: str) -> str:
    """Taken when the module is loaded, since its file may be edited while the process lives."""
    return module_stamp(module)


def _is_ours(module: str) -> bool:
    return module.startswith("hashbench.")


def _node(module: str) -> str:
    return module if _is_ours(module) else module.partition(".")[0]


def _code_stamps(modules: Iterable[str], *, through_libraries: bool) -> Footprint:
    """Of hashbench's modules and the libraries that importing `modules` has led to."""
    stamps: Footprint = {}
    waiting, seen = {*map(_node, modules), *_ALWAYS_USED}, {"", "hashbench", *sys.stdlib_module_names}
    while waiting := waiting - seen:
        seen.add(node := waiting.pop())
        if not _is_ours(node):
            libraries = (node,) if node in _ALWAYS_USED else libraries_of(node)
            stamps |= {f"library:{name}": _loaded_version(name) for name in libraries}
            if libraries and through_libraries:
                waiting |= {name for name in set(_imports[node]) if not _is_ours(name)}
            continue
        # A family's __init__ only lists its methods, and one more method changes none of the others.
        if not (node.startswith("hashbench.methods") and hasattr(sys.modules.get(node), "METHODS")):
            stamps[f"module:{node}"] = _loaded_stamp(node)
        waiting |= _imports[node]
        if node in _loaded_early:  # the layers allow it only its own package and core
            layers = (".".join(node.split(".")[:2]), "hashbench.core")
            waiting |= {name for name in _loaded_early if name.startswith(layers)}
    return dict(sorted(stamps.items()))


_loaded_version = cache(library_version)


# Opened files.


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _recording is None:
        return
    if event == "open":
        path, _, flags = arguments
        reads = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
        _note_opened(path, reads=reads, writes=bool(flags & (os.O_WRONLY | os.O_RDWR)))
    elif event == "os.rename":
        _note_opened(arguments[1], reads=False, writes=True)
    elif event in _EVENTS_THAT_NAME_FILES:
        with _plugins_record() as record:
            if record and event.startswith("os.") and isinstance(arguments[0], str | Path):
                record.note_named(Path(arguments[0]))
            elif record:
                record.note_names(arguments[:2])


def _note_opened(file: object, *, reads: bool, writes: bool) -> None:
    if isinstance(file, str | bytes | os.PathLike):
        with _plugins_record() as record:
            if record and reads:
                record.note_read(Path(os.fsdecode(file)))
            if record and writes:
                record.note_written(Path(os.fsdecode(file)))


@contextmanager
def _plugins_record() -> Iterator[Record | None]:
    """The record, if the user's code asked for what is happening. The harness and imports open files too."""
    current = _current()
    if current is None:
        yield None
        return
    for frame, _ in traceback.walk_stack(sys._getframe()):
        file = frame.f_code.co_filename
        if (
            frame in current.callers
            or file.startswith("<frozen importlib")
            or frame.f_code is file_stamp.__code__
        ):
            yield None
            return
        if is_users(file):
            break
    yield current.record


_unwrapped_libraries = set(_NATIVE_READERS)


def _wrap_native_readers() -> None:
    for library in [name for name in tuple(_unwrapped_libraries) if name in sys.modules]:
        module = sys.modules[library]
        if module is None or getattr(module.__spec__, "_initializing", False):
            continue
        _unwrapped_libraries.discard(library)
        for reader in _NATIVE_READERS[library]:
            owner, _, name = reader.rpartition(".")
            with suppress(AttributeError):  # not every version has each
                holder = getattr(module, owner) if owner else module
                setattr(holder, name, _noting_first_path(getattr(holder, name)))


def _noting_first_path(reader: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(reader, updated=())
    def noting(*args: Any, **kwargs: Any) -> Any:
        texts = [value for value in (*args, *kwargs.values()) if isinstance(value, str | bytes | Path)]
        if texts and (not isinstance(texts[0], bytes) or b"\0" not in texts[0]):
            mode = kwargs.get("mode", texts[1] if len(texts) > 1 else "r")  # h5py's
            creates = mode in ("w", "w-", "x")
            _note_opened(texts[0], reads=not creates, writes=creates or mode in ("a", "r+"))
        return reader(*args, **kwargs)

    return noting

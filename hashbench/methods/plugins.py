"""A user's method: in a file, behind an entry point, or given as a class.

The Python files around it are read once, when it is located. Those copies travel to workers and are what
runs, so an edit during a run cannot give a wrong number. Which of them matter is for the footprint to say.
"""

import os
import sys
import threading
import traceback
import uuid
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from hashbench.core.errors import InputError
from hashbench.methods import class_objects
from hashbench.methods.footprints import Record, is_recorded, recording
from hashbench.methods.sources import absolute, code_stamp, file_stamp, is_users, module_file

_COMPILED = tuple(EXTENSION_SUFFIXES)
_FILE_MODULE = "hashbench_plugin_"  # and then the file's name, which may be random.py
_NEVER_COPIED = {*sys.stdlib_module_names, "hashbench", "__main__", "__mp_main__"}

# A plugin may sit in a home folder. What lies past these limits travels only if loading the plugin ran it.
COPIED_BYTES = 2_000_000
COPIED_FOLDERS = 200
_ENTRIES_READ = 10_000  # of a folder, which may hold a million photos


@dataclass(frozen=True)
class Plugin:
    """All that another process needs to run a user's method."""

    module: str
    folder: Path
    file: Path | None = None  # if it was named by its file
    pickled: bytes = field(default=b"", repr=False)  # if it was given as a class
    installed_package: str | None = None  # if an entry point leads among the installed libraries
    roots: list[Path] = field(default_factory=list, compare=False)  # where else the user's modules are
    copies: dict[Path, bytes] = field(default_factory=dict, compare=False, repr=False)
    # Each reading starts afresh, even in a worker that outlives the run: its files may have changed.
    reading: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def from_file(cls, path: Path) -> "Plugin":
        """Read and run a Python file."""
        if not path.is_file():
            raise InputError(f"there is no file {path}.")
        path = path.resolve()
        return cls(_FILE_MODULE + path.stem.replace(".", "_"), path.parent, path)._copied()

    @classmethod
    def from_module(cls, module: str) -> "Plugin":
        """Import the module of an entry point."""
        package = module.partition(".")[0]
        path = module_file(package)
        if path and is_users(str(path)):  # an editable install
            return cls(module, path.parents[path.stem == "__init__"])._copied()
        return cls(module, Path.cwd(), installed_package=package)

    @classmethod
    def from_class(cls, method: type) -> "Plugin":
        """Take a class as it stands in memory."""
        file = getattr(sys.modules.get(method.__module__), "__file__", None)
        folder = absolute(file).parent if file and is_users(file) else Path.cwd()
        plugin = cls(method.__module__, folder, pickled=class_objects.pickled(method))
        # Unpickling it here would tie the class's own functions to copies of the user's variables.
        _session(plugin).names = {method.__name__: method}
        return plugin._copied()

    def load(self) -> Mapping[str, Any]:
        """The names that it defines. Its code runs once in each process."""
        session = _session(self)
        if session.names is None:
            with self.running() as record, redirect_stdout(sys.stderr):
                session.names = self._run()
                record.note_names(session.names.values(), self.folder)
            for value in session.names.values():
                if isinstance(value, type) and value.__module__ in session.modules and not self.pickled:
                    _loaded_by[value] = session
        return session.names

    @contextmanager
    def running(self) -> Iterator[Record]:
        """Within the block, the user's modules come from the copies, and what they use is recorded."""
        session = _session(self)
        with _IMPORTER.serving(session), recording(session.record):
            yield session.record

    def loaded_code(self) -> dict[str, str]:
        """The stamps of the modules that loading it ran, by their paths from its folder."""
        self.load()
        return {_relative(path, self.folder): stamp for path, stamp in _session(self).code_at_load.items()}

    def stamp_of_copy(self, path: Path) -> str | None:
        """None if it has no copy of that file."""
        return code_stamp(self.copies[path]) if path in self.copies else None

    def _run(self) -> Mapping[str, Any]:
        try:
            names = (
                class_objects.unpickled(self.pickled) if self.pickled else vars(import_module(self.module))
            )
        except SyntaxError as error:
            raise InputError(f"{error.filename or self.file}:{error.lineno or 1}: {error.msg}.") from None
        except (Exception, SystemExit) as error:
            own = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
            place = f"{own[-1].filename}:{own[-1].lineno}" if own else self.file or self.module
            raise InputError(f"{place}: importing it raised {type(error).__name__}: {error}") from None
        _session(self).code_at_load = dict(sorted(_session(self).record.code.items()))
        return names

    def _copied(self) -> "Plugin":
        self._copy_from([self.folder])
        self.load()  # which may add its helpers' folders to sys.path
        on_path = [absolute(entry) for entry in _session(self).path or sys.path]
        of_helpers = [_root(name, module) for name, module in _session(self).modules.items()]
        roots = dict.fromkeys(root for root in (*on_path, *of_helpers) if root and is_users(str(root)))
        self.roots.extend(roots)
        self._copy_from(self.roots)
        return self

    def _copy_from(self, roots: list[Path]) -> None:
        """Nearest first, for a helper that is imported only during the fit."""
        folders, room = deque(roots), COPIED_BYTES - sum(map(len, self.copies.values()))
        for _ in range(COPIED_FOLDERS):
            with suppress(OSError, IndexError), os.scandir(folders.popleft()) as entries:
                for entry in sorted(islice(entries, _ENTRIES_READ), key=lambda entry: entry.name):
                    path = Path(entry.path)
                    if entry.is_dir():
                        if entry.name.isidentifier() and entry.name != "__pycache__" and is_users(entry.path):
                            folders.append(path)
                    elif path.suffix == ".py" and entry.is_file() and entry.stat().st_size <= room:
                        room -= (
                            0 if path in self.copies else len(self.copies.setdefault(path, path.read_bytes()))
                        )


def sources_of(method: type) -> dict[str, str]:
    """Stamps of the user's code and files behind a class, for a saved model to keep. Empty if it is ours."""
    if session := _loaded_by.get(method):
        used = {key.partition(":")[2]: stamp for key, stamp in session.record.stamps().items()}
        files = {
            name: stamp
            for name, stamp in used.items()
            if Path(name).is_file() or Path(name) in session.record.code
        }
        definitions: dict[str, str] = {}
    else:
        files, definitions = class_objects.source_stamps(method, "__main__")
    folder = _folder_of(method)
    return {_relative(absolute(name), folder): stamp for name, stamp in files.items()} | definitions


def changed_sources(stored: Mapping[str, str], method: type) -> list[str]:
    """Those of an earlier `sources_of` that are not what `method` would use now."""
    # A script that saved a model may be named as a plugin to load it.
    loaded = sources_of(method) | class_objects.source_stamps(method, method.__module__)[1]
    now = {name: loaded.get(name) or file_stamp(_folder_of(method) / name) for name in stored}
    return [name for name, then in stored.items() if now[name] != then and not _renamed(name, then, loaded)]


def _renamed(name: str, stamp: str, loaded: Mapping[str, str]) -> bool:
    return name.endswith(".py") and name not in loaded and stamp in loaded.values()


def _folder_of(method: type) -> Path:
    if session := _loaded_by.get(method):
        return session.plugin.folder
    file = getattr(sys.modules.get(method.__module__), "__file__", None)
    return absolute(file).parent if file else Path.cwd()


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()


def _root(name: str, module: ModuleType) -> Path | None:
    """The folder from which a module was imported."""
    file = vars(module).get("__file__")
    parents = Path(file).parents if file else ()
    depth = name.count(".") + hasattr(module, "__path__")
    return parents[depth] if depth < len(parents) else None


@dataclass(eq=False)
class _Session:
    """A plugin in this process. Its modules are its own, so that each is seen to be loaded."""

    plugin: Plugin
    record: Record = field(default_factory=Record)
    modules: dict[str, ModuleType] = field(default_factory=dict)
    path: list[str] = field(default_factory=list)  # sys.path, as it left it
    names: Mapping[str, Any] | None = None
    code_at_load: dict[Path, str] = field(default_factory=dict)

    def code(self, file: str) -> CodeType:
        """Never from Python's bytecode cache, which an edit within a second would outwit."""
        path, copies = absolute(file), self.plugin.copies
        if path not in copies:
            copies[path] = path.read_bytes()
        self.record.code[path] = code_stamp(copies[path])
        code = compile(copies[path], file, "exec", dont_inherit=True)
        self.record.note_names(_constants(code), path.parent)
        return code

    def find(self, name: str, package_folders: Sequence[str] | None) -> ModuleSpec | None:
        """As Python would if the plugin were a script, and all its copies were on the disk."""
        plugin, stem = self.plugin, name.rpartition(".")[2]
        if plugin.file and name == plugin.module:
            return self._spec(name, plugin.file)
        if plugin.installed_package or name.partition(".")[0] in _NEVER_COPIED:
            return None
        on_path: list[str | Path] = [plugin.folder, *sys.path, *self.path, *plugin.roots]
        parts = []  # a folder with no __init__.py is a package too, unless a module has its name
        for folder in dict.fromkeys(map(absolute, on_path if package_folders is None else package_folders)):
            if folder == plugin.folder or is_users(str(folder)):
                for path in (folder / stem / "__init__.py", folder / f"{stem}.py"):
                    if path in plugin.copies or path.is_file():
                        return self._spec(name, path)
                inside = f"{folder / stem}{os.sep}"
                if any(str(path).startswith(inside) for path in plugin.copies):
                    parts.append(str(folder / stem))
            if spec := PathFinder.find_spec(name, [str(folder)]):
                if spec.loader:
                    return spec if folder == plugin.folder or not is_recorded() else None
                parts.append(str(folder / stem))
        others = (finder for finder in sys.meta_path if finder not in (_IMPORTER, PathFinder))
        if not any(map(is_users, parts)) or any(finder.find_spec(name, package_folders) for finder in others):
            if package_folders is None:  # a helper may be optional, and be written later
                self.record.note_named(plugin.folder / f"{stem}.py")
            return None
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = list(dict.fromkeys(parts))
        return spec

    def _spec(self, name: str, path: Path) -> ModuleSpec | None:
        return spec_from_file_location(name, path, loader=_CopyLoader(name, str(path), self))


class _CopyLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, session: _Session) -> None:
        super().__init__(name, path)
        self.session = session

    def get_code(self, fullname: str) -> CodeType:
        return self.session.code(self.path)


def _constants(code: CodeType) -> Iterator[object]:
    for constant in code.co_consts:
        yield from _constants(constant) if isinstance(constant, CodeType) else [constant]


_session = lru_cache(maxsize=32)(_Session)
_loaded_by: WeakKeyDictionary[type, _Session] = WeakKeyDictionary()


class _Importer:
    """Serves one plugin at a time, since two may have helpers of the same name."""

    def __init__(self) -> None:
        self.session: _Session | None = None
        self._running = False
        self._lock = threading.RLock()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self.session is None or (self._running and not is_recorded()):
            return None
        return self.session.find(name, path)

    @contextmanager
    def serving(self, session: _Session) -> Iterator[None]:
        """Afterwards it is asked last, for a fit that the user starts in this process."""
        with self._lock:
            if self._running and session is self.session:
                yield
                return
            _load_files_from_copies()
            set_aside, _ = _users_modules()
            for name, module in set_aside.items():
                del sys.modules[name]
                if isinstance(loader := vars(module).get("__loader__"), _CopyLoader):
                    loader.session.modules[name] = module
            served = self.session.modules if self.session else {}
            set_aside = {name: module for name, module in set_aside.items() if served.get(name) is not module}
            sys.modules.update(session.modules)
            outer, path = self.session if self._running else None, list(sys.path)
            sys.path[:] = session.path or path
            self._take_place(session, running=True)
            try:
                yield
            finally:
                session.modules, compiled = _users_modules()
                session.path, sys.path[:] = list(sys.path), path
                session.record.note_names(compiled)
                sys.modules.update(set_aside | (outer.modules if outer else {}))
                self._take_place(outer or session, running=outer is not None)

    def _take_place(self, session: _Session, *, running: bool) -> None:
        self.session, self._running = session, running
        others = [finder for finder in sys.meta_path if finder is not self]
        sys.meta_path[:] = [self, *others] if running else [*others, self]


_IMPORTER = _Importer()


@cache
def _load_files_from_copies() -> None:
    """`spec_from_file_location` asks no finder, so the loader that it makes must know of the copies."""
    from_disk = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        if _IMPORTER.session and is_recorded() and is_users(str(loader.path)):
            return _IMPORTER.session.code(str(loader.path))
        return from_disk(loader, fullname)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _users_modules() -> tuple[dict[str, ModuleType], list[Path]]:
    """Those that can be loaded again, and the files of packages with compiled parts, which cannot."""
    places = {}
    for name, module in list(sys.modules.items()):
        spec = vars(module).get("__spec__") if type(module) is ModuleType else None
        if spec and name.partition(".")[0] not in _NEVER_COPIED:
            folders = spec.submodule_search_locations
            place = (
                spec.origin if spec.has_location else isinstance(folders, list) and next(iter(folders), "")
            )
            if place and (is_users(place) or name.startswith(_FILE_MODULE)):
                places[name] = place
    compiled = {name.partition(".")[0] for name, place in places.items() if place.endswith(_COMPILED)}
    modules = {name: sys.modules[name] for name in places if name.partition(".")[0] not in compiled}
    return modules, [Path(place) for name, place in places.items() if name not in modules]

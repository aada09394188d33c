"""Loading a user's method: from a file, from an entry point, or from a class.

The Python files around it are read once, when it is located. Those copies travel to the workers and are what
runs, so an edit during a run cannot mix two versions in one table.
"""

import logging
import os
import pickle
import random
import sys
import threading
import time
import traceback
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, spec_from_file_location
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.core.files import absolute, relative
from hashbench.core.stamps import code_stamp, source_stamp
from hashbench.plugins.fingerprint import file_stamp, is_users
from hashbench.plugins.pickling import FILE_MODULE, pickle_class, users_modules, value_stamp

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
    given_stamp: str = ""  # of that class, or of the installed package that an entry point leads to
    roots: list[Path] = field(default_factory=list, compare=False)  # where else the user's modules are
    copies: dict[Path, bytes] = field(default_factory=dict, compare=False, repr=False)
    reading: str = field(default_factory=lambda: uuid.uuid4().hex)  # the files may differ at the next one

    @classmethod
    def from_file(cls, path: Path) -> "Plugin":
        """Read and run a Python file."""
        if not path.is_file():
            raise InputError(f"there is no file {path}.")
        path = path.resolve()
        return _with_copies(cls(FILE_MODULE + path.stem.replace(".", "_"), path.parent, path))

    @classmethod
    def from_module(cls, module: str) -> "Plugin":
        """Import the module of an entry point."""
        spec = find_spec(module.partition(".")[0])
        place = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
        if not place:
            raise InputError(f"its entry point names the module {module}, which is not installed.")
        path = Path(place)
        if is_users(place):  # an editable install
            return _with_copies(cls(module, path.parent))
        stamp = source_stamp(path, "**/*.py") if path.is_dir() else file_stamp(path)
        return cls(module, Path.cwd(), given_stamp=stamp)

    @classmethod
    def from_class(cls, method: type) -> "Plugin":
        """Take a class as it stands in memory."""
        file = getattr(sys.modules.get(method.__module__), "__file__", None)
        folder = absolute(file).parent if file and is_users(file) else Path.cwd()
        plugin = cls(method.__module__, folder, None, pickle_class(method), value_stamp(method))
        plugin.importer.adopt(method)
        return _with_copies(plugin)

    @property
    def importer(self) -> "Importer":
        """The one that holds its modules in this process."""
        running = Importer.running
        return running if running and running.plugin.reading == self.reading else self._own_importer

    @cached_property
    def _own_importer(self) -> "Importer":
        return Importer(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_own_importer"}

    def load(self) -> Mapping[str, Any]:
        """Return the names that it defines. Its code runs once in each process."""
        return self.importer.load()

    def stamp(self) -> str:
        """Stamp the code that defines it. For a file and its helpers, every machine gives the same stamp."""
        self.load()
        return self.given_stamp or digest(self.importer.code_at_load)

    def written_to(self, folder: Path) -> "Plugin":
        """Write its copies under `folder`, for a machine that lacks them, and return the plugin there."""

        def moved(path: Path) -> Path:
            return folder.joinpath(*path.parts[1:])

        for path, code in self.copies.items():
            moved(path).parent.mkdir(parents=True, exist_ok=True)
            moved(path).write_bytes(code)
        return replace(
            self,
            folder=moved(self.folder),
            file=self.file and moved(self.file),
            roots=list(map(moved, self.roots)),
            copies={moved(path): code for path, code in self.copies.items()},
        )


@contextmanager
def process_restored() -> Iterator[None]:
    """Afterwards, undo what scripts often do as they are imported.

    They set environment variables, change folder, seed the global generators, and set up logging.
    """
    log = logging.getLogger()
    handlers, level = list(log.handlers), log.level
    variables, of_python, of_numpy = dict(os.environ), random.getstate(), np.random.get_state()  # noqa: NPY002
    torch = sys.modules.get("torch")
    of_torch = torch and torch.get_rng_state()
    try:
        with chdir(Path.cwd()), redirect_stderr(sys.stderr):
            yield
    finally:
        for handler in set(log.handlers) - set(handlers):
            handler.close()
        log.handlers[:] = handlers
        log.setLevel(level)
        for name in os.environ.keys() - variables.keys():
            del os.environ[name]
        os.environ.update(variables)
        random.setstate(of_python)
        np.random.set_state(of_numpy)  # noqa: NPY002
        if torch:
            torch.set_rng_state(of_torch)


def _with_copies(plugin: Plugin) -> Plugin:
    _copy_code([plugin.folder], plugin.copies)
    plugin.load()  # which may add its helpers' folders to sys.path
    on_path = map(absolute, plugin.importer.path or sys.path)
    of_helpers = [_root(name, module) for name, module in plugin.importer.modules.items()]
    plugin.roots.extend(
        dict.fromkeys(root for root in (*on_path, *of_helpers) if root and is_users(str(root)))
    )
    _copy_code(plugin.roots, plugin.copies)
    return plugin


def _copy_code(roots: list[Path], copies: dict[Path, bytes]) -> None:
    """Add the Python files under `roots`, nearest first, since a helper may be imported only in the fit."""
    folders, room = deque(roots), COPIED_BYTES - sum(map(len, copies.values()))
    for _ in range(COPIED_FOLDERS):
        with suppress(OSError, IndexError), os.scandir(folders.popleft()) as entries:
            for entry in sorted(islice(entries, _ENTRIES_READ), key=lambda entry: entry.name):
                path = Path(entry.path)
                if entry.is_dir():
                    if entry.name.isidentifier() and entry.name != "__pycache__" and is_users(entry.path):
                        folders.append(path)
                elif path.suffix == ".py" and path not in copies and entry.is_file():  # noqa: SIM102
                    if entry.stat().st_size <= room:
                        copies[path] = path.read_bytes()
                        room -= len(copies[path])


def _root(name: str, module: ModuleType) -> Path | None:
    """Return the folder from which a module was imported."""
    file = vars(module).get("__file__")
    parents = Path(file).parents if file else ()
    depth = name.count(".") + hasattr(module, "__path__")
    return parents[depth] if depth < len(parents) else None


class Importer:
    """A plugin's modules in this process. They can be imported only within `with importer():`.

    A worker stays within that block. The user's own process enters it for each call to the method, so two
    plugins can each have a `utils.py`, and neither leaves anything in `sys.modules` or `sys.path`.
    """

    running: "Importer | None" = None
    _one_at_a_time = threading.RLock()

    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.modules: dict[str, ModuleType] = {}
        self.path: list[str] = []  # sys.path, as the plugin left it
        self.code: dict[Path, bytes] = {}  # of the modules that it has run
        self.module_names: set[str] = set()  # of the same
        self.code_at_load: dict[str, str] = {}  # stamps, by the path from the plugin's folder
        self.files_read: dict[str, str] = {}  # stamps, if a command has watched it
        self._made_ns = time.time_ns()
        self._names: Mapping[str, Any] | None = None
        self._is_idle = bool(plugin.given_stamp and not plugin.pickled)  # Python imports what is installed

    def adopt(self, method: type) -> None:
        """Serve a class that this process already has, with the modules that it has."""
        self._names, self._is_idle = {method.__name__: method}, True

    def load(self) -> Mapping[str, Any]:
        """Return the names that the plugin defines."""
        if self._names is None:
            with self(), redirect_stdout(sys.stderr):
                self._names = self._run()
            stamps = {
                relative(path, self.plugin.folder): code_stamp(code) for path, code in self.code.items()
            }
            self.code_at_load = dict(sorted(stamps.items()))
        return self._names

    def source(self, module: str, path: Path) -> bytes:
        """Return the code of a module that is about to run."""
        copies = self.plugin.copies
        if path not in copies:
            if path.stat().st_ctime_ns >= self._made_ns:
                return path.read_bytes()  # some libraries write a module and import it. It is not the user's
            copies[path] = path.read_bytes()
        self.code[path] = copies[path]
        self.module_names.add(module)
        return copies[path]

    def code_stamps(self) -> dict[str, str]:
        """Return the stamp of each module that it has run, by its whole path."""
        return {str(path): code_stamp(code) for path, code in self.code.items()}

    def _run(self) -> Mapping[str, Any]:
        plugin = self.plugin
        try:
            if not plugin.pickled:
                return vars(import_module(plugin.module))
            method = pickle.loads(plugin.pickled)
        except SyntaxError as error:
            raise InputError(f"{error.filename or plugin.file}:{error.lineno or 1}: {error.msg}.") from None
        except (Exception, SystemExit) as error:
            own = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]
            place = f"{own[-1].filename}:{own[-1].lineno}" if own else plugin.file or plugin.module
            raise InputError(f"{place}: importing it raised {type(error).__name__}: {error}") from error
        return {method.__name__: method}

    @contextmanager
    def __call__(self) -> Iterator[None]:
        if self._is_idle or Importer.running is self:
            yield
            return
        with self._one_at_a_time:
            outer, outer_path, outer_modules = Importer.running, list(sys.path), _take_users_modules()
            sys.modules.update(self.modules)
            sys.path[:] = self.path or [*outer_path, *map(str, [self.plugin.folder, *self.plugin.roots])]
            sys.meta_path.insert(sys.meta_path.index(outer or PathFinder), self)
            arguments, sys.argv = sys.argv, sys.argv[:1]  # a script's argparse must not be given ours
            Importer.running = self
            try:
                yield
            finally:
                Importer.running, sys.argv = outer, arguments
                sys.meta_path.remove(self)
                self.path, sys.path[:] = list(sys.path), outer_path
                self.modules = _take_users_modules()
                sys.modules.update(outer_modules)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        """A class that is pickled by value takes its helpers with it, so it needs no importer."""
        return partial, (nullcontext,)

    def publish(self) -> None:
        """Leave the plugin's own module in `sys.modules`, where pickle looks for a model's class."""
        package = self.plugin.module.partition(".")[0]
        sys.modules.update({name: m for name, m in self.modules.items() if name.partition(".")[0] == package})

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module as Python would if the plugin were a script, and all its copies were on the disk."""
        plugin, stem = self.plugin, name.rpartition(".")[2]
        if plugin.file and name == plugin.module:
            return self._spec(name, plugin.file)
        if name.partition(".")[0] in {*sys.stdlib_module_names, "hashbench"}:
            return None
        folders = [absolute(folder) for folder in ([str(plugin.folder), *sys.path] if path is None else path)]
        is_on_disk = False
        for folder in folders:
            if folder == plugin.folder or is_users(str(folder)):
                for file in (folder / stem / "__init__.py", folder / f"{stem}.py"):
                    if file in plugin.copies or file.is_file():
                        return self._spec(name, file)
            if spec := PathFinder.find_spec(name, [str(folder)]):
                if spec.loader:
                    return None
                is_on_disk = True
        # A folder with no __init__.py is a package too. Python finds it, unless only its copies are here.
        inside = tuple(f"{folder / stem}{os.sep}" for folder in folders)
        if is_on_disk or not any(str(file).startswith(inside) for file in plugin.copies):
            return None
        package = ModuleSpec(name, None, is_package=True)
        package.submodule_search_locations = [str(folder / stem) for folder in folders]
        return package

    def _spec(self, name: str, path: Path) -> ModuleSpec | None:
        return spec_from_file_location(name, path, loader=_CopyLoader(name, str(path), self))


class _CopyLoader(SourceFileLoader):
    """Compiles a module's copy. Python's bytecode cache would miss an edit that is made within a second."""

    def __init__(self, name: str, path: str, importer: Importer) -> None:
        super().__init__(name, path)
        self._importer = importer

    def get_code(self, fullname: str) -> CodeType:
        return compile(
            self._importer.source(fullname, absolute(self.path)), self.path, "exec", dont_inherit=True
        )


def _take_users_modules() -> dict[str, ModuleType]:
    """Remove the user's modules from `sys.modules`, but for packages with compiled parts, which load once."""
    places = users_modules()
    extensions = tuple(EXTENSION_SUFFIXES)
    compiled = {name.partition(".")[0] for name, place in places.items() if place.endswith(extensions)}
    return {name: sys.modules.pop(name) for name in places if name.partition(".")[0] not in compiled}

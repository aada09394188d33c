"""A method in a user's file.

The file, and the user's own modules that it imports, are read once. That copy is what the cache key
covers, what travels to a cluster and what runs, so an edit during a run cannot give a wrong number.
"""

import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from hashbench.core.errors import InputError
from hashbench.methods.sources import SourceFile, find_source, imported_names, imported_sources

_NEVER_COPIED = {*sys.stdlib_module_names, "hashbench"}


@dataclass(frozen=True)
class PluginFile:
    module: str
    sources: dict[str, SourceFile]

    @classmethod
    def read(cls, path: Path) -> "PluginFile":
        if not path.is_file():
            raise InputError(f"there is no file {path}.")
        path = path.resolve()
        module = f"hashbench_plugin_{path.stem.replace('.', '_')}"  # the file may be called random.py

        start = SourceFile(path, path.read_bytes())

        def beside(name: str) -> SourceFile | None:
            return None if name.partition(".")[0] in _NEVER_COPIED else find_source(name, path.parent)

        try:
            # It is run once first, because it may add its helpers' folder to sys.path.
            cls(module, imported_sources(module, start, beside)).load()
            return cls(module, imported_sources(module, start, lambda name: beside(name) or _users_own(name)))
        except InputError:
            raise
        except SyntaxError as error:
            raise InputError(f"{error.filename or path}:{error.lineno or 1}: {error.msg}.") from None
        except (ImportError, ValueError) as error:
            raise InputError(f"{path}: {error}.") from None

    def imported_from(self, package: str) -> set[str]:
        """The modules of an installed package that the plugin imports."""
        root = Path(import_module(package).__file__ or "").parents[1]
        named = {module for name, source in self.sources.items() for module in imported_names(name, source)}
        return {module for module in named if module.startswith(f"{package}.") and find_source(module, root)}

    def load(self) -> ModuleType:
        with _IMPORTER.serving(self.sources), redirect_stdout(sys.stderr):
            try:
                return import_module(self.module)
            except (Exception, SystemExit) as error:
                files = {str(source.path) for source in self.sources.values()}
                own = [
                    frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files
                ]
                place = f"{own[-1].filename}:{own[-1].lineno}" if own else self.sources[self.module].path
                raise InputError(f"{place}: importing it raised {type(error).__name__}: {error}") from None


def _users_own(module: str) -> SourceFile | None:
    """A module that can be imported from elsewhere than the installed libraries."""
    package = module.partition(".")[0]
    spec = None if package in _NEVER_COPIED | {"__main__"} else find_spec(package)
    places = list(spec.submodule_search_locations or filter(None, [spec.origin])) if spec else []
    if not places or {"site-packages", "dist-packages"}.intersection(Path(places[0]).parts):
        return None
    return find_source(module, Path(places[0]).resolve().parent)


def always_import_copies() -> None:
    """For a worker, where a helper that is imported late must be the copy too."""
    _IMPORTER.always_first = True


class _Importer(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """Imports modules from their copies. It keeps no bytecode, which an edit within a second would outwit."""

    def __init__(self) -> None:
        self.always_first = False
        self._lock = threading.RLock()
        self._sources: dict[str, SourceFile] = {}

    @contextmanager
    def serving(self, sources: dict[str, SourceFile]) -> Iterator[None]:
        """Afterwards it is asked last, so that in a notebook `reload` finds the edited file."""
        with self._lock:
            if sources != self._sources:
                for name in self._sources | sources:
                    sys.modules.pop(name, None)
                self._sources = sources
            self._take_place(first=True)
            try:
                yield
            finally:
                self._take_place(first=self.always_first)

    def _take_place(self, *, first: bool) -> None:
        others = [finder for finder in sys.meta_path if finder is not self]
        sys.meta_path[:] = [self, *others] if first else [*others, self]

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return spec_from_loader(fullname, self) if fullname in self._sources else None

    def get_filename(self, fullname: str) -> str:
        return str(self._sources[fullname].path)

    def get_data(self, path: str) -> bytes:
        return next(source.code for source in self._sources.values() if str(source.path) == path)


_IMPORTER = _Importer()

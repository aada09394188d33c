"""A method in a user's file.

The file, and the modules beside it that it imports, are read once. That copy is what the cache key
covers, what travels to a cluster and what runs, so an edit during a run cannot give a wrong number.
"""

import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType

from hashbench.core.errors import InputError
from hashbench.methods.sources import SourceFile, find_source, imported_names, imported_sources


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

        def wanted(name: str) -> bool:
            return name.partition(".")[0] not in {*sys.stdlib_module_names, "hashbench"}

        try:
            return cls(
                module, imported_sources(module, SourceFile(path, path.read_bytes()), path.parent, wanted)
            )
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
        with _IMPORTER.lock, redirect_stdout(sys.stderr):
            _IMPORTER.serve(self.sources)
            try:
                return import_module(self.module)
            except (Exception, SystemExit) as error:
                files = {str(source.path) for source in self.sources.values()}
                own = [
                    frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files
                ]
                place = f"{own[-1].filename}:{own[-1].lineno}" if own else self.sources[self.module].path
                raise InputError(f"{place}: importing it raised {type(error).__name__}: {error}") from None


class _Importer(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """Imports modules from their copies. It keeps no bytecode, which an edit within a second would outwit."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._sources: dict[str, SourceFile] = {}

    def serve(self, sources: dict[str, SourceFile]) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        if sources != self._sources:
            for name in self._sources | sources:
                sys.modules.pop(name, None)
            self._sources = sources

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return spec_from_loader(fullname, self) if fullname in self._sources else None

    def get_filename(self, fullname: str) -> str:
        return str(self._sources[fullname].path)

    def get_data(self, path: str) -> bytes:
        return next(source.code for source in self._sources.values() if str(source.path) == path)


_IMPORTER = _Importer()

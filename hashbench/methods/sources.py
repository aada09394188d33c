"""The source code that a module runs: its own, and that of the modules beside it that it imports."""

import ast
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from hashbench.core.arrays import digest

# These only gather names from below. Following them would tie every method to every importer.
_INDEXES = {"hashbench", "hashbench.datasets"}


class SourceFile(NamedTuple):
    path: Path
    code: bytes

    @property
    def is_package(self) -> bool:
        return self.path.name == "__init__.py"


def imported_sources(
    name: str, start: SourceFile, locate: Callable[[str], SourceFile | None]
) -> dict[str, SourceFile]:
    """`start`, and those of the modules that it imports, directly or not, that `locate` finds."""
    found, waiting = {name: start}, [name]
    while waiting:
        importer = waiting.pop()
        for module in imported_names(importer, found[importer]):
            if module not in found and (source := locate(module)):
                found[module] = source
                waiting.append(module)
    return dict(sorted(found.items()))


def digest_of(sources: dict[str, SourceFile]) -> str:
    """Line ends are left out, so that one version has one digest on every system."""
    return digest({name: source.code.replace(b"\r\n", b"\n") for name, source in sources.items()})


@cache
def installed_source_digest(module: str) -> str:
    """Of an importable module and what it imports from its own top-level package."""
    package = module.partition(".")[0]
    path = Path(import_module(module).__file__ or "")
    root = path.parents[module.count(".") + (path.stem == "__init__")]
    start = SourceFile(path, path.read_bytes())

    def locate(name: str) -> SourceFile | None:
        return find_source(name, root) if name.partition(".")[0] == package and name not in _INDEXES else None

    return digest_of(imported_sources(module, start, locate))


def find_source(module: str, root: Path) -> SourceFile | None:
    stem = root.joinpath(*module.split("."))
    for path in (stem / "__init__.py", stem.with_suffix(".py")):
        if path.is_file():
            return SourceFile(path, path.read_bytes())
    # A folder with no __init__.py is a package too.
    return SourceFile(stem / "__init__.py", b"") if any(stem.glob("*.py")) else None


@cache
def imported_names(importer: str, source: SourceFile) -> list[str]:
    if source.path.suffix != ".py":  # a compiled extension
        return []
    package = importer if source.is_package else importer.rpartition(".")[0]
    names = []
    for statement in _statements(ast.parse(source.code, source.path)):
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and (package or not statement.level):
            origin = resolve_name("." * statement.level + (statement.module or ""), package)
            names += [f"{origin}.{alias.name}" for alias in statement.names]
    # Importing a.b.c runs a and a.b too.
    return sorted({name.rsplit(".", cut)[0] for name in names for cut in range(name.count(".") + 1)})


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but it skips expressions, which are most of a tree and hold no imports."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)

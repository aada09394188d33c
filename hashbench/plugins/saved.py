"""The stamps of a user's sources that a saved model keeps, so that it is never loaded with other code."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hashbench.core.arrays import digest
from hashbench.core.files import absolute, relative
from hashbench.plugins.fingerprint import file_stamp, is_users
from hashbench.plugins.load import Importer, Plugin
from hashbench.plugins.watching import Watcher


@contextmanager
def noting_files_read(plugin: Plugin | None, parameters: Mapping[str, object]) -> Iterator[None]:
    """Have `sources_of` include the files that a plugin reads as it is loaded and fitted within the block."""
    if plugin is None:
        yield
        return
    importer = Importer(plugin)  # a new one, so that what it reads as it is imported is seen too
    with importer():
        watcher = Watcher(plugin, Path.cwd())
        with watcher.watching(value for value in parameters.values() if isinstance(value, str)):
            yield
        importer.files_read = watcher.unchanged_inputs()


def sources_of(method: type) -> dict[str, str]:
    """Return the stamps of the user's code and files behind a class. There are none if it is hashbench's."""
    definitions: dict[str, str] = {}
    if importer := _importer_of(method):
        files = importer.files_read | importer.code_stamps()
    else:
        files, definitions = _class_stamps(method, "__main__")
    folder = _folder_of(method)
    return {relative(absolute(name), folder): stamp for name, stamp in files.items()} | definitions


def changed_sources(stored: Mapping[str, str], method: type) -> list[str]:
    """Return the names in an earlier `sources_of` that are not what `method` would use now."""
    importer = _importer_of(method)
    with importer() if importer else nullcontext():
        # A script that saved a model may be named as a plugin to load it.
        loaded = sources_of(method) | _class_stamps(method, method.__module__)[1]
    now = {name: loaded.get(name) or file_stamp(_folder_of(method) / name) for name in stored}
    return [name for name, then in stored.items() if now[name] != then and not _renamed(name, then, loaded)]


def _renamed(name: str, stamp: str, loaded: Mapping[str, str]) -> bool:
    return name.endswith(".py") and name not in loaded and stamp in loaded.values()


def _importer_of(method: type) -> Importer | None:
    importer = vars(method).get("_own_imports")
    return importer if isinstance(importer, Importer) else None


def _folder_of(method: type) -> Path:
    if importer := _importer_of(method):
        return importer.plugin.folder
    file = getattr(sys.modules.get(method.__module__), "__file__", None)
    return absolute(file).parent if file else Path.cwd()


def _users_file(module: object) -> str | None:
    names = vars(module) if type(module) is ModuleType else {}
    file = names.get("__file__")
    return file if file and is_users(file) and names["__name__"] != "__main__" else None


def _class_stamps(method: type, script: str) -> tuple[dict[str, str], dict[str, str]]:
    """Stamp the user's files that a class leads to, and each definition that it uses in the module `script`.

    Unlike `value_stamp`, these stay the same in another script and under another version of Python.
    """
    files: dict[str, str] = {}
    definitions: dict[str, str] = {}
    seen: set[int] = set()

    def visit(name: str, value: Any, *, in_script: bool) -> None:
        value = value.__func__ if isinstance(value, staticmethod | classmethod) else value
        if isinstance(value, str | int | float | np.ndarray | list | tuple | dict):
            if in_script and not name.endswith("__"):
                with suppress(TypeError):
                    definitions[f"the value of {name}"] = digest(value)
        elif isinstance(value, ModuleType | type | FunctionType) and id(value) not in seen:
            seen.add(id(value))
            module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
            if isinstance(value, type) and value.__module__ == script:
                for inner, part in vars(value).items():
                    visit(f"{value.__name__}.{inner}", part, in_script=True)
            elif isinstance(value, FunctionType) and value.__module__ == script:
                definitions[f"the definition of {value.__qualname__}"] = _function_stamp(value)
                for inner in _names(value.__code__) & value.__globals__.keys():
                    visit(inner, value.__globals__[inner], in_script=True)
            elif file := _users_file(module):
                files[file] = files.get(file) or file_stamp(Path(file))
                for inner, part in list(vars(module).items()):
                    visit(inner, part, in_script=False)

    for ancestor in method.__mro__:
        visit(ancestor.__name__, ancestor, in_script=False)
    return files, definitions


def _function_stamp(function: FunctionType) -> str:
    try:
        return digest(inspect.cleandoc("\n" + inspect.getsource(function)))
    except OSError:  # typed at a prompt
        return _code_digest(function.__code__)


def _code_digest(code: CodeType) -> str:
    constants = [_code_digest(part) if isinstance(part, CodeType) else repr(part) for part in code.co_consts]
    return digest(code.co_code, code.co_names, constants)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(part) for part in code.co_consts if isinstance(part, CodeType)))

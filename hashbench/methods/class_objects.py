"""A method that is given as a class. What counts is the class in memory, whatever its file now holds."""

import inspect
import io
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.methods.sources import file_stamp, is_users


def pickled(method: type) -> bytes:
    """The class, with the user's functions and values that it refers to."""
    try:
        with _users_modules_by_value():
            return cloudpickle.dumps(method)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{method.__name__} refers to something that cannot be sent to a worker ({error}). "
            f"Make that inside `_fit`, or put the class in a file and name it as FILE.py:{method.__name__}."
        ) from None


def unpickled(content: bytes) -> dict[str, Any]:
    """The class under its name, as a module would offer it."""
    method = pickle.loads(content)
    return {method.__name__: method}


def class_digest(method: type) -> str:
    """Of all that `pickled` sends. Running the same definition again gives the same digest."""
    content = io.BytesIO()
    with _users_modules_by_value():
        _Describer(content).dump(method)
    return digest(content.getvalue())


class _Describer(cloudpickle.Pickler):
    """Pickles without what differs between two runs of one definition. The result cannot be loaded."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # without its file and line, which in a notebook are the cell's
            return tuple, (_meaning(value),)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple):  # cloudpickle gives each class a random id
            make, arguments, *rest = reduced
            kept = tuple(part for part in arguments if not (isinstance(part, str) and _is_random_id(part)))
            return make, kept, *rest
        return reduced


def _is_random_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{32}", text) is not None


def _meaning(code: CodeType) -> tuple[Any, ...]:
    signature = code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_varnames
    return code.co_code, code.co_exceptiontable, code.co_consts, code.co_names, signature


@contextmanager
def _users_modules_by_value() -> Iterator[None]:
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if (_users_file(module) or "").endswith(".py") and name == module.__name__ and name not in already
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _users_file(module: object) -> str | None:
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    return file if file and is_users(file) and module.__name__ != "__main__" else None  # type: ignore[attr-defined]


def source_stamps(method: type, script: str) -> tuple[dict[str, str], dict[str, str]]:
    """Of the user's files that a class leads to, and of each definition that it uses in the module `script`.

    Unlike `class_digest`, these stay the same in another script and under another version of Python.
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

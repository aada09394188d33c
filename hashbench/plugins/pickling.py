"""Sending a user's classes and values to a worker, and stamping them. What counts is what is in memory."""

import io
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError
from hashbench.plugins.fingerprint import is_users

FILE_MODULE = "hashbench_plugin_"  # and then the name of a plugin's file, which may be random.py

_library_modules = {"__main__", "__mp_main__"}  # and each name that has been found not to be the user's


def users_modules() -> dict[str, str]:
    """Return the file or the folder of each imported module that is neither hashbench's nor a library's."""
    places = {}
    for name in sys.modules.keys() - _library_modules:
        module = sys.modules.get(name)
        spec = vars(module).get("__spec__") if type(module) is ModuleType else None
        place = spec and (
            spec.origin if spec.has_location else _first_folder(spec.submodule_search_locations)
        )
        if (
            place
            and (is_users(place) or name.startswith(FILE_MODULE))
            and name.partition(".")[0] != "hashbench"
        ):
            places[name] = place
        elif place:
            _library_modules.add(name)
    return places


def _first_folder(folders: Any) -> str | None:
    try:
        return next(iter(folders or ()), None)
    except KeyError:  # a namespace package whose parent is no longer imported
        return None


def pickle_by_value(value: object) -> bytes:
    """Pickle a value with the user's functions and classes that it refers to, and not just their names."""
    with _users_modules_by_value():
        return cloudpickle.dumps(value)


def pickle_class(method: type) -> bytes:
    """Pickle a method's class, or raise InputError."""
    try:
        return pickle_by_value(method)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{method.__name__} refers to something that cannot be sent to a worker ({error}). "
            f"Make that inside `_fit`, or put the class in a file and name it as FILE.py:{method.__name__}."
        ) from None


def value_stamp(value: Any) -> str:
    """Stamp all of a value, be it an array, a function or a class. One definition has one stamp."""
    kind = type(value)
    if value is None or kind in (str, bytes, bool, int, float):
        return digest(value)
    if kind is np.ndarray and value.dtype.kind in "biufc":
        return digest(value)
    if kind in (list, tuple, dict):
        return digest(kind.__name__, list(map(value_stamp, value.items() if kind is dict else value)))
    if kind in (set, frozenset):
        return digest("set", sorted(map(value_stamp, value)))
    content = io.BytesIO()
    try:
        with _users_modules_by_value():
            _Describer(content).dump(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"a {kind.__name__} cannot be sent to a worker ({error}). Make it in `_fit`."
        ) from None
    return digest(content.getvalue())


class _Describer(cloudpickle.Pickler):
    """Pickles without what differs between two runs of one definition. The result cannot be loaded."""

    def persistent_id(self, value: Any) -> list[str] | None:
        """Stand in for a set of texts, whose order differs from one process to the next."""
        is_set_of_texts = type(value) in (set, frozenset) and all(isinstance(part, str) for part in value)
        return sorted(value) if is_set_of_texts else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # without its file and line, which in a notebook are the cell's
            return tuple, (_meaning(value),)
        if type(value).__module__.startswith("torch") and hasattr(value, "tolist"):  # without its address
            return tuple, ((str(value.dtype), value.tolist()),)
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
        sys.modules[name]
        for name, place in users_modules().items()
        if place.endswith(".py") and name == sys.modules[name].__name__ and name not in already
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)

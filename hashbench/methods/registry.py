"""From a method's name to its class: built in, installed through an entry point, or in a user's file."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from inspect import getattr_static
from pathlib import Path

from hashbench.core.arrays import digest
from hashbench.core.errors import InputError, suggest
from hashbench.methods.base import Hasher
from hashbench.methods.plugins import PluginFile
from hashbench.methods.sources import digest_of, installed_source_digest

# Each family's METHODS gives a name's "module:Class". Tables and figures keep this order.
_FAMILIES = ("reference", "unimodal", "thh", "crossmodal", "online", "neural", "prh")
BUILT_IN = {
    name: f"hashbench.methods.{family}.{place}"
    for family in _FAMILIES
    for name, place in import_module(f"hashbench.methods.{family}").METHODS.items()
}

# The cache and the saved model see only the parameters that the base class knows of.
_LEFT_TO_THE_BASE = {
    "__init__": "Declare parameters as class attributes, such as `gamma: float = 0.1`, with no @dataclass.",
    "fit": "Write `_fit(self, views, labels, rng)` instead.",
    "encode": "Write `_project(self, view, features)` instead.",
    "name": "To name it in tables, set `title`.",
}


@dataclass(frozen=True)
class MethodReference:
    """Where a method's class is. Unlike the class, it can be sent to a process that has never seen it."""

    name: str  # the `method` column of results
    module: str
    class_name: str
    file: PluginFile | None = None

    def load(self) -> type[Hasher]:
        try:
            module = self.file.load() if self.file else import_module(self.module)
        except ImportError as error:
            raise InputError(f"cannot import the method {self.name}: {error}") from None
        offered = {
            name: value
            for name, value in vars(module).items()
            if isinstance(value, type) and issubclass(value, Hasher) and value is not Hasher
        }
        if self.class_name not in offered:
            raise InputError(
                f"{module.__file__} has no subclass of hashbench.Hasher named {self.class_name!r}. "
                + suggest(self.class_name, offered)
            )
        method = offered[self.class_name]
        for name, advice in _LEFT_TO_THE_BASE.items():
            if getattr_static(method, name) is not getattr_static(Hasher, name):
                raise InputError(f"{self.class_name} must leave `{name}` to hashbench.Hasher. {advice}")
        return method

    @cached_property
    def source_digest(self) -> str:
        """Of the code that the method runs, shared helpers included."""
        modules = {ancestor.__module__ for ancestor in self.load().__mro__ if issubclass(ancestor, Hasher)}
        if self.file is None:
            return digest([installed_source_digest(module) for module in sorted(modules)])
        installed = (modules | self.file.imported_from("hashbench")) - set(self.file.sources)
        return digest(digest_of(self.file.sources), [installed_source_digest(m) for m in sorted(installed)])

    def __reduce__(self) -> tuple[object, ...]:
        """Without `source_digest`, which each process must work out from its own files."""
        return MethodReference, (self.name, self.module, self.class_name, self.file)

    def __str__(self) -> str:
        """As a config names it."""
        return f"{self.file.sources[self.module].path}:{self.class_name}" if self.file else self.name


def method_names() -> list[str]:
    """Those built in, then those installed through a `hashbench.methods` entry point."""
    return list(BUILT_IN | _installed())


def locate_method(name: str, relative_to: Path = Path()) -> MethodReference:
    """`name` is a registered name in any letter case, or `file.py:Class`."""
    key = name.strip().lower()
    if key in BUILT_IN:
        module, class_name = BUILT_IN[key].split(":")
        return MethodReference(key, module, class_name)
    path, _, class_name = (part.strip() for part in name.rpartition(":"))
    if path.endswith(".py"):
        file = PluginFile.read(relative_to / Path(path).expanduser())
        return MethodReference(class_name.lower(), file.module, class_name, file)
    if key.endswith(".py"):
        raise InputError(f"name the class too, as in {name}:MyHasher (with no space after the colon).")
    if entry := _installed().get(key):
        return MethodReference(key, entry.module, entry.attr)
    raise InputError(f"unknown method {name!r}. {suggest(name, method_names())}")


def find_method(name: str) -> type[Hasher]:
    return locate_method(name).load()


def registered_name(method: type[Hasher]) -> str | None:
    """The name that `find_method` knows a class by, if any."""
    places = {name: f"{entry.module}:{entry.attr}" for name, entry in _installed().items()} | BUILT_IN
    return next(
        (name for name, place in places.items() if place == f"{method.__module__}:{method.__name__}"), None
    )


def _installed() -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in entry_points(group="hashbench.methods")}

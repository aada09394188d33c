"""From a method's name to its class: built in, installed through an entry point, or in a user's file."""

from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from inspect import getattr_static
from pathlib import Path

from hashbench.core.errors import InputError, suggest
from hashbench.methods.base import Hasher
from hashbench.plugins.load import Plugin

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

_EXTRAS = {"torch": "neural", "transformers": "neural"}  # by the package that each installs


@dataclass(frozen=True)
class MethodReference:
    """Where a method's class is. Unlike the class, it can be sent to a process that has never seen it."""

    name: str  # the `method` column of results
    module: str
    class_name: str
    plugin: Plugin | None = None  # None if it is built in
    source_digest: str = ""  # of the code that defines a plugin; a trial's footprint covers the rest

    def load(self) -> type[Hasher]:
        """The class."""
        names = self.plugin.load() if self.plugin else vars(import_module(self.module))
        offered = {name: value for name, value in names.items() if _is_method(value)}
        if self.class_name not in offered:
            raise InputError(
                f"{names.get('__file__', self.module)} has no subclass of hashbench.Hasher named "
                f"{self.class_name!r}. {suggest(self.class_name, offered)}"
            )
        method: type[Hasher] = offered[self.class_name]
        for name, advice in _LEFT_TO_THE_BASE.items():
            if getattr_static(method, name) is not getattr_static(Hasher, name):
                raise InputError(f"{self.class_name} must leave `{name}` to hashbench.Hasher. {advice}")
        if self.plugin and method.__module__ in self.plugin.importer.module_names:
            method._own_imports = self.plugin.importer
            with self.plugin.importer():
                method.parameter_fields()  # now, while its annotations can be looked up in its modules
        return method

    def check_installed(self) -> None:
        """Raise InputError if a package that training needs is missing."""
        check_installed(self.load())

    def __str__(self) -> str:
        """As a config names it."""
        if self.plugin and self.plugin.pickled:
            return f"{self.module}.{self.class_name}"
        return f"{self.plugin.file}:{self.class_name}" if self.plugin and self.plugin.file else self.name


def method_names() -> list[str]:
    """Those built in, then those installed through a `hashbench.methods` entry point."""
    return list(BUILT_IN | _installed())


def locate_method(name: str | type[Hasher], relative_to: Path = Path()) -> MethodReference:
    """`name` is a registered name in any letter case, `file.py:Class`, or a class."""
    if not isinstance(name, str):
        return _reference_to_class(name)
    key = name.strip().lower()
    if key in BUILT_IN:
        module, class_name = BUILT_IN[key].split(":")
        return MethodReference(key, module, class_name)
    path, _, class_name = (part.strip() for part in name.rpartition(":"))
    if path.endswith(".py"):
        plugin = Plugin.from_file(relative_to / Path(path).expanduser())
        return MethodReference(class_name.lower(), plugin.module, class_name, plugin, plugin.stamp())
    if key.endswith(".py"):
        raise InputError(f"name the class too, as in {name}:MyHasher (with no space after the colon).")
    if entry := _installed().get(key):
        plugin = Plugin.from_module(entry.module)
        return MethodReference(key, entry.module, entry.attr, plugin, plugin.stamp())
    raise InputError(
        f"unknown method {name!r}. {suggest(name, method_names())} A method of your own is FILE.py:Class. "
        "To score codes that another program made, give `codes:` (docs/outside-codes.md)."
    )


def _reference_to_class(method: type[Hasher]) -> MethodReference:
    if not _is_method(method):
        raise InputError(f"a method is a name, or a subclass of hashbench.Hasher, not {method!r}.")
    if (name := registered_name(method)) and name in BUILT_IN:
        return locate_method(name)
    plugin = Plugin.from_class(method)
    return MethodReference(
        name or method.__name__.lower(), plugin.module, method.__name__, plugin, plugin.stamp()
    )


def find_method(name: str | type[Hasher]) -> type[Hasher]:
    """The class of a method that is named as for `locate_method`."""
    if isinstance(name, type) and _is_method(name):
        return name
    reference = locate_method(name)
    method = reference.load()
    if reference.plugin:
        reference.plugin.importer.publish()
    return method


def registered_name(method: type[Hasher]) -> str | None:
    """The name that `find_method` knows a class by, if any."""
    places = {name: f"{entry.module}:{entry.attr}" for name, entry in _installed().items()} | BUILT_IN
    return next(
        (name for name, place in places.items() if place == f"{method.__module__}:{method.__name__}"), None
    )


def check_installed(method: type[Hasher]) -> None:
    """Raise InputError if a package that training needs is missing. Nothing is imported."""
    for package in method.required_packages:
        if find_spec(package) is None:
            extra = _EXTRAS.get(package)
            advice = f'In the checkout, run: pip install ".[{extra}]"' if extra else "Install it with pip."
            raise InputError(f"{method.name()} needs {package}, which is not installed. {advice}")


def _is_method(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Hasher) and value is not Hasher


def _installed() -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in entry_points(group="hashbench.methods")}

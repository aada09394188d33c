"""A file that `hashbench data export` wrote. It says which variable is which view."""

from dataclasses import replace

from hashbench.core.arrays import dense
from hashbench.core.errors import InputError
from hashbench.datasets.exporting import EXPORT_VERSION, SUFFIXES
from hashbench.datasets.formats.assembly import Imported, assemble
from hashbench.datasets.formats.choices import Choices
from hashbench.datasets.formats.gathering import Contents

_RECORD = ("hashbench_export", "view_names", "view_prefixes")


def read_export(contents: Contents, choices: Choices) -> Imported | None:
    if choices.views or not all(name in contents.variables for name in _RECORD):
        return None
    version, names, prefixes = (dense(contents.variables.pop(name)).ravel().tolist() for name in _RECORD)
    if version != [EXPORT_VERSION]:
        raise InputError(f"{contents.place}: its export version is not {EXPORT_VERSION}. Upgrade hashbench.")

    def parts(prefix: str) -> str:
        return ",".join(prefix + suffix for suffix in SUFFIXES.values())

    views = {str(name): parts(str(prefix)) for name, prefix in zip(names, prefixes, strict=False)}
    return assemble(
        contents, replace(choices, views=views, labels=choices.labels or parts("L"), items="rows")
    )

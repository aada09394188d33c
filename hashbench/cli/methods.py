"""`hashbench methods`: what the methods declare."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from hashbench.methods.base import Hasher


@click.command()
@click.argument("name", required=False)
def methods(name: str | None) -> None:
    """List the methods, or describe the one called NAME with its parameters.

    NAME may also be a method of your own, as in my_method.py:MyHasher.
    """
    from hashbench.cli.columns import echo_columns
    from hashbench.methods.registry import find_method, method_names

    if name is None:
        echo_columns(["Method", "Kind", "Standing"], map(_summary, method_names()))
    else:
        _describe(find_method(name))


def _summary(name: str) -> tuple[str, str, str]:
    """One broken plugin must not hide the other methods."""
    from hashbench.core.errors import InputError
    from hashbench.methods.registry import find_method

    try:
        method = find_method(name)
    except InputError as error:
        return name, "unusable", str(error)
    return name, kind(method), method.standing


def kind(method: "type[Hasher]") -> str:
    """What a method trains on and gives, in a few words."""
    from hashbench.methods.base import OnlineHasher

    reach = "cross-modal" if method.cross_modal else "assisted" if method.assisted else "uni-modal"
    traits = {
        "supervised": method.supervised,
        "online": issubclass(method, OnlineHasher),
        "real-valued": method.ranked_by != "hamming",
    }
    return ", ".join([reach, *(trait for trait, holds in traits.items() if holds)])


def _describe(method: "type[Hasher]") -> None:
    import inspect
    import json

    from hashbench.cli.columns import echo_columns

    click.echo(f"{method.name()}: {kind(method)}; {method.standing}.")
    if method.required_packages:
        click.echo(f"Training needs {', '.join(method.required_packages)}.")
    click.echo(f"Database codes: {'encoded or learned' if method.learns_codes else 'encoded'}.\n")
    if method.__doc__:
        click.echo(inspect.cleandoc(method.__doc__) + "\n")
    fixed = {"n_bits", "seed", "view"} if method.cross_modal else {"n_bits", "seed"}  # a config's own keys
    defaults = [
        (
            field.alias or name,
            "(required)" if field.is_required() else json.dumps(field.default, default=repr),
            ", ".join(json.dumps(value, default=repr) for value in method.search_space.get(name, [])),
        )
        for name, field in method.parameter_fields().items()
        if name not in fixed
    ]
    echo_columns(["Parameter", "Default", "Tried by tune: auto"], defaults)

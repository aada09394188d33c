"""`hashbench check`: the contract suite."""

import click

from hashbench.cli import options


@click.command()
@click.argument("method")
@options.parameters
def check(method: str, settings: tuple[str, ...]) -> None:
    """Run the contract suite on a method, such as my_method.py:MyHasher."""
    from hashbench.methods.contract import ContractError, check_hasher
    from hashbench.methods.registry import find_method

    try:
        passed = check_hasher(find_method(method), **options.parse_settings(settings))
    except ContractError as failures:
        click.echo(failures)
        raise SystemExit(1) from None
    click.echo("\n".join(f"ok  {name}" for name in passed))

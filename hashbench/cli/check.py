"""`hashbench check`: the contract suite."""

import click

from hashbench.cli import options


@click.command()
@click.argument("method")
@options.parameters
def check(method: str, settings: tuple[str, ...]) -> None:
    """Run the contract suite on a method, such as my_method.py:MyHasher."""
    from hashbench.experiment.cache import trial_folder
    from hashbench.experiment.executors.hosting import Host
    from hashbench.methods.contract import ContractError, check_hasher
    from hashbench.methods.registry import locate_method
    from hashbench.plugins.load import process_restored

    with process_restored():
        reference = locate_method(method)
    try:
        # As in a trial, so that a checkpoint cannot replace one of the user's.
        with Host(reference.plugin, watch=False) as host, host.trial([], trial_folder(reference, "check")):
            passed = check_hasher(reference.load(), **options.parse_settings(settings))
    except ContractError as failures:
        click.echo(failures)
        raise SystemExit(1) from None
    click.echo("\n".join(f"ok  {name}" for name in passed))

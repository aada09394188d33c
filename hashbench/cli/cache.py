"""`hashbench cache`."""

import click


@click.group(invoke_without_command=True)
@click.pass_context
def cache(context: click.Context) -> None:
    """See or clear the cache of codes and scores."""
    if context.invoked_subcommand is None:
        context.invoke(info)


@cache.command()
def info() -> None:
    """Show where the cache is, and what each method has in it."""
    from hashbench.cli.columns import echo_columns
    from hashbench.experiment.cache import Cache

    store = Cache()
    usage = store.usage()
    click.echo(f"Cache: {store.folder}" + ("" if usage else " (empty)"))
    if usage:
        rows = [(method, use.trials, f"{use.bytes / 1e6:.1f}") for method, use in usage.items()]
        echo_columns(["Method", "Trials", "MB"], rows)


@cache.command()
@click.argument("methods", nargs=-1)
def clear(methods: tuple[str, ...]) -> None:
    """Remove what is cached for METHODS, or for all. Results folders and datasets stay."""
    from hashbench.core.errors import InputError, suggest
    from hashbench.experiment.cache import Cache

    store = Cache()
    usage = store.usage()
    chosen = {method.lower() for method in methods} or set(usage)
    for method in chosen - set(usage):
        raise InputError(f"nothing is cached for {method!r}. {suggest(method, usage)}")
    store.clear(chosen)
    click.echo(f"Removed {sum(usage[method].trials for method in chosen):,} trials from {store.folder}")

"""What notebooks call, where the layers below do not already offer it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hashbench.methods.base import Hasher
from hashbench.methods.registry import find_method

if TYPE_CHECKING:
    import pandas as pd


def make_hasher(name: str, /, **parameters: Any) -> Hasher:
    """An unfitted method, named as in a config: `make_hasher("itq", n_bits=32)`."""
    return find_method(name)(**parameters)


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Run a config (a file, a bundled name or a dict), and return the rows of its results.csv.

    With `out`, the tables and figures are written there too. A trial that fails is logged as a
    warning and has no rows.
    """
    from hashbench.experiment.config.loading import load_experiment
    from hashbench.experiment.runner import RunOptions
    from hashbench.running import run_and_publish

    folder = None if out is None else Path(out)
    return run_and_publish(load_experiment(config), RunOptions(jobs, scheduler), folder).scores

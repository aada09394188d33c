"""What notebooks call, where the layers below do not already offer it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hashbench.methods.base import Hasher
from hashbench.methods.registry import find_method

if TYPE_CHECKING:
    import pandas as pd

    from hashbench.experiment.config.loading import Experiment
    from hashbench.experiment.runner import RunOptions
    from hashbench.report.document import Report


def make_hasher(name: str, /, **parameters: Any) -> Hasher:
    """An unfitted method, named as in a config: `make_hasher("itq", n_bits=32)`."""
    return find_method(name)(**parameters)


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    debug: bool = False,
) -> "pd.DataFrame":
    """Run a config (a file, a bundled name or a dict), and return the rows of its results.csv.

    With `out`, the tables and figures are written there too. A trial that fails is logged as a
    warning and has no rows. With `debug`, trials run one at a time in this process, with no cache, and
    the first failure is raised.
    """
    from hashbench.experiment.config.loading import load_experiment
    from hashbench.experiment.runner import RunOptions, run_experiment

    experiment, options = load_experiment(config), RunOptions(jobs, scheduler, debug=debug)
    if out is None:
        return run_experiment(experiment, options).scores
    return run_and_publish(experiment, options, Path(out)).scores


def run_and_publish(experiment: "Experiment", options: "RunOptions", folder: Path) -> "Report":
    """A whole job. If it runs only some rows, the folder keeps its others, or it is refused at once."""
    from hashbench.experiment.plan import make_plan
    from hashbench.experiment.provenance import describe_run
    from hashbench.experiment.runner import run_plan
    from hashbench.report.publish import check_output_folder, publish

    check_output_folder(folder)
    plan = make_plan(experiment, options.only, options.skip)
    if is_partial := bool(options.only or options.skip):
        check_output_folder(folder, [describe_run(plan, setup, folder)[0] for setup in plan.setups])
    return publish(run_plan(plan, options, folder), folder, add=is_partial)

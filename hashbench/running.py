"""A whole job: from an experiment to its published folder."""

from pathlib import Path

from hashbench.experiment.config.loading import Experiment
from hashbench.experiment.plan import make_plan
from hashbench.experiment.results import Results
from hashbench.experiment.runner import RunOptions, run_experiment, run_plan
from hashbench.report.publishing import check_output_folder, publish


def run_and_publish(experiment: Experiment, options: RunOptions, folder: Path | None) -> Results:
    if folder is None:
        return run_experiment(experiment, options)
    check_output_folder(folder)
    results = run_plan(make_plan(experiment, options.only, options.skip), options, folder)
    publish(results, folder)
    return results

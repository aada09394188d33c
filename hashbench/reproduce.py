"""Running the bundled configs, each into a folder of its own, and summing up what they found."""

import logging
from collections.abc import Collection
from pathlib import Path

from hashbench.core.errors import InputError, suggest
from hashbench.core.outputs import check_folder
from hashbench.datasets import locate_dataset
from hashbench.datasets.catalogue import find_entry
from hashbench.datasets.library import steps_to_make
from hashbench.experiment.config.loading import Experiment, bundled_configs, load_experiment
from hashbench.experiment.plan import make_plan
from hashbench.experiment.runner import RunOptions, run_plan
from hashbench.report.publish import check_output_folder, publish
from hashbench.report.summary import SUMMARY_PAGES, Expected, Summary
from hashbench.results.printed_tables import printed_files

logger = logging.getLogger(__name__)

_REFUSED = "refused"


def reproduce(folder: Path, options: RunOptions, only: Collection[str] = ()) -> tuple[Summary, int]:
    """Run the configs in `only`, or else the papers'. Gives the summary of all runs, and an exit status."""
    paths = bundled_configs()
    for name in only:
        if name not in paths:
            raise InputError(f"there is no bundled config {name!r}. {suggest(name, paths)}")
    experiments = {
        name: load_experiment(path) for name, path in paths.items() if _is_of_a_paper(name) or name in only
    }
    chosen = {name: experiment for name, experiment in experiments.items() if name in only or not only}
    check_folder(folder, SUMMARY_PAGES)
    for name in chosen:
        check_output_folder(folder / name)
    missing = _missing_data(chosen.values())
    runnable = [name for name, experiment in chosen.items() if not missing.keys() & experiment.datasets]
    troubles = dict.fromkeys(chosen, ("no data", ""))
    for number, name in enumerate(runnable, start=1):
        logger.info("[%d/%d] %s", number, len(runnable), name)
        troubles[name] = _run(chosen[name], options, folder / name)
    expected = {
        name: Expected(each.config.title, each.datasets, *troubles.get(name, ()))
        for name, each in experiments.items()
    }
    summary = Summary(folder, expected, missing)
    summary.write()
    states = {trouble for trouble, _ in troubles.values()}
    failed = any(summary.reports[name].results.failed for name in runnable if not troubles[name][0])
    return summary, 2 if _REFUSED in states else 1 if failed else 0


def _is_of_a_paper(config: str) -> bool:
    """Whether a config's name begins as that of a file of printed numbers does, such as `thh-`."""
    return any(config.partition("-")[0] == printed.partition("-")[0] for printed in printed_files())


def _missing_data(experiments: Collection[Experiment]) -> dict[str, str]:
    """How to get each dataset that is neither here nor could be fetched."""
    missing = {}
    for dataset, name in {dataset: each.name for each in experiments for dataset in each.datasets}.items():
        try:
            locate_dataset(dataset, fetch=True)
        except InputError as error:
            entry = find_entry(dataset)
            if entry and entry.download:
                logger.info("%s", error)  # says why a download failed
            # Not the error's own words, which name this user's folders: the page may be shared.
            missing[dataset] = steps_to_make(dataset) or f"For the steps, run: hashbench configs {name}"
    return missing


def _run(experiment: Experiment, options: RunOptions, folder: Path) -> tuple[str, str]:
    """Run a config into its folder, and return why it could not be run, if so."""
    try:
        results = run_plan(make_plan(experiment), options, folder)
    except InputError as error:
        logger.warning("%s", error)  # data that one config cannot use should not stop the others
        return _REFUSED, str(error)
    publish(results, folder, compact=True)
    return "", ""

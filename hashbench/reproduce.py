"""Running the bundled configs, each into a folder of its own, and summing up what they found."""

import logging
from collections.abc import Collection
from pathlib import Path

from hashbench.core.errors import InputError, suggest
from hashbench.datasets import locate_dataset
from hashbench.datasets.catalogue import find_entry
from hashbench.datasets.library import how_to_get
from hashbench.experiment.config.loading import Experiment, bundled_configs, load_experiment
from hashbench.experiment.runner import RunOptions, run_experiment
from hashbench.report.folders import check_folder
from hashbench.report.publishing import check_output_folder, publish
from hashbench.report.summary import SUMMARY_PAGES, Outcome, State, Summary
from hashbench.report.verdicts import Verdicts

logger = logging.getLogger(__name__)


def reproduce(folder: Path, options: RunOptions, only: Collection[str] = ()) -> Summary:
    """Run the configs named in `only`, or all. The summary also covers the folders of earlier runs."""
    experiments = {name: load_experiment(path) for name, path in bundled_configs().items()}
    for name in only:
        if name not in experiments:
            raise InputError(f"there is no bundled config {name!r}. {suggest(name, experiments)}")
    chosen = {name: experiment for name, experiment in experiments.items() if name in only or not only}
    check_folder(folder, SUMMARY_PAGES)
    for name in chosen:
        check_output_folder(folder / name)
    missing = _missing_data(chosen.values())
    runnable = [name for name, experiment in chosen.items() if experiment.config.dataset not in missing]
    outcomes = []
    for name, experiment in experiments.items():
        state, detail = State.NO_DATA if name in chosen else State.NOT_CHOSEN, ""
        if name in runnable:
            logger.info("[%d/%d] %s", runnable.index(name) + 1, len(runnable), name)
            state, detail = _run(experiment, options, folder / name)
        outcomes.append(Outcome(name, experiment.config, state, detail, Verdicts.read(folder / name)))
    summary = Summary(outcomes, missing)
    summary.write(folder)
    return summary


def _missing_data(experiments: Collection[Experiment]) -> dict[str, str]:
    """How to get each dataset that is neither here nor could be fetched."""
    missing = {}
    for dataset, name in {experiment.config.dataset: experiment.name for experiment in experiments}.items():
        try:
            locate_dataset(dataset, fetch=True)
        except InputError as error:
            entry = find_entry(dataset)
            if entry and entry.download:
                logger.info("%s", error)  # says why a download failed
            # Not the error's own words, which name this user's folders: the page may be shared.
            missing[dataset] = how_to_get(entry) if entry else f"For the steps, run: hashbench configs {name}"
    return missing


def _run(experiment: Experiment, options: RunOptions, folder: Path) -> tuple[State, str]:
    try:
        results = run_experiment(experiment, options)
    except InputError as error:
        logger.warning("%s", error)  # data that one config cannot use should not stop the others
        return State.REFUSED, str(error)
    earlier, dataset = Verdicts.read(folder), next(iter(results.datasets))
    if earlier and results.failed and not earlier.failed_cells:
        state = State.FAILED
    elif earlier and earlier.dataset == experiment.config.dataset != dataset:
        state = State.OTHER_DATA
    else:
        publish(results, folder)
        return State.FAILED if results.failed else State.DONE, ""
    attempt = folder.with_name(f"{folder.name}.attempt")  # it must not replace better results
    publish(results, attempt)
    return state, f"This run's output is in {attempt.name}."

"""A config's choices about the data, checked against the dataset and with every default filled in."""

from collections.abc import Iterable
from itertools import permutations

from hashbench.core.errors import InputError, suggest
from hashbench.datasets import Dataset
from hashbench.datasets.preprocessing import Step
from hashbench.datasets.splits import DrawnSplit, resolve_split
from hashbench.experiment.config import Config, Task
from hashbench.experiment.config_file import Experiment, Origins
from hashbench.experiment.problem import Problem

EVERY_VIEW = "all"
DEFAULT_SCOPES = range(100, 1001, 100)


def resolve_protocol(experiment: Experiment, dataset: Dataset) -> tuple[Config, Problem]:
    config, origins = experiment.config, experiment.origins
    with origins.blaming("dataset"):
        if not dataset.labels.any():
            raise InputError(f"{dataset.name} has no labels, so nothing in it can be scored.")
    with origins.blaming("split"):
        split = _split(config, dataset)
        splits = {seed: resolve_split(dataset, split, seed) for seed in config.seeds}
    views, tasks = _views_and_tasks(config, dataset, origins)
    preprocess = _preprocess(config, dataset, views, origins)
    resolved = {
        "split": split,
        "views": views,
        "tasks": [str(task) for task in tasks],
        "preprocess": {view: steps for view, steps in preprocess.items() if steps},
        "scopes": _scopes(config, min(len(rows.database) for rows in splits.values())),
    }
    problem = Problem({view: dataset.views[view] for view in views}, dataset.labels, splits, preprocess)
    return Config.model_validate(dict(config) | resolved), problem


def _in_own_case(name: str, names: Iterable[str]) -> str:
    """`name` as the dataset spells it, if only the letter case differs."""
    matches = [other for other in names if other.lower() == name.lower()]
    return matches[0] if len(matches) == 1 else name


def _split(config: Config, dataset: Dataset) -> str | DrawnSplit:
    if isinstance(config.split, str):
        return _in_own_case(config.split, {*dataset.splits, *dataset.drawn_splits})
    if config.split is not None:
        return config.split
    return next(iter(dataset.splits)) if len(dataset.splits) == 1 else "standard"


def _view(name: str, dataset: Dataset) -> str:
    if (view := _in_own_case(name, dataset.views)) not in dataset.views:
        raise InputError(f"dataset {dataset.name} has no view {name!r}. {suggest(name, dataset.views)}")
    return view


def _views_and_tasks(config: Config, dataset: Dataset, origins: Origins) -> tuple[list[str], list[Task]]:
    with origins.blaming("views"):
        views = list(dict.fromkeys(_view(name, dataset) for name in config.views or dataset.views))
    if config.tasks is None:
        return views, [Task(*pair) for pair in permutations(views, 2)] or [Task(views[0], views[0])]
    tasks: list[Task] = []
    for position, name in enumerate(config.tasks):
        with origins.blaming("tasks", position):
            task = Task(*(_view(view, dataset) for view in Task.parse(name)))
            if not set(task) <= set(views):
                raise InputError(f"{task} needs a view that `views` leaves out. Add it there.")
            if task in tasks:
                raise InputError(f"{task} is given twice. Keep one.")
            tasks.append(task)
    named = {view for task in tasks for view in task}
    if config.views is None and len(named) > 1:
        views = [view for view in views if view in named]
    return views, tasks


def _preprocess(
    config: Config, dataset: Dataset, views: list[str], origins: Origins
) -> dict[str, list[Step]]:
    given = {}
    for name, steps in config.preprocess.items():
        with origins.blaming("preprocess", name):
            key = EVERY_VIEW if name.lower() == EVERY_VIEW else _view(name, dataset)
            if key in given:
                raise InputError(f"{key!r} is given twice. Keep one.")
            given[key] = steps
    return {view: given.get(view, given.get(EVERY_VIEW, [])) for view in views}


def _scopes(config: Config, n_database: int) -> list[int]:
    if config.scopes is not None:
        return sorted(set(config.scopes))
    if n_database >= DEFAULT_SCOPES[-1]:
        return list(DEFAULT_SCOPES)
    return sorted({max(1, n_database * tenth // 10) for tenth in range(1, 11)})

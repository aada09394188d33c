"""A config's choices about the data, checked against the dataset and with every default filled in."""

from itertools import permutations

from hashbench.core.errors import InputError
from hashbench.datasets import Dataset
from hashbench.datasets.selection import select_split, select_steps, select_view, select_views
from hashbench.datasets.splits import resolve_split
from hashbench.experiment.config.loading import Experiment, Origins
from hashbench.experiment.config.schema import Config, Task
from hashbench.experiment.problem import Problem

DEFAULT_SCOPES = range(100, 1001, 100)


def resolve_protocol(experiment: Experiment, dataset: Dataset) -> tuple[Config, Problem]:
    config, origins = experiment.config, experiment.origins
    with origins.blaming("dataset"):
        if not dataset.labels.any():
            raise InputError(f"{dataset.name} has no labels, so nothing in it can be scored.")
    with origins.blaming("split"):
        split = select_split(dataset, config.split)
        splits = {seed: resolve_split(dataset, split, seed) for seed in config.seeds}
    views, tasks = _views_and_tasks(config, dataset, origins)
    with origins.blaming("preprocess"):
        preprocess = select_steps(dataset, config.preprocess)
    resolved = {
        "split": split,
        "views": views,
        "tasks": [str(task) for task in tasks],
        "preprocess": {view: preprocess[view] for view in views if preprocess[view]},
        "scopes": _scopes(config, min(len(rows.database) for rows in splits.values())),
    }
    problem = Problem({view: dataset.views[view] for view in views}, dataset.labels, splits, preprocess)
    return Config.model_validate(dict(config) | resolved), problem


def _views_and_tasks(config: Config, dataset: Dataset, origins: Origins) -> tuple[list[str], list[Task]]:
    with origins.blaming("views"):
        views = select_views(dataset, config.views)
    if config.tasks is None:
        return views, [Task(*pair) for pair in permutations(views, 2)] or [Task(views[0], views[0])]
    tasks: list[Task] = []
    for position, name in enumerate(config.tasks):
        with origins.blaming("tasks", position):
            task = Task(*(select_view(dataset, view) for view in Task.parse(name)))
            if not set(task) <= set(views):
                raise InputError(f"{task} needs a view that `views` leaves out. Add it there.")
            if task in tasks:
                raise InputError(f"{task} is given twice. Keep one.")
            tasks.append(task)
    named = {view for task in tasks for view in task}
    if config.views is None and len(named) > 1:
        views = [view for view in views if view in named]
    return views, tasks


def _scopes(config: Config, n_database: int) -> list[int]:
    if config.scopes is not None:
        return sorted(set(config.scopes))
    if n_database >= DEFAULT_SCOPES[-1]:
        return list(DEFAULT_SCOPES)
    return sorted({max(1, n_database * tenth // 10) for tenth in range(1, 11)})

"""A config's choices about the data, checked against the dataset and with every default filled in."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from pathlib import Path
from typing import Any

import numpy as np

from hashbench.core.arrays import Indices, digest
from hashbench.core.errors import InputError, Unsupported
from hashbench.datasets import Dataset, Split, load_dataset
from hashbench.datasets.backbones import with_backbones
from hashbench.datasets.dataset import select_view, select_views
from hashbench.datasets.fine_tuning import raw_views
from hashbench.datasets.preprocessing import Pca, Step, check_components, select_steps
from hashbench.datasets.split_specs import SplitSpec
from hashbench.datasets.splits import check_leaks, resolve_split, select_split, split_warnings
from hashbench.datasets.vocabularies import unfitted_view
from hashbench.experiment.conditions import Arrivals, Condition
from hashbench.experiment.config.loading import Origins, Part
from hashbench.experiment.config.schema import Config, Neighbours, Task
from hashbench.experiment.problem import Problem
from hashbench.metrics.copies import CopyCount

DEFAULT_SCOPES = range(100, 1001, 100)


@dataclass(frozen=True)
class Setup:
    """One dataset of an experiment, with all that its rows have in common."""

    config: Config  # with the defaults that depend on the dataset filled in
    origins: Origins
    dataset: Dataset
    problem: Problem
    tasks: list[Task]
    conditions: list[Condition]
    arrivals: Arrivals | None
    copies: CopyCount
    warnings: list[str]

    @property
    def name(self) -> str:
        """What results call the dataset."""
        return self.dataset.name

    @property
    def searches_queries(self) -> bool:
        """Whether the queries are themselves the database."""
        return self.problem.splits[self.config.seeds[0]].searches_queries

    @cached_property
    def backbones(self) -> dict[str, Any]:
        """The raw views' models, from which a run that fine-tunes learns their sizes and their kinds."""
        with self.origins.blaming("backbone"):
            try:
                return {view: raw.load_backbone() for view, raw in self.problem.raw.items()}
            except Unsupported as reason:
                raise InputError(f"{reason}. Choose another, or keep it frozen.") from None

    def n_training(self, condition: Condition, seed: int) -> int:
        """How many training items there are."""
        n_items = len(self.problem.splits[seed].train)
        return min(n_items, condition.train_size or n_items)

    def steps(self, condition: Condition, seed: int) -> tuple[int, ...]:
        """The steps of the stream, from 1. Without a stream there is one."""
        n_steps = len(self.arrivals.ends(self.n_training(condition, seed))) if self.arrivals else 1
        return tuple(range(1, n_steps + 1))

    def axes(self, condition: Condition, step: int) -> dict[str, float]:
        """The columns of results that the config's `conditions` and `stream` add."""
        columns = {name: getattr(condition, name) for name, values in self.config.conditions if values}
        return columns | ({"step": step} if self.arrivals else {})


def resolve(part: Part, *, fetch: bool = True) -> Setup:
    """Load the dataset, and raise InputError for anything that the config asks and it cannot give."""
    config, origins = part.config, part.origins
    with origins.blaming("dataset"):
        if part.dataset:
            part.dataset.validate()
        folder = origins.folder_of("dataset")
        dataset = part.dataset or load_dataset(config.dataset, relative_to=folder, fetch=fetch)
        if config.fingerprint not in ("", dataset.fingerprint):
            raise InputError(
                f"the data here differs from that of the config: {dataset.name} has the fingerprint "
                f"{dataset.fingerprint}, not {config.fingerprint}. Get the same data, or remove "
                "`fingerprint` to run on this."
            )
    views, tasks = _views_and_tasks(config, dataset, origins)
    with origins.blaming("split"):
        chosen_split = select_split(dataset, config.split)
        checked = {
            seed: check_leaks(dataset, resolve_split(dataset, chosen_split, seed), views, config.copies)
            for seed in config.seeds
        }
        splits = {seed: split for seed, (split, _) in checked.items()}
        _refuse_finding_oneself(splits[config.seeds[0]], tasks)
    with origins.blaming("backbone" if config.backbone else "dataset"):
        models = {
            view: _located(model, origins.folder_of("backbone")) for view, model in config.backbone.items()
        }
        dataset = with_backbones(dataset, models, views)
    with origins.blaming("preprocess"):
        steps = select_steps(dataset, config.preprocess)
    for view in views:
        with origins.blaming("preprocess", view):
            _check_steps(steps[view], len(splits[config.seeds[0]].train), dataset.dimensions[view])
    with origins.blaming("relevance" if "relevance" in origins.settings else "dataset"):
        n_neighbours = _check_relevance(config, dataset, splits, tasks)
    with origins.blaming("shared_space"):
        if config.shared_space:
            _check_shared_space(dataset, views, steps)
    asked = config.relevance.distance if isinstance(config.relevance, Neighbours) else None
    distance = asked or dataset.distance or "euclidean"
    unfitted = {view: unfitted_view(dataset, view) for view in views}
    problem = Problem(
        views={view: features for view, (features, _) in unfitted.items()},
        labels=dataset.labels,
        present={view: mask for view, mask in dataset.present.items() if view in views},
        splits=splits,
        preprocess={view: [*first_steps, *steps[view]] for view, (_, first_steps) in unfitted.items()},
        n_neighbours=n_neighbours,
        stored_neighbours=_stored_neighbours(dataset, chosen_split, splits[config.seeds[0]])
        if n_neighbours and distance == dataset.distance
        else None,
        distance=distance,
        shared_space=config.shared_space,
        raw=raw_views(dataset),
    )
    resolved = {
        "split": chosen_split,
        "views": views,
        "backbone": models,
        "relevance": Neighbours(neighbours=n_neighbours, distance=distance) if n_neighbours else "labels",
        "tasks": [str(task) for task in tasks],
        "preprocess": {view: steps[view] for view in views if steps[view]},
        "scopes": _scopes(config, min(len(split.database) for split in splits.values())),
    }
    stream = config.stream
    return Setup(
        config=config.model_copy(update=resolved),
        origins=origins,
        dataset=dataset,
        problem=problem,
        tasks=tasks,
        conditions=_conditions(config, problem, origins),
        arrivals=Arrivals(stream.chunk, stream.order == "shuffled") if stream else None,
        copies=max((count for _, count in checked.values()), key=_seriousness),
        warnings=list(dataset.mismatches)
        if n_neighbours
        else split_warnings(dataset, splits[config.seeds[0]], views),
    )


def _located(model: str, folder: Path) -> str:
    """A model's folder as an absolute path. A name on the hub stays as it is."""
    path = folder / Path(model).expanduser()
    return str(path.resolve()) if path.is_dir() or model.startswith(".") else model


def _seriousness(count: CopyCount) -> tuple[bool, int]:
    """Tables give the count of the seed that has the most copies."""
    duplicates = sum(sum(sides.values()) for sides in count["duplicates"].values())
    return count["action"] != "none", duplicates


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


def _refuse_finding_oneself(split: Split, tasks: list[Task]) -> None:
    within = [task for task in tasks if task.query == task.database]
    if split.searches_queries and within:
        raise InputError(
            f"`database: query` is for tasks across views. In {within[0]} each query would find itself. "
            "Leave that task out, or search other items."
        )


def _check_steps(steps: list[Step], n_rows: int, n_dims: int) -> None:
    """No other step can fail, so none need be fitted before the trials fit it."""
    for count in (step.pca for step in steps if isinstance(step, Pca)):
        check_components(count, n_rows, n_dims)
        n_dims = count


def _check_relevance(
    config: Config, dataset: Dataset, splits: dict[int, Split], tasks: list[Task]
) -> int | None:
    """The number of neighbours, if they are what is relevant."""
    if not isinstance(config.relevance, Neighbours):
        if not dataset.labels.sum():
            raise InputError(
                f"{dataset.name} has no labels. To score against each query's nearest items, write "
                "relevance: {neighbours: 100}"
            )
        return None
    count, n_database = (
        config.relevance.neighbours,
        min(_searched(dataset, split, task) for split in splits.values() for task in tasks),
    )
    if count > n_database:
        raise InputError(f"{count:,} neighbours are more than the database's {n_database:,} items. Lower it.")
    lacking = [task for task in tasks if task.query != task.database and task.query in dataset.present]
    if lacking and not config.shared_space:
        raise InputError(
            f"some items lack the view {lacking[0].query}, so {lacking[0]} has no true neighbours. "
            "Keep to tasks within a view."
        )
    return count


def _searched(dataset: Dataset, split: Split, task: Task) -> int:
    return int(np.count_nonzero(dataset.complete([task.database])[split.database]))


def _stored_neighbours(dataset: Dataset, name: SplitSpec, split: Split) -> Indices | None:
    """Those that came with the dataset, if they are of this very split."""
    stored = dataset.splits.get(name) if isinstance(name, str) else None
    is_same = stored is not None and digest(stored.by_role()) == digest(split.by_role())
    return dataset.neighbours.get(str(name)) if is_same else None


def _check_shared_space(dataset: Dataset, views: list[str], steps: dict[str, list[Step]]) -> None:
    if len({dataset.dimensions[view] for view in views}) > 1:
        sizes = ", ".join(f"{view} has {dataset.dimensions[view]:,}" for view in views)
        raise InputError(
            f"views in one space have the same dimensions, but {sizes}. Remove it, or list other `views`."
        )
    if any(steps[view] != steps[views[0]] for view in views) or any(
        unfitted_view(dataset, view)[1] for view in views
    ):
        raise InputError("views in one space need the same preprocessing. List the steps under `all` alone.")


def _conditions(config: Config, problem: Problem, origins: Origins) -> list[Condition]:
    asked, available = config.conditions, {len(split.train) for split in problem.splits.values()}
    n_training = min(available)
    sizes: list[int | None] = []
    for position, amount in enumerate(asked.train_size or ()):
        size = amount if isinstance(amount, int) else max(2, round(amount * n_training))
        with origins.blaming("conditions", "train_size", position):
            if isinstance(amount, float) and len(available) > 1:
                raise InputError(
                    f"the seeds have from {n_training:,} to {max(available):,} training items, so a "
                    "share is no one size. Give a count."
                )
            if size > n_training:
                raise InputError(
                    f"{size:,} is more than the split's {n_training:,} training items. Lower it."
                )
            if size in sizes:
                raise InputError(f"{size:,} items are given twice. Keep one.")
        sizes.append(size)
    with origins.blaming("conditions", "label_noise"):
        if any(asked.label_noise or ()) and problem.labels.shape[1] < 2:
            raise InputError("a wrong label needs a dataset with at least two classes.")
    with origins.blaming("conditions", "missing"):
        if any(asked.missing or ()) and len(problem.views) < 2:
            raise InputError("an item can lack a view only if the run has two or more. Add one to `views`.")
    with origins.blaming("conditions", "pair_noise"):
        if any(asked.pair_noise or ()) and len(problem.views) < 2:
            raise InputError("a pair can be wrong only if the run has two views or more. Add one to `views`.")
    noise, missing, pairs = (
        shares or [0.0] for shares in (asked.label_noise, asked.missing, asked.pair_noise)
    )
    settings = product(sizes or [None], noise, missing, pairs)
    return [Condition(*setting) for setting in settings]


def _scopes(config: Config, n_database: int) -> list[int]:
    if config.scopes is not None:
        return sorted(set(config.scopes))
    if n_database >= DEFAULT_SCOPES[-1]:
        return list(DEFAULT_SCOPES)
    return sorted({max(1, n_database * tenth // 10) for tenth in range(1, 11)})

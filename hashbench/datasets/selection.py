"""From the names that a user gives (of a view, of a split, of steps for a view) to the dataset's own."""

from collections.abc import Iterable, Mapping, Sequence

from hashbench.core.errors import InputError, suggest
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.drawn_split import DrawnSplit
from hashbench.datasets.preprocessing import Step

EVERY_VIEW = "all"


def select_view(dataset: Dataset, name: str) -> str:
    if (view := _in_own_case(name, dataset.views)) not in dataset.views:
        raise InputError(f"dataset {dataset.name} has no view {name!r}. {suggest(name, dataset.views)}")
    return view


def select_views(dataset: Dataset, names: Iterable[str] | None) -> list[str]:
    """By default, all."""
    return list(dict.fromkeys(select_view(dataset, name) for name in names or dataset.views))


def select_split(dataset: Dataset, spec: str | DrawnSplit | None) -> str | DrawnSplit:
    """By default the only stored split, or else `standard`."""
    if spec is None:
        return next(iter(dataset.splits)) if len(dataset.splits) == 1 else "standard"
    return _in_own_case(spec, {*dataset.splits, *dataset.drawn_splits}) if isinstance(spec, str) else spec


def select_steps(dataset: Dataset, preprocess: Mapping[str, Sequence[Step]]) -> dict[str, list[Step]]:
    """The steps for each view. Those under `all` are for the views that have none of their own."""
    given = {}
    for name, steps in preprocess.items():
        key = EVERY_VIEW if name.lower() == EVERY_VIEW else select_view(dataset, name)
        if key in given:
            raise InputError(f"{key!r} is given twice. Keep one.")
        given[key] = list(steps)
    return {view: given.get(view, given.get(EVERY_VIEW, [])) for view in dataset.views}


def _in_own_case(name: str, names: Iterable[str]) -> str:
    """`name` as the dataset spells it, if only the letter case differs."""
    matches = [other for other in names if other.lower() == name.lower()]
    return matches[0] if len(matches) == 1 else name

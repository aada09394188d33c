"""From a config's `split` and a seed to row numbers."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hashbench.core.arrays import Bits, Indices
from hashbench.core.errors import InputError, suggest
from hashbench.core.leaks import Copies, CopyCount, check_items
from hashbench.datasets.dataset import Dataset, Split
from hashbench.datasets.drawn_split import DrawnSplit
from hashbench.datasets.inspection import duplicate_queries

__all__ = [
    "DrawnSplit",
    "check_leaks",
    "describe_split",
    "is_drawn",
    "resolve_split",
    "settle_copies",
    "split_warnings",
]

# Mixed into the seed, so that a split shares no random numbers with a method that has the same seed.
_ITEM_STREAM, _CLASS_STREAM = 101, 102


def resolve_split(dataset: Dataset, spec: str | DrawnSplit, seed: int) -> Split:
    """A stored split, or else one drawn for this seed. A name may also be a catalogue entry's split."""
    if isinstance(spec, DrawnSplit):
        return _draw(dataset, spec, seed)
    if spec in dataset.splits:
        return dataset.splits[spec]
    if spec in dataset.drawn_splits:
        return _draw(dataset, dataset.drawn_splits[spec], seed)
    known = [*dataset.splits, *dataset.drawn_splits]
    raise InputError(
        f"dataset {dataset.name} has no split {spec!r}. {suggest(spec, known)} "
        "To draw one, write split: {query: 0.1, database: train}"
    )


def is_drawn(dataset: Dataset, spec: str | DrawnSplit) -> bool:
    """Whether the rows depend on the seed."""
    return isinstance(spec, DrawnSplit) or spec not in dataset.splits


def describe_split(spec: str | DrawnSplit) -> str:
    return spec if isinstance(spec, str) else spec.describe()


def check_leaks(
    dataset: Dataset, split: Split, views: Iterable[str] | None = None, copies: Copies = "refuse"
) -> tuple[Split, CopyCount]:
    """The split to use, and the count of queries that have copies in `views` (by default all).

    Queries copied wholesale are refused, unless `copies`, or else the choice made at import, says to drop
    the copies from the training set and the database, or to keep them.
    """
    choice = dataset.copies if copies == "refuse" else copies
    dropped, count = check_items(
        dataset.sketches, views or dataset.views, dataset.item_ids, dataset.labels, split.by_role(), choice
    )
    if not len(dropped):
        return split, count
    train, database = (rows[~np.isin(rows, dropped)] for rows in (split.train, split.database))
    if not len(train) or not len(database):
        emptied = "database" if len(train) else "training set"
        raise InputError(
            f"the {emptied} holds nothing but copies of the queries, so dropping them leaves it empty. "
            "Give other items, or draw a split: {query: 0.1, database: train}"
        )
    return Split(train, split.query, database), count


def settle_copies(dataset: Dataset, copies: Copies = "refuse") -> tuple[Dataset, list[str]]:
    """A new dataset with its stored splits checked and the choice recorded; and notes on what was found."""
    checked = {name: check_leaks(dataset, split, copies=copies) for name, split in dataset.splits.items()}
    notes = [count["note"] for _, count in checked.values() if count["action"] != "none"]
    splits = {name: split for name, (split, _) in checked.items()}
    return replace(dataset, splits=splits, copies=dataset.copies if copies == "refuse" else copies), notes


def split_warnings(dataset: Dataset, split: Split, views: Iterable[str]) -> list[str]:
    """What a reader of scores on this split should know."""
    warnings = list(dataset.mismatches)
    for view in views:
        if count := duplicate_queries(dataset.views[view], split):
            warnings.append(
                f"View {view!r}: {count:,} of {len(split.query):,} queries have a duplicate in the database."
            )
    unlabelled = dataset.labels.sum(axis=1) == 0
    queries, searched = unlabelled[split.query].sum(), unlabelled[split.database].sum()
    if queries or searched:
        warnings.append(
            f"{queries:,} queries and {searched:,} database items have no label, so are relevant to nothing."
        )
    return warnings


def _shuffled(count: int, seed: int, stream: int) -> Indices:
    """NumPy promises that PCG64's raw output never changes. It makes no such promise for `permutation`."""
    return np.argsort(np.random.PCG64([stream, seed]).random_raw(count), kind="stable")


def _count(amount: float, total: int) -> int:
    return amount if isinstance(amount, int) else max(1, int(amount * total + 0.5))


def _take(rows: Indices, amount: float, role: str) -> Indices:
    if amount > len(rows) or not amount:
        raise InputError(
            f"the split asks for {amount or 'some'} {role} items, but only {len(rows):,} are available. "
            "Lower query or train."
        )
    return rows[: int(amount)]


def _draw(dataset: Dataset, spec: DrawnSplit, seed: int) -> Split:
    order = _shuffled(dataset.n_items, seed, _ITEM_STREAM)
    query_pool = training_pool = order
    if spec.unseen_classes:
        unseen = _unseen_columns(dataset, spec.unseen_classes, seed)
        has_unseen, has_seen = (dataset.labels[order][:, part].sum(axis=1) > 0 for part in (unseen, ~unseen))
        # An item with both kinds of label would be found through its seen class, so it is in neither pool.
        query_pool, training_pool = order[has_unseen & ~has_seen], order[~has_unseen]

    query = _take(query_pool, _count(spec.query, len(query_pool)), "query")
    free = training_pool[~np.isin(training_pool, query)]
    train = _take(
        free, len(free) if spec.train == "rest" else _count(spec.train, len(training_pool)), "training"
    )
    if spec.database == "train":
        database = train
    elif spec.database == "rest":
        database = query_pool[~np.isin(query_pool, np.concatenate([query, train]))]
    else:
        database = order[~np.isin(order, query)]
    if not len(database):
        raise InputError("the split leaves no items for the database. Lower query or train.")
    return Split(np.sort(train), np.sort(query), np.sort(database))


def _unseen_columns(dataset: Dataset, wanted: float | tuple[str, ...], seed: int) -> Bits:
    names = dataset.class_names
    unseen = np.zeros(len(names), dtype=bool)
    if isinstance(wanted, tuple):
        for name in wanted:
            if name not in names:
                raise InputError(
                    f"unseen_classes: {dataset.name} has no class {name!r}. {suggest(name, names)}"
                )
            unseen[names.index(name)] = True
    else:
        unseen[_shuffled(len(names), seed, _CLASS_STREAM)[: _count(wanted, len(names))]] = True
    if unseen.all():
        raise InputError(f"unseen_classes holds out all {len(names)} classes. Leave some for training.")
    return unseen

"""Splits: how one is drawn for a seed, and whether it leaks."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Bits, Indices
from hashbench.core.errors import InputError, suggest
from hashbench.datasets.dataset import Dataset, Split, in_own_case
from hashbench.datasets.groups import in_group_order, whole_groups, with_their_groups
from hashbench.datasets.split_specs import (
    UNSEEN_DATABASE,
    Amount,
    DrawnSplit,
    PerClass,
    SearchedQueries,
    SplitSpec,
)
from hashbench.datasets.vocabularies import vocabulary_rows
from hashbench.metrics.copies import Copies, CopyCount, check_items
from hashbench.metrics.twins import kind_sizes

# Mixed into the seed, so that a split shares no random numbers with a method that has the same seed.
_ITEM_STREAM, _CLASS_STREAM = 101, 102


def select_split(dataset: Dataset, spec: SplitSpec | None) -> SplitSpec:
    """By default the only stored split, or else `standard`."""
    if isinstance(spec, SearchedQueries):
        return spec.model_copy(update={"name": select_split(dataset, spec.name)})
    if spec is None:
        return next(iter(dataset.splits)) if len(dataset.splits) == 1 else "standard"
    return in_own_case(spec, {*dataset.splits, *dataset.drawn_splits}) if isinstance(spec, str) else spec


def resolve_split(dataset: Dataset, spec: SplitSpec, seed: int) -> Split:
    """A stored split, or else one drawn for this seed. A name may also be a catalogue entry's split."""
    if isinstance(spec, DrawnSplit):
        return _draw(dataset, spec, seed)
    if isinstance(spec, SearchedQueries):
        named = resolve_split(dataset, spec.name, seed)
        return replace(named, database=named.query)
    if spec in dataset.splits:
        if np.isin(dataset.splits[spec].query, vocabulary_rows(dataset)).any():
            raise InputError(
                f"split {spec!r} has queries that shaped the features. {_kept_from_queries(dataset)}"
            )
        return dataset.splits[spec]
    if spec in dataset.drawn_splits:
        drawn, standard = dataset.drawn_splits[spec], dataset.splits.get("standard")
        # Where it can, this split asks the standard queries, so constants chosen on the others stay clean.
        if (
            spec == UNSEEN_DATABASE
            and standard
            and isinstance(drawn.query, int)
            and drawn.query <= len(standard.query)
        ):
            return _draw(dataset, drawn, seed, np.isin(np.arange(dataset.n_items), standard.query))
        return _draw(dataset, drawn, seed)
    known = [*dataset.splits, *dataset.drawn_splits]
    raise InputError(
        f"dataset {dataset.name} has no split {spec!r}. {suggest(spec, known)} "
        "To draw one, write split: {query: 0.1, database: train}"
    )


def is_drawn(dataset: Dataset, spec: SplitSpec) -> bool:
    """Whether the rows depend on the seed."""
    name = spec.name if isinstance(spec, SearchedQueries) else spec
    return isinstance(name, DrawnSplit) or name not in dataset.splits


def describe_split(spec: SplitSpec) -> str:
    """A split's name, or the words for one that is drawn."""
    return spec if isinstance(spec, str) else spec.describe()


def check_leaks(
    dataset: Dataset, split: Split, views: Iterable[str] | None = None, copies: Copies = "refuse"
) -> tuple[Split, CopyCount]:
    """The split to use, with its groups, and the count of queries that have copies in `views` (or in all).

    Queries copied wholesale are refused, unless `copies`, or else the choice made at import, says to drop
    the copies from the training set and the database, or to keep them.
    """
    choice = dataset.copies if copies == "refuse" else copies
    rows = split.by_role()
    if split.searches_queries:  # that is asked for, so only the training set can leak
        rows["database"] = split.database[:0]
    dropped, count = check_items(dataset.identities, views or dataset.views, rows, choice)
    if dataset.groups is not None:
        split = replace(split, groups=dataset.groups)
    if not len(dropped):
        return split, count
    train, database = (rows[~np.isin(rows, dropped)] for rows in (split.train, split.database))
    if not len(train) or not len(database):
        emptied = "database" if len(train) else "training set"
        raise InputError(
            f"the {emptied} holds nothing but copies of the queries, so dropping them leaves it empty. "
            "Give other items, or draw a split: {query: 0.1, database: train}"
        )
    return replace(split, train=train, database=database), count


def settle_copies(dataset: Dataset, copies: Copies = "refuse") -> tuple[Dataset, list[str]]:
    """The dataset with its stored splits checked and the choice recorded; and notes on what was found."""
    checked = {name: check_leaks(dataset, split, copies=copies) for name, split in dataset.splits.items()}
    notes = [count["note"] for _, count in checked.values() if count["action"] != "none"]
    if not notes and copies in ("refuse", dataset.copies):
        return dataset, notes  # itself, so that its twins need not be found again
    splits = {name: split for name, (split, _) in checked.items()}
    # Neighbours are positions in the database, so they no longer hold once it has lost rows.
    neighbours = {
        name: positions
        for name, positions in dataset.neighbours.items()
        if len(splits[name].database) == len(dataset.splits[name].database)
    }
    choice = dataset.copies if copies == "refuse" else copies
    return replace(dataset, splits=splits, neighbours=neighbours, copies=choice), notes


def split_warnings(dataset: Dataset, split: Split, views: Iterable[str]) -> list[str]:
    """What a reader of scores on this split should know, besides what `check_leaks` counts."""
    warnings = list(dataset.mismatches)
    if lacking := np.count_nonzero(~dataset.complete(views)[split.train]):
        warnings.append(f"{lacking:,} of the {len(split.train):,} training items lack a view.")
    if dataset.groups is not None:
        n_asked = len(np.unique(dataset.groups[split.query]))
        if n_asked < min(len(split.query), len(dataset.class_names)):
            warnings.append(
                f"The {len(split.query):,} queries are the rows of only {n_asked:,} items, "
                f"for {len(dataset.class_names):,} classes."
            )
    unlabelled = dataset.labels.sum(axis=1) == 0
    queries, searched = unlabelled[split.query].sum(), unlabelled[split.database].sum()
    if dataset.class_names and (queries or searched):
        warnings.append(
            f"{queries:,} queries and {searched:,} database items have no label, so are relevant to nothing."
        )
    return warnings


def _copies_of_stored_queries(dataset: Dataset) -> Bits:
    """A drawn split leaves these rows out: once shuffled, they would pass for natural duplicates."""
    is_copy = np.zeros(dataset.n_items, dtype=bool)
    for split in dataset.splits.values():
        others = np.setdiff1d(np.arange(dataset.n_items), split.query)
        rows = {"query": split.query, "train": others, "database": others}
        found, _ = check_items(dataset.identities, dataset.views, rows, "drop")
        is_copy[found] = True
    return is_copy


def _shuffled(count: int, seed: int, stream: int) -> Indices:
    """NumPy promises that PCG64's raw output never changes. It makes no such promise for `permutation`."""
    return np.argsort(np.random.PCG64([stream, seed]).random_raw(count), kind="stable")


def _count(amount: float, total: int) -> int:
    return amount if isinstance(amount, int) else max(1, int(amount * total + 0.5))


def _take(
    dataset: Dataset, pool: Indices, taken: Indices, amount: Amount | Literal["rest"], role: str
) -> Indices:
    """The first rows of `pool` that are not `taken`. A share is of the whole pool."""
    free = pool[~np.isin(pool, taken)]
    if isinstance(amount, PerClass):
        return _take_by_class(dataset, pool, taken, amount.per_class, role)
    count = len(free) if amount == "rest" else _count(amount, len(pool))
    # Earlier roles may have taken a few rows more than they asked for, to end with a whole item.
    shortfall = 0 if dataset.groups is None else 2 * np.median(kind_sizes(dataset.groups))
    if count > len(free) + shortfall or not len(free):
        raise InputError(
            f"the split asks for {f'{count:,}' if count else 'some'} {role} items, but only {len(free):,} "
            "are available. Lower query or train."
        )
    return whole_groups(free, count, dataset.groups)


def _take_by_class(dataset: Dataset, pool: Indices, taken: Indices, count: int, role: str) -> Indices:
    """An item with several labels counts for one class only. The rarest class chooses first."""
    members = sparse.csc_array(dataset.labels[pool])
    members.sort_indices()
    sizes = np.diff(members.indptr)
    if not sizes.any():
        raise InputError(f"per_class needs labels, and the {role} items of {dataset.name} have none.")
    is_free, chosen = ~np.isin(pool, taken), []
    groups = None
    if dataset.groups is not None:
        # The pool is in group order, so a group is a stretch of it.
        is_first = np.diff(dataset.groups[pool], prepend=-1) != 0
        groups, bounds = is_first.cumsum() - 1, np.append(np.flatnonzero(is_first), len(pool))
    for column in np.argsort(sizes, kind="stable")[np.count_nonzero(sizes == 0) :]:
        places = members.indices[members.indptr[column] : members.indptr[column + 1]]
        places = places[is_free[places]]
        if len(places) < count:
            raise InputError(
                f"the split asks for {count:,} {role} items of each class, but class "
                f"{dataset.class_names[column]!r} has {len(places):,} available, of {sizes[column]:,}. "
                "Lower per_class."
            )
        places = whole_groups(places, count, groups)
        if groups is not None:
            places = np.concatenate([np.arange(bounds[g], bounds[g + 1]) for g in np.unique(groups[places])])
        is_free[places] = False
        chosen.append(places)
    return pool[np.concatenate(chosen)]


def _draw(dataset: Dataset, spec: DrawnSplit, seed: int, may_ask: Bits | bool = True) -> Split:
    order = _shuffled(dataset.n_items, seed, _ITEM_STREAM)
    order = in_group_order(order[~_copies_of_stored_queries(dataset)[order]], dataset.groups)
    query_pool = training_pool = order
    if spec.unseen_classes:
        unseen = _unseen_columns(dataset, spec.unseen_classes, seed)
        has_unseen, has_seen = (dataset.labels[:, part].sum(axis=1)[order] > 0 for part in (unseen, ~unseen))
        # An item with both kinds of label would be found through its seen class, so it is in neither pool.
        query_pool, training_pool = order[has_unseen & ~has_seen], order[~has_unseen]

    # A query is asked in every view, so it must have them all.
    shaped_features = with_their_groups(vocabulary_rows(dataset), dataset.groups)
    never_queries = np.union1d(np.flatnonzero(~(dataset.complete() & may_ask)), shaped_features)
    try:
        query = _take(dataset, query_pool, never_queries, spec.query, "query")
    except InputError as error:
        raise InputError(f"{error} {_kept_from_queries(dataset)}".strip()) from None
    asked = with_their_groups(query, dataset.groups)
    train = _take(dataset, training_pool, asked, spec.train, "training")
    if spec.database == "train":
        database = train
    elif spec.database == "query":
        database = query
    elif spec.database == "non_query":
        database = order[~np.isin(order, asked)]
    else:
        taken = np.concatenate([asked, with_their_groups(train, dataset.groups)])
        database = _take(dataset, query_pool, taken, spec.database, "database")
    return Split(np.sort(train), np.sort(query), np.sort(database), dataset.groups)


def _kept_from_queries(dataset: Dataset) -> str:
    if not (count := len(vocabulary_rows(dataset))):
        return ""
    return (
        f"{count:,} items made the visual words of {dataset.name}, so cannot be queries. If you need "
        "them, extract it again (hashbench data extract ... --replace). That leaves at least half of the "
        "items free, and all that a `split` column of items.csv calls queries."
    )


def _unseen_columns(dataset: Dataset, wanted: float | tuple[str, ...], seed: int) -> Bits:
    if not (names := dataset.class_names):
        raise InputError(f"unseen_classes needs labels, and {dataset.name} has none.")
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

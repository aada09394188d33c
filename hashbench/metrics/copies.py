"""Finding queries that were copied into the training set or the database.

Real data has duplicates, so a twin alone proves nothing. Only what chance cannot explain is refused, and any
other twins are counted. Two rows are twins if they are equal, or within 1% of the usual distance between two
items (see `twins`). Queries count as copied if more than 5% of them, with more than four different values,
have a twin that these rules do not explain:

- Twins in one view or in all are explained if the searched rows have twins among themselves about as often.
- That is no excuse among rows that repeat in nearly equal numbers, such as five of each, if those rows agree
  on their labels and are not a whole class.
- Many-valued features do not coincide by chance. This covers twins in all views, and twins in one view whose
  rows are mostly there 2 to 10 times, as photos are for their captions. They are explained only if the other
  searched rows repeat as often, and fewer than half of those do.
- An equal id is explained if the features are no nearer than those of other items of the class.

Codes that come without features are refused if too many queries have the code and labels of a lone database
item. They are scored even so if that item is the only one of the query's class, or if at least a tenth of the
queries have no match and some of those miss an item by only a bit or two.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Indices
from hashbench.core.errors import InputError
from hashbench.core.labels import Memberships, share_classes
from hashbench.metrics.twins import (
    Twins,
    has_one_value,
    joint_kinds,
    kind_sizes,
    kinds_of,
    label_keys,
    row_keys,
    row_words,
)

Copies: TypeAlias = Literal["refuse", "drop", "keep"]
CopyCount: TypeAlias = dict[str, Any]  # as JSON: see `count_copies`

_SIDES = {"train": "training set", "database": "database"}
_FEW_SHARE, _FEW_ITEMS = 0.05, 4  # so many twins are natural in any data
_DEVIATIONS = 4  # of sampling error, allowed on top
_SMALL_GROUP, _FEWEST_GROUPS = 10, 30  # see `largest_item`
_DECOYS = 19  # so that an unrelated item is nearer than all of them once in 20 times
_WORKED_EXAMPLE_ITEMS = 20  # in a ranking written out by hand, the first item often has the query's code
_MOST_ROWS, _NEARLY_ALL = 0.75, 0.9
_NEAR_MISS_BITS, _SAMPLED_QUERIES = 2, 100
_NO_ROWS: Indices = np.empty(0, dtype=np.intp)


def largest_item(n_rows: int) -> float:
    """The most rows that one item may have. A value that more rows share is a category, or a placeholder."""
    return max(_SMALL_GROUP, n_rows / _FEWEST_GROUPS)


@dataclass(frozen=True)
class Identities:
    """The ways to tell a dataset's rows apart. Each array has a kind for every row, as in `Twins`."""

    views: dict[str, Twins]
    labels: Indices | None
    ids: Indices | None

    @cached_property
    def whole(self) -> Indices:
        """The kinds of rows that are twins in every view."""
        return joint_kinds(twins.near for twins in self.views.values())


def check_items(
    identities: Identities, views: Iterable[str], rows: Mapping[str, Indices], copies: Copies
) -> tuple[Indices, CopyCount]:
    """The rows to drop from the training set and the database, and the count for reports.

    `views` names those in use, and `rows` has query, train and database. Raises InputError if queries were
    copied wholesale and `copies` is "refuse".
    """
    query, views = rows["query"], list(views)
    found = {"train": _find_copies(identities, views, query, rows["train"])}
    is_same = np.array_equal(rows["train"], rows["database"])
    found["database"] = (
        found["train"] if is_same else _find_copies(identities, views, query, rows["database"])
    )

    def duplicates_by(kinds: Indices) -> dict[str, int]:
        return {side: int(np.count_nonzero(kind_sizes(kinds, rows[side])[query])) for side in _SIDES}

    duplicates = {view: duplicates_by(identities.views[view].equal) for view in views}
    if identities.ids is not None and any((by_id := duplicates_by(identities.ids)).values()):
        duplicates["item ids"] = by_id
    copied = {side: len(copied_queries) for side, (copied_queries, _) in found.items()}
    count = count_copies(len(query), copied, duplicates, copies)
    dropped = np.union1d(found["train"][1], found["database"][1])
    return (dropped if count["action"] == "dropped" else _NO_ROWS), count


def _find_copies(
    identities: Identities, views: list[str], query: Indices, searched: Indices
) -> tuple[Indices, Indices]:
    """The queries that were copied into `searched` wholesale, and the rows there that copy them."""
    copied = copies = _NO_ROWS
    while leaks := _leaks(identities, views, query, searched):
        # A copied item's tags also match innocent items, which its photo or its id does not.
        queries, rows = min(leaks, key=lambda leak: len(leak[1]))
        copied, copies = np.union1d(copied, queries), np.union1d(copies, rows)
        searched = searched[~np.isin(searched, rows)]
    return copied, copies


def _leaks(
    identities: Identities, views: list[str], query: Indices, searched: Indices
) -> list[tuple[Indices, Indices]]:
    """Copied queries and their copies, for each way of telling items apart that shows some."""
    is_measured = any(twins.is_measured for twins in identities.views.values())
    ways = [(identities.whole, is_measured)]
    if len(identities.views) > 1:
        ways += [(identities.views[view].near, _repeats_as_photos(identities.views[view])) for view in views]
    found = [
        (kinds, _copied(kinds, identities.labels, query, searched, is_unique)) for kinds, is_unique in ways
    ]
    if identities.ids is not None:
        found.append((identities.ids, _copied_by_id(identities, identities.ids, query, searched)))
    return [
        (queries, searched[kind_sizes(kinds, queries)[searched] > 0])
        for kinds, queries in found
        if len(queries)
    ]


def _repeats_as_photos(twins: Twins) -> bool:
    """Whether it is measured and most rows are there a few times, as a photo is for its captions.

    Embedded tags are measured too, but they have common sets and rare ones.
    """
    sizes = kind_sizes(twins.near)
    is_few = (sizes > 1) & (sizes <= _SMALL_GROUP)
    return twins.is_measured and bool(is_few.sum() > _MOST_ROWS * np.count_nonzero(sizes))


def _copied(
    kinds: Indices, labels: Indices | None, query: Indices, searched: Indices, is_unique: bool
) -> Indices:
    """The queries that have a twin, if chance cannot explain them; otherwise none.

    By chance, a query has a twin as often as a searched row has. That is no excuse where the searched rows
    repeat because one item is there several times: in equal numbers, or with features that are `is_unique`.
    """
    sizes = kind_sizes(kinds, searched)
    query, searched = query[kinds[query] >= 0], searched[sizes[searched] > 0]
    if not len(twinned := query[sizes[query] > 0]):
        return _NO_ROWS
    if _past_chance(kinds[twinned], len(query), sizes[searched] > 1):
        return twinned

    is_item = (sizes > 0) & (sizes <= largest_item(len(searched)))
    if labels is not None:
        is_item &= ~has_one_value(labels, kinds)  # a value that a whole class shares stands for that class
    if not _are_too_even(np.unique_counts(kinds[searched[is_item[searched]]]).counts):
        agree_on_labels = labels is not None and has_one_value(kinds, labels)
        is_item &= is_unique & ((sizes <= _SMALL_GROUP) | agree_on_labels)
    twinned = query[is_item[query]]
    others_repeat = sizes[searched[kind_sizes(kinds, twinned)[searched] == 0]] > 1
    if 2 * others_repeat.sum() >= len(others_repeat):
        # Nearly all rows repeat, so their rate tells nothing. But the rows of one item agree on its labels.
        others_repeat = others_repeat[:0]
        twinned = twinned if labels is None else twinned[has_one_value(kinds, labels)[twinned]]
    return twinned if _past_chance(kinds[twinned], len(query), others_repeat) else _NO_ROWS


def _past_chance(twin_kinds: Indices, n_queries: int, others_have_twins: Bits) -> bool:
    """Whether the queries have clearly more twins than the other rows do, and of more than a few kinds."""
    n_others = max(len(others_have_twins), 1)
    rate = others_have_twins.sum() / n_others
    # The more a view repeats, the more its rate varies with the kind of item, so the wider the margin.
    share = rate + (1 - rate) * (_FEW_SHARE + rate / 2)
    error = sqrt(rate * (1 - rate) * (1 / n_queries + 1 / n_others))
    is_many = len(twin_kinds) > (share + _DEVIATIONS * error) * n_queries
    return bool(is_many) and len(np.unique(twin_kinds)) > min(_FEW_ITEMS, n_queries - 1)


def _are_too_even(sizes: Indices) -> bool:
    """Among independent items, the variance of the kinds' sizes is at least their mean less 1."""
    return len(sizes) > 0 and sizes.var() < (sizes.mean() - 1) * (1 - _DEVIATIONS * sqrt(2 / len(sizes)))


def _copied_by_id(identities: Identities, ids: Indices, query: Indices, searched: Indices) -> Indices:
    """The queries whose id a searched row has, if the features show that those are the same items.

    Ids may start anew in each part. A query is then no nearer to its namesake than to others of that class.
    """
    if not len(twinned := query[kind_sizes(ids, searched)[query] > 0]):
        return _NO_ROWS
    row_with_id = np.empty(ids.max() + 1, dtype=np.intp)
    row_with_id[ids[searched][ids[searched] >= 0]] = searched[ids[searched] >= 0]
    namesakes = row_with_id[ids[twinned]]

    labels = np.zeros(len(ids), dtype=np.intp) if identities.labels is None else identities.labels
    by_class = searched[np.argsort(labels[searched], kind="stable")]
    first, end = (np.searchsorted(labels[by_class], labels[namesakes], side) for side in ("left", "right"))
    decoys = by_class[np.random.default_rng(0).integers(first, end, (_DECOYS, len(twinned)))]
    is_decoy = ids[decoys] != ids[twinned]
    # Where a class has few other items, an unrelated namesake is often the nearest.
    n_decoys = np.count_nonzero(
        np.diff(np.sort(np.where(is_decoy, decoys, -1), axis=0), axis=0, prepend=-1), axis=0
    )
    chances = 1 / (1 + n_decoys)
    by_chance = chances.sum() + _DEVIATIONS * sqrt(np.sum(chances * (1 - chances)))

    for twins in identities.views.values():
        points = twins.sketch[twinned]
        to_decoys = np.array([np.linalg.norm(twins.sketch[rows] - points, axis=1) for rows in decoys])
        to_namesake = np.linalg.norm(twins.sketch[namesakes] - points, axis=1)
        nearest = np.count_nonzero(((to_namesake < to_decoys) | ~is_decoy).all(axis=0))
        if nearest > max(by_chance, _FEW_SHARE * len(query), _FEW_ITEMS):
            return twinned
    return _NO_ROWS


def check_codes(
    query_codes: NDArray[Any],
    database_codes: NDArray[Any],
    query_labels: Any = None,
    database_labels: Any = None,
    copies: Copies = "refuse",
) -> tuple[Indices | None, CopyCount]:
    """For codes without features: the database position to leave out for each query, and the count.

    Codes have a row for each item, packed or not, in one type on both sides. The positions are None unless
    the queries are in the database and `copies` is "drop"; a query that is not there has -1. Raises
    InputError if they are and `copies` is "refuse".
    """
    n_queries = len(query_codes)
    if not n_queries or not len(database_codes):
        return None, count_copies(n_queries, {}, {}, copies)
    keys = row_keys(np.concatenate([query_codes, database_codes]))
    if query_labels is not None:
        if not isinstance(query_labels, Memberships):
            query_labels, database_labels = share_classes(query_labels, database_labels)
        keys += np.concatenate(
            [label_keys(side.classes, side.starts) for side in (query_labels, database_labels)]
        )
    query, database = np.split(kinds_of(keys), [n_queries])
    if not _are_among(query, database):
        return None, count_copies(n_queries, {}, {}, copies)

    has_twin = np.isin(query, database)
    are_answers = query_labels is not None and _twins_are_the_answers(query_labels, database_labels, has_twin)
    if are_answers or _have_near_misses(query_codes, database_codes, has_twin):
        return None, count_copies(n_queries, {}, {"code": {"database": int(has_twin.sum())}}, copies)
    own = _own_positions(query, database)
    count = count_copies(n_queries, {"database": int((own >= 0).sum())}, {}, copies, are_codes=True)
    return (own if count["action"] == "dropped" else None), count


def _twins_are_the_answers(query: Memberships, database: Memberships, has_twin: Bits) -> bool:
    """Whether most twins are the only item of their query's classes, as a photo's own caption is."""
    class_sizes = np.bincount(database.classes, minlength=database.n_columns or 0)
    has_others = np.zeros(len(has_twin), dtype=bool)
    has_others[query.items[class_sizes[query.classes] > 1]] = True
    return bool(has_others[has_twin].mean() < 0.5)


def _have_near_misses(query_codes: NDArray[Any], database_codes: NDArray[Any], has_twin: Bits) -> bool:
    """Codes that are equal by luck come with codes that miss by a bit or two. Copies do not."""
    if has_twin.mean() > _NEARLY_ALL:
        return False
    database = row_words(database_codes)
    sample = np.random.default_rng(0).permutation(row_words(query_codes[~has_twin]))[:_SAMPLED_QUERIES]
    distances = np.array([np.bitwise_count(database ^ code).sum(axis=1).min() for code in sample])
    return bool(np.mean(distances <= _NEAR_MISS_BITS) > 1 - _NEARLY_ALL)


def _are_among(query: Indices, database: Indices) -> bool:
    """Whether the queries were taken from the database. Equal numbers mean an equal code and labels.

    Honest queries often have a class's code, but seldom one that a single database item has. By Good and
    Turing's estimate, they do so as often as a database item is one of a pair.
    """
    n_kinds = max(query.max(), database.max()) + 1
    asked, held = np.bincount(query, minlength=n_kinds), np.bincount(database, minlength=n_kinds)
    is_balanced = held.min() == held.max() > 1  # as are a code for each class, and classes of one size
    if n_kinds > 1 and np.array_equal(asked, held) and not is_balanced:
        return True
    is_lone: Bits = held == 1
    lone_hits = np.count_nonzero(is_lone & (asked > 0))
    if_honest = len(query) * 2 * np.count_nonzero(held == 2) / len(database)
    if_copied = len(query) * np.count_nonzero(is_lone) / len(database)
    is_worked_example = len(query) == 1 or len(database) <= _WORKED_EXAMPLE_ITEMS
    few = max(
        2 * _FEW_SHARE * if_copied, _FEW_ITEMS if is_worked_example else min(_FEW_ITEMS, len(query) - 0.5)
    )
    if lone_hits > 2 * if_honest + _DEVIATIONS * sqrt(if_honest) + few:
        return True
    if (asked > held).any():
        return False
    # Every query has a twin of its own. Of honest ones, about `if_copied` would have a code that is new.
    if if_copied > 2 * _FEW_ITEMS and lone_hits > if_copied / 2:
        return True
    # Where a few codes cover everything, only a stretch of the database in its own irregular order tells.
    steps = np.unique(query[:-1] * n_kinds + query[1:])
    return len(steps) > max(20, 2 * int(np.count_nonzero(asked))) and query.tobytes() in database.tobytes()


def _own_positions(query: Indices, database: Indices) -> Indices:
    """The k-th query of a kind gets the k-th database item of that kind."""
    positions = defaultdict(list)
    for position in np.flatnonzero(np.isin(database, query))[::-1].tolist():
        positions[int(database[position])].append(position)
    return np.array([positions[kind].pop() if positions[kind] else -1 for kind in query.tolist()], np.intp)


def count_copies(
    n_queries: int,
    copied: Mapping[str, int],
    duplicates: Mapping[str, Mapping[str, int]],
    copies: Copies,
    *,
    are_codes: bool = False,
) -> CopyCount:
    """The check's findings as JSON, or InputError if queries were copied and `copies` is "refuse".

    `train` and `database` count the queries that were copied there wholesale. `action` is "none", "dropped"
    or "kept". `duplicates` counts the queries with an equal row, by view and side. `note` says all this in
    a sentence for tables, and is empty if there is nothing to say.
    """
    if copies not in ("refuse", "drop", "keep"):
        raise InputError(f"copies must be refuse, drop or keep, not {copies!r}.")
    count = {"queries": n_queries, "train": 0, "database": 0, **copied, "duplicates": dict(duplicates)}
    if not any(copied.values()):
        found = [f"{name}, {_by_side(sides)}" for name, sides in duplicates.items() if any(sides.values())]
        note = f"Of the {n_queries:,} queries, some have a duplicate: {'; '.join(found)}." if found else ""
        return count | {"action": "none", "note": note}
    finding = f"the {n_queries:,} queries have copies: {_by_side(copied)}"
    if copies == "refuse":
        evidence = (
            "the same code and labels" if are_codes else "equal or nearly equal features, or the same id"
        )
        dropping = "leave each query's copy out of its ranking" if are_codes else "remove the copies there"
        raise InputError(
            f"{finding} ({evidence}). That inflates scores. Give --copies drop to {dropping}, or "
            "--copies keep to score as it is, marked in every table. In a config, write `copies: drop` or "
            f"`copies: keep`{'; in Python, pass it as `copies`' if are_codes else ''}."
        )
    if copies == "drop":
        return count | {"action": "dropped", "note": f"{finding.capitalize()}. The copies were dropped."}
    note = f"{finding.capitalize()}. The copies were kept, which inflates the scores."
    return count | {"action": "kept", "note": note}


def _by_side(counts: Mapping[str, int]) -> str:
    if counts.get("train") == counts.get("database"):
        return f"{counts['train']:,} in the training set and the database"
    return " and ".join(f"{count:,} in the {_SIDES[side]}" for side, count in counts.items() if count)

"""Finding queries that were copied into the training set or the database.

Real data has duplicates, so a twin alone proves nothing. The searched rows show how often twins occur by
nature, and queries count as copied only if they have clearly more twins than that.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hashbench.core.arrays import Bits, Floats, Indices, Matrix, View, blocks_of
from hashbench.core.errors import InputError
from hashbench.core.labels import Memberships, share_classes

Copies: TypeAlias = Literal["refuse", "drop", "keep"]
CopyCount: TypeAlias = dict[str, Any]  # as JSON: see `count_copies`

_SIDES = {"train": "training set", "database": "database"}
_SKETCH_WIDTH = 8
_EQUAL, _NEARLY_EQUAL = 1e-9, 1e-2  # as shares of the usual distance between two items
_FEW_SHARE, _FEW_ITEMS = 0.05, 4  # so many twins are natural in any data
_WORKED_EXAMPLE_ITEMS = 20  # in a ranking written out by hand, the first item often has the query's code
_DEVIATIONS = 4  # of sampling error, allowed on top
_SAMPLE = 2000


def sketch(features: View) -> Floats:
    """A few random projections of each row, scaled so that two different items are about 1 apart.

    Rows that are near each other stay so, and a row of zeros stays zero.
    """
    n_items, n_dims = features.shape
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((n_dims, _SKETCH_WIDTH))
    points = np.empty((n_items, _SKETCH_WIDTH))
    for rows, block in blocks_of(features):
        points[rows] = block @ directions
    if len(filled := np.flatnonzero(points.any(axis=1))):
        first, second = points[rng.choice(filled, (2, _SAMPLE))]
        gaps = np.linalg.norm(first - second, axis=1)
        size = np.linalg.norm(first, axis=1)
        gaps = gaps[gaps > 1e-12 * size]  # equal rows may differ by rounding
        points /= np.median(gaps if len(gaps) else size)
    return points


def _nearest_two(probes: Floats, points: Floats) -> Floats:
    """Each probe's distances to its two nearest points; infinite where they are not nearly equal."""
    from scipy.spatial import KDTree  # slow to import, and codes do not need it

    tree = KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)
    return tree.query(probes, k=2, distance_upper_bound=_NEARLY_EQUAL)[0]


def _filled(points: Floats, rows: Indices) -> Indices:
    """Rows of zeros stand for missing or empty features, which identify nothing."""
    return rows[points[rows].any(axis=1)]


def _past_nature(twins: int, n_queries: int, rate: float = 0.0, n_sampled: int = 1) -> bool:
    """Whether `twins` are too many, where a share `rate` of the searched rows have a twin there."""
    # The more a view repeats, the more its rate varies with the kind of item, so the wider the margin.
    share = rate + (1 - rate) * (_FEW_SHARE + rate / 2)
    error = sqrt(rate * (1 - rate) * (1 / n_queries + 1 / n_sampled))
    return twins > max((share + _DEVIATIONS * error) * n_queries, min(_FEW_ITEMS, n_queries - 1))


@dataclass(frozen=True)
class _Twins:
    """What one way of telling items apart finds between the queries and one side of a split."""

    duplicates: int  # queries with an equal row
    copied: Indices  # queries that were copied wholesale
    copies: Indices  # the rows that copy them


_NO_ROWS: Indices = np.empty(0, dtype=np.intp)


def _feature_twins(points: Floats, query: Indices, searched: Indices, *, may_repeat: bool) -> _Twins:
    """With `may_repeat`, different items can share a row, as they share a set of tags."""
    query, searched = _filled(points, query), _filled(points, searched)
    if not len(query) or not len(searched):
        return _Twins(0, _NO_ROWS, _NO_ROWS)
    sample = np.random.default_rng(0).permutation(searched)[:_SAMPLE]
    probes = points[np.concatenate([query, sample])]
    distances = _nearest_two(probes, points[searched])
    nearest, second = distances[: len(query)].T
    within_searched = distances[len(query) :, 1]  # the nearest is the row itself
    duplicates = int((nearest <= _EQUAL).sum())

    # Rows that repeat by nature come in groups of every size. Pairs alone mean that the data is there twice.
    in_pairs = ((nearest <= _EQUAL) & (second > _EQUAL)).mean() > 0.5
    for radius in (_NEARLY_EQUAL, _EQUAL):
        is_chance = radius > _EQUAL or (may_repeat and not in_pairs)
        rate = float((within_searched <= radius).mean()) if is_chance else 0.0
        has_twin = nearest <= radius
        if has_twin.mean() > 0.5:
            # Queries that were each copied several times would pass their own copies off as nature.
            to_queries = _nearest_two(probes, points[query]) <= radius
            is_lone, is_other = ~to_queries[: len(query), 1], ~to_queries[len(query) :, 0]
            others_repeat = (within_searched[is_other] <= radius).sum() > _FEW_SHARE * is_other.sum()
            if (has_twin & is_lone).mean() > 0.5 and not others_repeat:
                rate = 0.0
        if _past_nature(int(has_twin.sum()), len(query), rate, len(sample)):
            is_copy = _nearest_two(points[searched], points[query])[:, 0] <= radius
            return _Twins(duplicates, query[has_twin], searched[is_copy])
    return _Twins(duplicates, _NO_ROWS, _NO_ROWS)


def _id_twins(ids: Sequence[str], labels: Matrix, query: Indices, searched: Indices) -> _Twins:
    query_of = {ids[row]: row for row in query.tolist() if ids[row]}
    pairs = [(query_of[ids[row]], row) for row in searched.tolist() if ids[row] in query_of]
    if not pairs:
        return _Twins(0, _NO_ROWS, _NO_ROWS)
    queries, copies = np.array(pairs).T
    copied = np.unique(queries)
    # Ids that count from the start in each part pair unrelated items, whose labels then disagree.
    if ((labels[queries] != labels[copies]).sum(axis=1) > 0).mean() > 0.1:
        return _Twins(0, _NO_ROWS, _NO_ROWS)
    if _past_nature(len(copied), len(query)):
        return _Twins(len(copied), copied, copies)
    return _Twins(len(copied), _NO_ROWS, _NO_ROWS)


def check_items(
    sketches: Mapping[str, Floats],
    views: Iterable[str],
    ids: Sequence[str] | None,
    labels: Matrix,
    rows: Mapping[str, Indices],
    copies: Copies,
) -> tuple[Indices, CopyCount]:
    """The rows to drop from the training set and the database, and the count for reports.

    `sketches` has every view of the items, `views` names those in use, and `rows` has query, train and
    database. Raises InputError if queries were copied wholesale and `copies` is "refuse".
    """
    query, views = rows["query"], list(views)

    def compare(searched: Indices) -> dict[str, _Twins]:
        found = {view: _feature_twins(sketches[view], query, searched, may_repeat=True) for view in views}
        if len(sketches) > 1 and any(twins.duplicates for twins in found.values()):
            whole_items = np.hstack(list(sketches.values()))
            whole_items[~np.all([points.any(axis=1) for points in sketches.values()], axis=0)] = 0
            found[""] = _feature_twins(whole_items, query, searched, may_repeat=False)
        if ids is not None and (same_ids := _id_twins(ids, labels, query, searched)).duplicates:
            found["item ids"] = same_ids
        return found

    def examine(searched: Indices) -> tuple[dict[str, _Twins], list[_Twins]]:
        """The first comparison, and the leaks. Each is the narrowest one left once the earlier are out."""
        first = found = compare(searched)
        leaks = []
        while suspects := [twins for twins in found.values() if len(twins.copies)]:
            # A copied item's tags also match innocent items, which its photo or its id does not.
            leaks.append(min(suspects, key=lambda twins: len(twins.copies)))
            searched = searched[~np.isin(searched, leaks[-1].copies)]
            found = compare(searched)
        return first, leaks

    found, leaks = {}, {}
    found["train"], leaks["train"] = examined = examine(rows["train"])
    is_same = np.array_equal(rows["train"], rows["database"])
    found["database"], leaks["database"] = examined if is_same else examine(rows["database"])

    copied = {side: len(_union(twins.copied for twins in leaks[side])) for side in _SIDES}
    duplicates = {
        name: {side: found[side][name].duplicates if name in found[side] else 0 for side in _SIDES}
        for name in dict.fromkeys([*found["train"], *found["database"]])
        if name
    }
    count = count_copies(len(query), copied, duplicates, copies)
    if count["action"] != "dropped":
        return _NO_ROWS, count
    return _union(twins.copies for side in _SIDES for twins in leaks[side]), count


def _union(parts: Iterable[Indices]) -> Indices:
    return np.unique(np.concatenate([_NO_ROWS, *parts]))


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
    keys = _row_keys(np.concatenate([query_codes, database_codes]))
    if query_labels is not None:
        if not isinstance(query_labels, Memberships):
            query_labels, database_labels = share_classes(query_labels, database_labels)
        keys += np.concatenate([_label_keys(query_labels), _label_keys(database_labels)])
    kinds = np.unique(keys, return_inverse=True)[1]
    query, database = kinds[:n_queries], kinds[n_queries:]
    if not len(query) or not len(database) or not _are_among(query, database):
        return None, count_copies(n_queries, {}, {}, copies)
    own = _own_positions(query, database)
    count = count_copies(n_queries, {"database": int((own >= 0).sum())}, {}, copies, are_codes=True)
    return (own if count["action"] == "dropped" else None), count


def _scrambled(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's mixing function, which hashes a whole array at once."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return words ^ (words >> np.uint64(31))


def _row_keys(rows: NDArray[Any]) -> NDArray[np.uint64]:
    content = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)
    words = np.pad(content, ((0, 0), (0, -content.shape[1] % 8))).view(np.uint64)
    keys = np.ones(len(rows), dtype=np.uint64)
    for column in words.T:
        keys = _scrambled(_scrambled(keys) ^ column)
    return keys


def _label_keys(labels: Memberships) -> NDArray[np.uint64]:
    totals = np.zeros(len(labels.classes) + 1, dtype=np.uint64)
    np.cumsum(_scrambled(labels.classes.astype(np.uint64) + np.uint64(1)), out=totals[1:])
    return np.diff(totals[labels.starts])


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

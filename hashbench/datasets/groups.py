"""Which rows describe one item, as a photo's five captions do. A drawn split keeps such rows together.

Rows are one item if they have the same id, or are twins in a view where more than half of the rows that are
not all zero have a twin. Such a sign is ignored if it would leave no split to draw, which is when:

- the view has fewer than 10 distinct rows;
- most rows would be in groups of more than 10 rows and more than a thirtieth of the dataset, unless there are
  ten or more groups whose rows agree on their labels, as the frames of videos do;
- or most groups would be a whole class, so that their queries would have nothing to find.

Many different photos have the same few tags. So in a view of tags, a set is not an item if more than 10 rows
have it, and more than twice as many as have the median set.
"""

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Indices, Matrix
from hashbench.metrics.copies import Identities, largest_item
from hashbench.metrics.twins import NO_KIND, Twins, has_one_value, kind_sizes, kinds_of

_FEWEST_VALUES = 10  # a view with fewer holds categories, however few its rows
_COMMON_TAGS = 10  # a set of tags that more rows have may be a common one, such as `dog` alone


def find_groups(identities: Identities, labels: Matrix) -> Indices | None:
    """A number for each row, which the rows of one item share. None if every row is an item of its own.

    Ids are tried first, and then the views, from the most varied.
    """
    repeating = [items for twins in identities.views.values() if (items := _items_in(twins)) is not None]
    signs = sorted(repeating, key=lambda kinds: -kinds.max())
    if identities.ids is not None and kind_sizes(identities.ids).max() > 1:
        signs.insert(0, identities.ids)
    groups = None
    for kinds in signs:
        joined = _joined(np.arange(len(kinds)) if groups is None else groups, kinds)
        if _are_items(joined, identities.labels) and _leave_something_to_find(joined, labels):
            groups = joined
    return groups


def _items_in(twins: Twins) -> Indices | None:
    """The kinds of a view's rows, if most of those that are not empty repeat as one item's rows do."""
    kinds, is_filled = twins.near, twins.near != NO_KIND
    counts = np.unique_counts(kinds[is_filled]).counts
    if len(counts) < _FEWEST_VALUES:
        return None
    if twins.is_tags:
        # Many items share a common set of tags. To move them as one would take much of a class to one side.
        kinds = np.where(kind_sizes(kinds) > max(_COMMON_TAGS, 2 * np.median(counts)), NO_KIND, kinds)
    return kinds if np.mean(kind_sizes(kinds)[is_filled] > 1) > 0.5 else None


def _joined(groups: Indices, kinds: Indices) -> Indices:
    """The groups, with any that have a kind in common made one."""
    from scipy.sparse.csgraph import connected_components

    rows, n_groups = np.flatnonzero(kinds >= 0), groups.max() + 1
    n_nodes = n_groups + kinds.max() + 1
    links = np.ones(len(rows), dtype=bool), (groups[rows], n_groups + kinds[rows])
    components = connected_components(sparse.coo_array(links, shape=(n_nodes, n_nodes)), directed=False)[1]
    return kinds_of(components[groups])


def _are_items(groups: Indices, label_kinds: Indices | None) -> bool:
    """Whether most rows are in a group that is small, or agrees on its labels as a video's frames do."""
    is_item = kind_sizes(groups) <= largest_item(len(groups))
    if label_kinds is not None and groups.max() + 1 >= _FEWEST_VALUES:
        is_item |= has_one_value(groups, label_kinds)
    return bool(is_item.mean() >= 0.5)


def _leave_something_to_find(groups: Indices, labels: Matrix) -> bool:
    """Whether most labels are of a class that several groups have."""
    rows, classes = labels.nonzero()
    classes_of_groups = np.unique(classes.astype(np.int64) * len(groups) + groups[rows]) // len(groups)
    is_shared = np.bincount(classes_of_groups, minlength=labels.shape[1]) > 1
    return not len(rows) or bool(is_shared[classes].mean() > 0.5)


def in_group_order(shuffled: Indices, groups: Indices | None) -> Indices:
    """Shuffled rows, with each group moved to the place of its lowest row. So size favours no group."""
    if groups is None:
        return shuffled
    places_by_row = np.argsort(shuffled)
    present, lowest = np.unique(groups[shuffled[places_by_row]], return_index=True)
    place_of_group = np.empty(groups.max() + 1, dtype=np.intp)
    place_of_group[present] = places_by_row[lowest]
    return shuffled[np.argsort(place_of_group[groups[shuffled]], kind="stable")]


def whole_groups(rows: Indices, count: int, groups: Indices | None) -> Indices:
    """The first of `rows`, which are in group order: one or more whole groups, of about `count` rows."""
    if groups is None or not len(rows) or not count:
        return rows[:count]
    _, group_of_row, counts = np.unique(groups[rows], return_inverse=True, return_counts=True)
    sizes = counts[group_of_row]
    fitting = rows[sizes <= max(count, np.median(sizes))]  # one huge group must not be all the queries
    ends = np.append(np.flatnonzero(np.diff(groups[fitting])) + 1, len(fitting))
    return fitting[: ends[np.abs(ends - count).argmin()]]


def with_their_groups(rows: Indices, groups: Indices | None) -> Indices:
    """`rows`, and every other row of the same items."""
    return rows if groups is None else np.flatnonzero(np.isin(groups, groups[rows]))

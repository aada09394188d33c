"""What a run keeps of its codes for the figures that show items: top results, and a map of the codes.

With these rows, a report draws them with no dataset at hand.
"""

import io
import logging
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from hashbench.core.arrays import Bits, Indices, dense
from hashbench.core.errors import InputError, suggest
from hashbench.datasets.attachments import PHOTO_ROOT
from hashbench.datasets.dataset import Dataset, Split
from hashbench.experiment.config.schema import Task
from hashbench.experiment.fitting import Codes
from hashbench.experiment.problem import Workspace
from hashbench.experiment.resolving import Setup
from hashbench.experiment.rows import Row
from hashbench.experiment.scoring import Rows, truth_of
from hashbench.results.report_options import ReportOptions

logger = logging.getLogger(__name__)

N_QUERIES = 2  # unless the config names some
N_RESULTS = 8
PHOTO_PIXELS = 128
MAP_ITEMS = 400  # of each view
MAP_CLASSES = 10


def sampled_lengths(setup: Setup, *kinds: str) -> set[int]:
    """Return the code lengths that figures of these kinds ask for. The default is the longest."""
    entries = setup.config.report.entries(*kinds or ("top-results", "code-map"))
    return {bits for entry in entries for bits in entry.bits or [max(setup.config.bits)]}


def take_samples(setup: Setup, fits: Iterable[tuple[Row, int, tuple[Task, ...], Codes]]) -> Rows:
    """Sample the first seed's fits. Each is a row, a code length, the tasks that it serves, and codes."""
    rows: Rows = defaultdict(list)
    workspace = Workspace({setup.name: setup.problem})
    for row, bits, tasks, codes in fits:
        protocol = row.protocols(setup.config)[0]
        names = {"dataset": setup.name, "label": row.label, "bits": bits}
        if bits in sampled_lengths(setup, "code-map"):
            rows["maps"] += [names | point for point in _code_map(setup, codes)]
        if bits in sampled_lengths(setup, "top-results") and _has_photos(setup.dataset):
            rows["found"] += [
                names | result
                for task in tasks
                for result in _top_results(setup, workspace, task, protocol, codes)
            ]
    if items := {row[role] for row in rows["found"] for role in ("query", "item")}:
        rows["photos"] = [
            {"dataset": setup.name, "item": item, "jpeg": jpeg}
            for item, jpeg in _photos(setup.dataset, items)
        ]
    return rows


def chosen_queries(options: ReportOptions, dataset: Dataset, split: Split) -> Indices:
    """Positions among the queries: those that the config names, or else a few drawn blind to any result."""
    if not options.queries:
        return np.random.default_rng(0).permutation(len(split.query))[:N_QUERIES]
    ids = dataset.item_ids or []
    positions = {ids[row]: position for position, row in enumerate(split.query)} if ids else {}
    for name in set(options.queries).intersection(ids).difference(positions):  # others are another dataset's
        raise InputError(
            f"{name!r} is not a query of {dataset.name} under the first seed. "
            f"{suggest(name, list(positions)[:20])}"
        )
    return np.array([positions[name] for name in options.queries if name in positions], dtype=np.intp)


def _unpacked(packed: Any, n_bits: int) -> Bits:
    return np.unpackbits(packed, axis=1, count=n_bits).view(bool)


def _top_results(
    setup: Setup, workspace: Workspace, task: Task, protocol: str, codes: Codes
) -> Iterator[dict[str, Any]]:
    config, problem = setup.config, setup.problem
    split = problem.split_for(task, problem.splits[config.seeds[0]])
    queries, database = (
        _unpacked(side, codes.widths[task.query]) for side in codes.searched(task, protocol)[:2]
    )
    neighbours = truth_of(workspace, setup.name, split, task, problem.labels).get("neighbours")
    # Ties are broken at random: a database that is sorted by class would otherwise decide them.
    lots = np.random.default_rng(0).random(len(database))
    for position in chosen_queries(config.report, setup.dataset, split):
        found = np.lexsort((lots, (database != queries[position]).sum(axis=1)))[:N_RESULTS]
        query, items = split.query[position], split.database[found]
        if neighbours is None:
            relevant = (dense(problem.labels[items]) & dense(problem.labels[[query]])).any(axis=1)
        else:
            relevant = np.isin(found, neighbours.rows[position])
        for rank, (item, is_relevant) in enumerate(zip(items, relevant, strict=True), start=1):
            yield {"task": str(task), "query": query, "rank": rank, "item": item, "relevant": is_relevant}


def _code_map(setup: Setup, codes: Codes) -> list[dict[str, Any]]:
    """One t-SNE of the same queries in every view. Between bit vectors, its squared distance is Hamming's."""
    from sklearn.manifold import TSNE

    problem, everyone = setup.problem, setup.problem.splits[setup.config.seeds[0]].query
    chosen = np.random.default_rng(0).permutation(everyone)[:MAP_ITEMS]
    bits, views, items = [], [], []
    for view, packed in codes.queries.items():
        is_chosen = np.isin(having := problem.having(view, everyone), chosen)
        bits.append(_unpacked(packed[is_chosen], codes.widths[view]))
        views += [view] * len(bits[-1])
        items += having[is_chosen].tolist()
    if len(items) < 4:
        return []
    embedding = TSNE(perplexity=min(30, (len(items) - 1) / 3), init="random", max_iter=500, random_state=0)
    points = embedding.fit_transform(np.vstack(bits).astype(np.float32)).astype(float).round(3)
    labels = dense(problem.labels[items])
    classes = np.full(len(items), labels.shape[1])  # one past the last stands for all the others
    for column in np.argsort(-labels.sum(axis=0), kind="stable")[:MAP_CLASSES]:
        classes[labels[:, column]] = column  # the rarest of an item's classes comes last, and says most
    names, space = [*setup.dataset.display_class_names, ""], views[0] if len(codes.queries) == 1 else ""
    return [
        {"items": "queries", "space": space, "view": views[n], "point": n, "class_name": names[classes[n]]}
        | {"x": points[n, 0], "y": points[n, 1]}
        for n in np.argsort(classes, kind="stable")
    ]


def _has_photos(dataset: Dataset) -> bool:
    return PHOTO_ROOT in dataset.attachments and dataset.item_ids is not None


def _photos(dataset: Dataset, rows: Iterable[int]) -> Iterable[tuple[int, str]]:
    """Each row's photo as a small, square JPEG in Base64."""
    from PIL import ImageOps

    from hashbench.datasets.extractors.photos import PhotoFinder, UnreadablePhoto, open_photo

    assert dataset.item_ids is not None
    with ExitStack() as stack:
        find_photo = PhotoFinder(Path(dataset.attachments[PHOTO_ROOT][0]), stack)
        for row in sorted(rows):
            try:
                photo = open_photo(find_photo(dataset.item_ids[row]))
            except UnreadablePhoto as error:
                logger.warning("%s The figure of top results leaves its place empty.", error)
                continue
            ImageOps.fit(photo, (PHOTO_PIXELS, PHOTO_PIXELS)).save(jpeg := io.BytesIO(), "JPEG", quality=85)
            yield row, b64encode(jpeg.getvalue()).decode()

"""Frozen features: what a pretrained model makes of a raw view. They are computed once, and cached."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from importlib.metadata import distributions
from pathlib import Path
from shutil import rmtree
from typing import TYPE_CHECKING, Any

import numpy as np

from hashbench.core.arrays import View, digest
from hashbench.core.errors import InputError
from hashbench.core.files import cache_folder, locked
from hashbench.core.stamps import source_stamp
from hashbench.datasets.attachments import is_raw
from hashbench.datasets.dataset import Dataset, select_view
from hashbench.datasets.store import read_dataset, write_dataset

if TYPE_CHECKING:
    from hashbench.datasets.extractors.base import Extractor
    from hashbench.datasets.extractors.raw import Raw

logger = logging.getLogger(__name__)

CACHE_NAME = "backbones"  # of its folder in the cache
_LIBRARIES = ("torch", "torchvision", "transformers", "sentence-transformers", "timm")


def with_backbones(dataset: Dataset, models: Mapping[str, str], views: Sequence[str]) -> Dataset:
    """The dataset with features in place of each raw view among `views`. `models` has names or folders.

    Each backbone becomes its view's extractor, so that an index can make the features of a query.
    """
    models = {select_view(dataset, view): model for view, model in models.items()}
    for view in models:
        if not is_raw(dataset.attachments, view):
            raise InputError(
                f"the view {view} of {dataset.name} holds features already, so it takes no backbone. "
                f"Leave it out, or extract the dataset with --{view}-features raw."
            )
    raw_views = [view for view in views if is_raw(dataset.attachments, view)]
    for view in raw_views:
        if view not in models:
            raise InputError(
                f"the view {view} of {dataset.name} is raw, and methods need features. Name a pretrained "
                f"model: `backbone: {{{view}: MODEL}}` in a config, or --backbone {view}=MODEL for an index."
            )
    if not raw_views:
        return dataset
    from hashbench.datasets.extractors.base import stored_extractor  # these import Pillow and PyTorch
    from hashbench.datasets.extractors.pretrained import find_backbone

    raws: dict[str, Any] = {view: stored_extractor(dataset.attachments, view) for view in raw_views}
    backbones = {view: find_backbone(models[view], raws[view]) for view in raw_views}
    features, attachments = dict(dataset.views), dict(dataset.attachments)
    for view, backbone in backbones.items():
        features[view] = _cached_features(dataset, view, raws[view], backbone)
        attachments |= backbone.attachments(view)
    described = {view: backbone.describe() for view, backbone in backbones.items()}
    return replace(dataset, views=features, attachments=attachments, backbones=described, raw=dataset)


def _cached_features(dataset: Dataset, view: str, raw: "Raw", backbone: "Extractor") -> View:
    """An entry is a dataset file of one view, so it has checksums, and stays in its file if it is large."""
    key = digest(dataset.fingerprint, backbone.attachments(view), _software())
    path = cache_folder() / CACHE_NAME / f"{key}.h5"
    with locked(path):
        if path.is_file():
            try:
                return read_dataset(path).views[view]
            except InputError:
                logger.warning("The cache entry %s is damaged, and will be computed again.", path)
        unfinished = path.with_suffix(".batches")
        try:
            features = _features(dataset.views[view], raw, backbone, unfinished)
            entry = Dataset(key, {view: features}, np.zeros((dataset.n_items, 0), bool), [])
            entry.validate()
        except InputError as error:
            raise InputError(f"the features from {backbone.describe()}: {error}") from None
        write_dataset(entry, path)
        rmtree(unfinished, ignore_errors=True)
        return read_dataset(path).views[view]


def _features(rows: View, raw: "Raw", backbone: "Extractor", folder: Path) -> View:
    """Each batch is kept in `folder`, so that a killed run goes on where it was."""
    from hashbench.datasets.extractors.batches import BATCH, Batches

    @lru_cache(maxsize=1)
    def batch(number: int) -> Any:
        return rows[number * BATCH : (number + 1) * BATCH]

    def item(row: int) -> Any:
        return raw.restore(batch(row // BATCH)[row % BATCH])

    return Batches(1, folder).extract(backbone, range(rows.shape[0]), "Backbone", item)[0]


def _software() -> list[object]:
    """What else decides the features: the libraries' versions, and the code that calls them."""
    versions = [[found.version for found in distributions(name=name)] for name in _LIBRARIES]
    return [versions, source_stamp(Path(__file__).with_name("extractors"), "*.py")]

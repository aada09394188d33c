"""A dataset and one split as a .mat or .npz file, under the usual names, for a method run elsewhere."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import savemat

from hashbench.core.arrays import dense
from hashbench.core.errors import InputError
from hashbench.core.outputs import write_output
from hashbench.datasets.dataset import Dataset, Split
from hashbench.datasets.sizes import check_fits, spell_bytes
from hashbench.datasets.vocabularies import unfitted_view, with_chosen_words

EXPORT_VERSION = 1
SUFFIXES = {"train": "_tr", "query": "_te", "database": "_db"}
_USUAL_PREFIXES = {"image": "I", "text": "T", "audio": "A"}
_MOST_MAT_BYTES = 2**31 - 2**10  # for one variable of a version 5 file


def view_prefixes(dataset: Dataset) -> dict[str, str]:
    """What each view's variables start with. MATLAB takes only identifiers."""
    return {
        view: _USUAL_PREFIXES.get(view)
        or (view if re.fullmatch(r"(?!rows$|ids$)[a-z][a-z0-9_]{0,26}", view) else f"View{number}")
        for number, view in enumerate(dataset.views, 1)
    }


def export_dataset(dataset: Dataset, split: Split, path: Path, description: str) -> None:
    """Rows of absent views are NaN. A file that hashbench did not write is never replaced."""
    kind = path.suffix.lower()
    if kind not in (".mat", ".npz"):
        raise InputError(f"{path}: the name must end in .mat or .npz.")
    prefixes = view_prefixes(dataset)
    variables: dict[str, Any] = {"hashbench_export": EXPORT_VERSION, "description": description}
    texts = {"view_names": list(prefixes), "view_prefixes": list(prefixes.values())}
    if dataset.class_names:
        texts["class_names"] = dataset.class_names
    for name, positions in dataset.neighbours.items():
        if (
            split.query is dataset.splits[name].query
            and split.database is dataset.splits[name].database
            and dataset.distance
        ):
            variables |= {"neighbours": positions + (kind == ".mat"), "distance": dataset.distance}
    views = {view: with_chosen_words(*unfitted_view(dataset, view), split.train) for view in prefixes}
    for role, rows in split.by_role().items():
        suffix = SUFFIXES[role]
        for view, prefix in prefixes.items():
            features = views[view][rows]
            if view in dataset.present:
                features = np.where(dataset.present[view][rows, None], dense(features), np.nan)
            if kind == ".npz":
                check_fits(len(rows) * features.shape[1] * features.dtype.itemsize)
                features = dense(features)
            elif isinstance(features, np.ndarray) and features.nbytes > _MOST_MAT_BYTES:
                size = spell_bytes(features.nbytes)
                raise InputError(
                    f"{path}: {prefix}{suffix} takes {size}, past a .mat file's 2 GiB. Use .npz."
                )
            variables[prefix + suffix] = features
        if dataset.class_names:
            labels = dataset.labels[rows].astype(np.float32)  # MATLAB cannot multiply integer matrices
            variables[f"L{suffix}"] = dense(labels) if kind == ".npz" else labels
        variables[f"rows{suffix}"] = rows + (kind == ".mat")
        if dataset.item_ids is not None:
            texts[f"ids{suffix}"] = [dataset.item_ids[row] for row in rows.tolist()]
    variables |= {
        name: np.array(words, dtype=object if kind == ".mat" else str) for name, words in texts.items()
    }
    with write_output(path) as scratch, scratch.open("wb") as stream:
        if kind == ".mat":
            savemat(stream, variables, oned_as="column")
        else:
            np.savez(stream, **variables)

"""NUS-WIDE's official text files. Each has a row for every image, in the same order, and no header."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hashbench.core.arrays import Bits, Matrix
from hashbench.core.errors import InputError
from hashbench.datasets.dataset import Dataset
from hashbench.datasets.formats.sources import SourceFile, by_name
from hashbench.datasets.formats.text import BLANKS, Layout, open_text, read_blocks
from hashbench.datasets.importing.assemble import Imported
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import join_rows, sparse_rows
from hashbench.datasets.sizes import check_fits

_USUAL_CONCEPTS = 10
_CHARACTERS_IN_CACHE = 2**20
_FEATURES = {"image": "BoW_int.dat", "text": "AllTags1k.txt"}


def read_release(files: list[SourceFile], place: str, choices: Choices) -> Imported | None:
    """None unless this release is among the files."""
    label_files = {
        name.stem.removeprefix("Labels_"): file
        for file in files
        if (name := file.location).match("Labels_*.txt") and not name.stem.endswith(("_Train", "_Test"))
    }
    found = by_name(files)
    features = {view: found[name.lower()] for view, name in _FEATURES.items() if name.lower() in found}
    if not features and not any(file.location.parent.name == "AllLabels" for file in label_files.values()):
        return None
    if not label_files:
        raise InputError(
            f"{place}: NUS-WIDE also needs AllLabels/Labels_<concept>.txt, from Groundtruth.zip."
        )

    choices.refuse("NUS-WIDE's release has a fixed layout", *set(choices.given) - {"concepts"})
    labels, names = _commonest_concepts(label_files, choices.concepts or _USUAL_CONCEPTS)
    kept = labels.sum(axis=1) > 0
    selection = f"{kept.sum():,} of {len(kept):,} items have one of the {len(names)} commonest concepts"
    if not features:
        raise InputError(
            f"{place}: {selection}, but there are no features. "
            f"Also give the folders or zips that hold {' and '.join(_FEATURES.values())}."
        )
    dataset = Dataset(
        name="",
        views={view: _kept_rows(file, kept, as_sparse=view == "text") for view, file in features.items()},
        labels=labels[kept],
        class_names=names,
        item_ids=[str(row) for row in np.flatnonzero(kept).tolist()],
        variant=f"the {len(names)} commonest concepts",
        release="nus-wide",
    )
    origins = {f"view {view}": str(file) for view, file in features.items()}
    missing = [
        f"No {name} was given, so there is no {view} view."
        for view, name in _FEATURES.items()
        if view not in features
    ]
    return Imported(dataset, origins | {"labels": "Labels_<concept>.txt"}, [f"{selection}.", *missing])


def _blocks(file: SourceFile) -> Iterator[NDArray[Any]]:
    with open_text(file, _CHARACTERS_IN_CACHE) as texts:
        first = next(texts, "")
        layout = Layout(BLANKS, is_text=[False] * max(1, len(first.lstrip().partition("\n")[0].split())))
        for block in read_blocks(first, texts, layout):
            yield block.numbers


def _concept(file: SourceFile) -> Bits:
    values = np.concatenate(list(_blocks(file)))
    stray = np.flatnonzero((values != 0) & (values != 1))
    if values.shape[1] != 1 or len(stray):
        cause = (
            f"row {stray[0] + 1:,} is {values.flat[stray[0]]:.0f}"
            if values.shape[1] == 1
            else "it has several"
        )
        raise InputError(f"{file}: each row must be one 0 or 1, but {cause}. Download it again.")
    return values[:, 0] == 1


def _commonest_concepts(files: dict[str, SourceFile], count: int) -> tuple[Bits, list[str]]:
    columns = {name: _concept(file) for name, file in sorted(files.items())}
    n_rows = max(map(len, columns.values()))
    for name, column in columns.items():
        if len(column) != n_rows:
            raise InputError(f"{files[name]}: it has {len(column):,} rows, but others have {n_rows:,}.")
    names = sorted(columns, key=lambda name: -np.count_nonzero(columns[name]))[:count]
    return np.column_stack([columns[name] for name in names]), names


def _kept_rows(file: SourceFile, kept: Bits, *, as_sparse: bool) -> Matrix:
    """Only the result and one block are in memory. The values are counts, so exact in single precision."""
    pieces, seen, filled = [], 0, 0
    counts = np.empty((0, 0), dtype=np.float32)
    with tqdm(desc=file.location.name, total=len(kept), unit="row", leave=False, disable=None) as progress:
        for block in _blocks(file):
            wanted = kept[seen : seen + len(block)]
            seen += len(block)
            progress.update(len(block))
            if seen > len(kept):
                continue
            if as_sparse:
                pieces.append(sparse_rows(block)[wanted].astype(np.float32))
                continue
            if not counts.size:
                check_fits(4 * int(kept.sum()) * block.shape[1])
                counts = np.empty((kept.sum(), block.shape[1]), dtype=np.float32)
            rows = block[wanted]
            counts[filled : filled + len(rows)] = rows
            filled += len(rows)
    if seen != len(kept):
        raise InputError(
            f"{file}: it has {seen:,} rows, but the labels have {len(kept):,}. Download it again."
        )
    return join_rows(pieces) if as_sparse else counts

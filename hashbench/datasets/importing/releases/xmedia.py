"""PKU XMedia's XMediaFeatures.mat, whose media have classes but are not paired."""

from dataclasses import replace

import numpy as np

from hashbench.core.arrays import Indices, dense
from hashbench.core.errors import InputError
from hashbench.datasets.importing.assemble import Imported, assemble
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.variables import Contents

PAIRING = (
    "within each class, of the training and of the test part, the k-th image, text and audio clip in file "
    "order form a triple, until one medium runs out"
)
_MEDIA = {"image": ("I", "Img"), "text": ("T", "Txt"), "audio": ("A", "Aud")}


def read_variables(contents: Contents, choices: Choices) -> Imported | None:
    """None unless this release is among the variables."""
    if choices.labels or "trImgCat" not in contents.variables:
        return None
    if others := choices.views.keys() - _MEDIA.keys():
        raise InputError(f"--view {min(others)}: XMedia's views are {', '.join(_MEDIA)}.")
    paired = Contents(contents.place)
    for part in ("tr", "te"):
        features, classes = {}, {}
        for view, (letter, word) in _MEDIA.items():
            matrix = choices.views.get(view, f"{letter}_tr").replace("_tr", f"_{part}")
            vector = f"{part}{word}Cat"
            if missing := [name for name in (matrix, vector) if name not in contents.variables]:
                raise contents.doubt(
                    f"XMedia's {missing[0]} is missing.", "Use the whole XMediaFeatures.mat."
                )
            features[view], classes[view] = (
                contents.variables[matrix],
                dense(loaded(contents.variables[vector])).ravel(),
            )
            if features[view].shape[:1] != classes[view].shape:
                raise contents.doubt(
                    f"{matrix} needs one row for each entry of {vector}.", "Download it again."
                )
        rows = _pair(classes)
        for view, chosen in rows.items():
            paired.variables[f"{view}_{part}"] = features[view][chosen]
        paired.variables[f"labels_{part}"] = classes["image"][rows["image"]]
        triples = zip(*rows.values(), strict=True)
        paired.variables[f"ids_{part}"] = np.array(
            [f"{part}:I{i + 1}+T{t + 1}+A{a + 1}" for i, t, a in triples]
        )
    dataset = assemble(paired, replace(choices, views={})).dataset
    origins = {
        f"view {view}": f"{choices.views.get(view, f'{letter}_tr')} and its test part"
        for view, (letter, _) in _MEDIA.items()
    }
    return Imported(
        replace(dataset, variant=PAIRING, release="" if choices.views else "xmedia"),
        origins,
        [f"The media are not paired, so {PAIRING}."],
    )


def _pair(classes: dict[str, np.ndarray]) -> dict[str, Indices]:
    rows: dict[str, list[int]] = {view: [] for view in classes}
    for label in np.unique(classes["image"]):
        members = {view: np.flatnonzero(labels == label) for view, labels in classes.items()}
        for view, found in members.items():
            rows[view] += found[: min(map(len, members.values()))].tolist()
    return {view: np.array(chosen, dtype=np.intp) for view, chosen in rows.items()}

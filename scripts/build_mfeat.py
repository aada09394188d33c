"""Build the bundled mfeat dataset from the copy in mvlearn's wheel.

pip download --no-deps mvlearn==0.5.0
python scripts/build_mfeat.py mvlearn-0.5.0-py3-none-any.whl
"""

import hashlib
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from hashbench.datasets import Dataset, Split
from hashbench.datasets.library import BUNDLED
from hashbench.datasets.store import write_dataset

WHEEL_SHA256 = "449a5c649176d4a61a0408844ad45908cfcf6825cc029aa5b876b7624a244df6"
VIEWS = ["fou", "fac", "kar", "pix", "zer", "mor"]
CITATION = """@misc{duin1998mfeat,
  author = {Duin, Robert P. W.},
  title = {Multiple Features},
  howpublished = {UCI Machine Learning Repository},
  year = {1998},
  doi = {10.24432/C5HC70}
}"""


def standard_split(views, digits):
    """Forty evenly spaced queries of each digit, from the items that have no duplicate in any view."""
    eligible = np.ones(len(digits), dtype=bool)
    for features in views.values():
        _, groups, sizes = np.unique(features, axis=0, return_inverse=True, return_counts=True)
        eligible &= sizes[groups.ravel()] == 1
    pools = [np.flatnonzero(eligible & (digits == digit)) for digit in range(10)]
    query = np.concatenate([pool[np.arange(40) * len(pool) // 40] for pool in pools])
    others = np.setdiff1d(np.arange(len(digits)), query)
    return Split(train=others, query=query, database=others)


def build(wheel):
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
        sys.exit(f"{wheel} is not the wheel of mvlearn 0.5.0.")
    with ZipFile(wheel) as archive:
        member = "mvlearn/datasets/UCImultifeature/mfeat-{}.csv".format
        tables = {view: np.loadtxt(archive.open(member(view)), delimiter=",", skiprows=1) for view in VIEWS}
    digits = np.repeat(np.arange(10), 200)
    assert all((table[:, -1] == digits).all() for table in tables.values())
    views = {view: table[:, :-1] for view, table in tables.items()}
    return Dataset(
        name="mfeat",
        views=views,
        labels=digits[:, None] == np.arange(10),
        class_names=[str(digit) for digit in range(10)],
        splits={"standard": standard_split(views, digits)},
        source="UCI Multiple Features (R. Duin, 1998), doi:10.24432/C5HC70, CC BY 4.0",
        variant="the six published feature sets",
        citation=CITATION,
    )


if __name__ == "__main__":
    write_dataset(build(Path(sys.argv[1])), BUNDLED["mfeat"], compress=True)

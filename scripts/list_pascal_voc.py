"""Lists the photos of Pascal VOC 2007 that have one class, for `hashbench data extract`.

    python scripts/list_pascal_voc.py VOCdevkit items.csv

Hwang and Grauman's tags are not in the kit, so each photo's text is the name of its class.
"""

import csv
import sys
from contextlib import ExitStack
from pathlib import Path

from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import list_files
from hashbench.datasets.importing.releases.pascal_voc import read_kit


def single_class_items(folder):
    with ExitStack() as stack:
        kit = read_kit(list_files([folder], stack), str(folder))
    if kit is None:
        raise InputError(f"{folder} has no ImageSets/Main of Pascal VOC 2007. Give the folder VOCdevkit.")
    for part, ids in kit.ids.items():
        for photo, labels in zip(ids, kit.labels[part], strict=True):
            if labels.sum() == 1:
                name = kit.class_names[labels.argmax()]
                yield f"{photo}.jpg", name, name, part


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        items = list(single_class_items(Path(sys.argv[1])))
        with Path(sys.argv[2]).open("x", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("image", "text", "labels", "split"), *items])
    except (InputError, OSError) as error:
        sys.exit(str(error))

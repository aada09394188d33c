"""What to extract from: the rows of an items file, or Wiki's raw release."""

import html
import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from hashbench.core.errors import InputError
from hashbench.datasets.formats.delimited import open_text, read_records
from hashbench.datasets.formats.sources import SourceFile, by_name, list_files
from hashbench.datasets.releases.wiki import CLASSES_FILE, LIST_FILES, list_rows

COLUMNS = ("image", "text", "labels")
ITEMS_FILE = "items.csv"


@dataclass(frozen=True)
class Item:
    path: str  # of its photo, from the collection's root; this is its id
    photo: SourceFile
    text: str
    labels: list[str]
    is_query: bool = False


@dataclass(frozen=True)
class Collection:
    items: list[Item]
    root: Path
    class_order: list[str] = field(default_factory=list)  # where the source gives one


class PhotoFinder:
    """Photos by their paths from `root`, which is a folder, a zip, or a folder within a zip."""

    def __init__(self, root: Path, stack: ExitStack) -> None:
        self._root = root
        archive = next((path for path in (root, *root.parents) if path.is_file()), None)
        self._members = {Path(str(file)): file for file in list_files([archive], stack)} if archive else {}

    def __call__(self, photo: str) -> SourceFile:
        path = self._root / photo.replace("\\", "/")
        return self._members.get(path) or SourceFile(path)


def read_collection(source: Path, stack: ExitStack) -> Collection:
    files = list_files([source], stack)
    if len(files) == 1 and files[0].named:
        return _from_items_file(files[0], stack)
    named = by_name(files)
    if ITEMS_FILE in named:
        return _from_items_file(named[ITEMS_FILE], stack)
    if all(name in named for name in LIST_FILES.values()):
        return _from_wiki_release(source, named)
    raise InputError(
        f"{source} has neither {ITEMS_FILE} nor Wiki's lists ({', '.join(LIST_FILES.values())})."
    )


def _from_items_file(file: SourceFile, stack: ExitStack) -> Collection:
    records = read_records(file, COLUMNS)
    if not records:
        raise InputError(f"{file} lists no items.")
    present = list(records[0].cells)
    if "image" not in present:
        raise InputError(f"{file} has no column `image`. Its columns are: {', '.join(present)}.")
    for column in set(COLUMNS).difference(present):
        if near := get_close_matches(column, set(present).difference(COLUMNS), n=1, cutoff=0.8):
            raise InputError(f"{file} has a column {near[0]!r} but no {column!r}. Rename it.")
    root = Path(str(file)).parent
    find_photo = PhotoFinder(root, stack)
    items = []
    for record in records:
        if not (path := record.cells["image"]):
            raise InputError(f"{file}: line {record.line} names no image.")
        labels = [label.strip() for label in record.cells.get("labels", "").split("|")]
        items.append(Item(path, find_photo(path), record.cells.get("text", ""), list(filter(None, labels))))
    return Collection(items, root)


def _from_wiki_release(source: Path, files: dict[str, SourceFile]) -> Collection:
    """Each line of a list has a text's id, an image's id and a class number from 1."""
    classes = [row[0] for row in list_rows(files[CLASSES_FILE], 1)] if CLASSES_FILE in files else []
    names = {str(number): name for number, name in enumerate(classes, start=1)}
    items = []
    for part, name in LIST_FILES.items():
        for text_id, image_id, number in list_rows(files[name], 3):
            if (text := files.get(f"{text_id}.xml".lower())) is None:
                raise InputError(f"{files[name]} lists {text_id}.xml, which is not in {source}.")
            photo = files.get(f"{image_id}.jpg".lower()) or SourceFile(source / f"{image_id}.jpg")
            path = Path(str(photo)).relative_to(source).as_posix()
            items.append(
                Item(path, photo, _article(text), [names.get(number, number)], is_query=part == "te")
            )
    return Collection(items, source, classes)


def _article(file: SourceFile) -> str:
    """By pattern, since an article may hold a bare `&`. Attributes are dropped: one of them is the class."""
    with open_text(file) as blocks:
        document = "".join(blocks).replace("<![CDATA[", "")
    body = re.search(r"<text\b[^>]*>(.*)</text>", document, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[/?\w][^<>]*>", " ", body[1] if body else document))

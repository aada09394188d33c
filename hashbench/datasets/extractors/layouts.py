"""The layouts that a collection is read from: listings, a dataset's own release, or folders of classes."""

import html
import logging
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hashbench.core.errors import InputError
from hashbench.datasets.catalogue import CATALOGUE
from hashbench.datasets.dataset import Split
from hashbench.datasets.extractors.collection import Collection, labelled
from hashbench.datasets.extractors.listings import (
    ITEMS_FILE,
    Columns,
    find_listings,
    read_listings,
    starts_with_photo,
)
from hashbench.datasets.extractors.photos import PhotoFinder, is_photo_name
from hashbench.datasets.formats.sources import SourceFile, by_name, list_files
from hashbench.datasets.formats.text import read_list
from hashbench.datasets.importing.choices import refuse_options
from hashbench.datasets.importing.names import WHOLE, parse_name
from hashbench.datasets.importing.releases import mirflickr, pascal_voc, wiki
from hashbench.datasets.importing.stated_splits import parse_split

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Sources:
    """What the user gave."""

    files: list[SourceFile]
    place: str  # for messages
    name: str  # for captions, so without folders
    photos: Path | None
    stack: ExitStack

    def collection(self, root: Path, paths: list[str], **parts: Any) -> Collection:
        """`root` is where the layout has its photos, unless the user has said otherwise."""
        root = self.photos or root
        find_photo = PhotoFinder(root, self.stack)
        parts.setdefault("texts", [""] * len(paths))
        return Collection(self.name, root, paths, [find_photo(path) for path in paths], **parts)

    def release(self, dataset: str, photos: Sequence[str], **parts: Any) -> Collection:
        """Of a catalogue entry, whose photos are found by their file names."""
        found = by_name(self.files)
        located = {name: Path(str(found[name.lower()])) for name in photos if name.lower() in found}
        if not located and not self.photos:
            raise InputError(f"{self.place} has {dataset}'s labels, but no photos such as {photos[0]}.")
        root = Path(os.path.commonpath([path.absolute().parent for path in located.values()] or [Path()]))
        paths = [
            located[name].absolute().relative_to(root).as_posix() if name in located else name
            for name in photos
        ]
        return self.collection(root, paths, citation=CATALOGUE[dataset].citation, **parts)


def read_collection(
    paths: Sequence[Path], stack: ExitStack, photos: Path | None = None, columns: Columns | None = None
) -> Collection:
    """From files, folders and zips, which stay open until `stack` closes. `photos` is where paths start."""
    if tars := [path for path in paths if {".tar", ".tgz"} & set(path.suffixes) and path.is_file()]:
        raise InputError(f"only zips are read as they are. Run `tar xf {tars[0]}`, and give its folder.")
    place, name = ", ".join(map(str, paths)), ", ".join(path.resolve().name for path in paths)
    sources, columns = _Sources(list_files(paths, stack), place, name, photos, stack), columns or Columns()

    def from_listings(files: list[SourceFile]) -> Collection:
        root = photos or Path(str(files[0])).parent
        return sources.collection(root, **read_listings(files, columns, PhotoFinder(root, stack)))

    given, found = find_listings(sources.files)
    if given:
        return from_listings(given)
    lists = list(filter(starts_with_photo, found))
    collection = _from_mirflickr(sources) or _from_voc(sources) or _from_wiki(sources)
    if lists and not collection:
        return from_listings(lists)
    if collection := collection or _from_class_folders(sources):
        refuse_options(columns.given, "no file lists the items")
        return collection
    if tables := [file for file in found if file.location.suffix.lower() in (".csv", ".tsv")]:
        return from_listings(tables)
    raise InputError(
        f"{place} has no {ITEMS_FILE}, no list files such as train.txt, no folder for each class, and no "
        f"release of Wiki, MIRFlickr or VOC 2007. Write an {ITEMS_FILE}, headed image,text,labels."
    )


def _from_class_folders(sources: _Sources) -> Collection | None:
    """Photos at CLASS/photo, or at PART/CLASS/photo. They may lie in further folders within their class's."""
    photos = [Path(str(file)).absolute() for file in sources.files if is_photo_name(file.location.name)]
    if not photos:
        return None
    root = Path(os.path.commonpath([photo.parent for photo in photos]))
    places = [photo.parts[len(root.parts) :] for photo in photos]
    parts = _part_folders(places)
    classes = {place: _class_of(place, parts) for place in places}
    kept = [place for place in places if classes[place]]
    names = set(classes.values()) - {""}
    if len(names) < 2 or all(parse_name(name).part != WHOLE for name in names):  # parts, with no classes
        return None
    refuse_options(["photos"] if sources.photos else [], "the photos are in their classes' folders")
    if strays := sorted(set(places).difference(kept)):
        logger.warning(
            "Left out %s photos that are in no class's folder, such as %s.",
            f"{len(strays):,}",
            "/".join(strays[0]),
        )
    has_split = "query" in parts.values()
    asked = {classes[place] for place in kept if parts.get(place[0]) == "query"}
    searched = {classes[place] for place in kept if parts.get(place[0]) in ("train", "database")}
    if has_split and asked.isdisjoint(searched):
        raise InputError(
            f"{sources.place}: no folder of queries has the name of a class that is searched, such as "
            f"{min(searched, default='')!r}. Name the folders alike, or give the training folder alone."
        )
    return sources.collection(
        root,
        ["/".join(place) for place in kept],
        split=parse_split([parts[place[0]] for place in kept], sources.place) if has_split else None,
        **labelled([[classes[place]] for place in kept]),
    )


def _part_folders(places: list[tuple[str, ...]]) -> dict[str, str]:
    """The part that each top folder holds. Empty if those are classes, of which `train` may be one."""
    parts = {folder: parse_name(folder).part for folder in {place[0] for place in places if len(place) > 2}}
    parts = {folder: part for folder, part in parts.items() if part != WHOLE}
    if "query" not in parts.values():  # as in ImageNet, whose test photos have no classes
        parts = {folder: "query" if part == "validation" else part for folder, part in parts.items()}
    others = [place[0] for place in places if len(place) > 2 and place[0] not in parts]
    is_a_class = len(parts) == 1 and len(set(others)) > 1 and 2 * len(others) > len(places)
    return parts if set(parts.values()) & {"train", "database"} and not is_a_class else {}


def _class_of(place: tuple[str, ...], parts: dict[str, str]) -> str:
    """The name of a photo's class, or "" if it is in no class's folder."""
    folders = place[:-1]
    if parts:
        if place[0] not in parts:
            return ""
        is_doubled = len(folders) > 2 and folders[0] == folders[1]  # as unpacking train.zip often leaves it
        folders = folders[1 + is_doubled :]
    return folders[0] if folders else ""


def _from_wiki(sources: _Sources) -> Collection | None:
    """Each line of a list has a text's id, an image's id and a class number from 1."""
    files = by_name(sources.files)
    if not all(name in files for name in wiki.LIST_FILES.values()):
        return None
    train, query = (read_list(files[name], 3) for name in wiki.LIST_FILES.values())
    text_ids, image_ids, numbers = zip(*train, *query, strict=True)
    if missing := [name for name in text_ids if f"{name}.xml".lower() not in files]:
        raise InputError(f"{sources.place} lists {missing[0]}.xml, but does not have it.")
    labels = labelled([[number] for number in numbers])
    if wiki.CLASSES_FILE in files:
        names = {str(n): row[0] for n, row in enumerate(read_list(files[wiki.CLASSES_FILE], 1), start=1)}
        labels["class_names"] = [names.get(number, number) for number in labels["class_names"]]
    return sources.release(
        "wiki",
        [f"{name}.jpg" for name in image_ids],
        texts=[_article(files[f"{name}.xml".lower()]) for name in text_ids],
        split=_training_then_queries(len(train), len(query)),
        **labels,
    )


def _article(file: SourceFile) -> str:
    """By pattern, since an article may hold a bare `&`. Attributes are dropped: one of them is the class."""
    with file.open() as stream:
        document = stream.read().decode(errors="replace").replace("<![CDATA[", "")
    body = re.search(r"<text\b[^>]*>(.*)</text>", document, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[/?\w][^<>]*>", " ", body[1] if body else document))


def _from_mirflickr(sources: _Sources) -> Collection | None:
    """The usual 20,015 photos: those with a label, and with one of the common tags, which are their text."""
    if not (annotations := mirflickr.read_annotations(sources.files, sources.place)):
        return None
    tags, labels = annotations
    kept = [row for row in range(len(tags)) if tags[row] and labels[row].any()]
    return sources.release(
        "mirflickr",
        [f"im{row + 1}.jpg" for row in kept],
        texts=[b" ".join(sorted(tags[row])).decode(errors="backslashreplace") for row in kept],
        labels=labels[kept],
        class_names=mirflickr.CONCEPTS,
    )


def _from_voc(sources: _Sources) -> Collection | None:
    """All of trainval and test, with no text: the names of a photo's objects are its labels."""
    if not (kit := pascal_voc.read_kit(sources.files, sources.place)):
        return None
    train, query = kit.ids["train"], kit.ids["query"]
    return sources.release(
        "pascal-voc",
        [f"{name}.jpg" for name in [*train, *query]],
        labels=np.vstack([kit.labels["train"], kit.labels["query"]]),
        class_names=kit.class_names,
        split=_training_then_queries(len(train), len(query)),
    )


def _training_then_queries(n_train: int, n_query: int) -> Split:
    return Split(np.arange(n_train), np.arange(n_train, n_train + n_query), np.arange(n_train))

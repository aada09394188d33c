"""The published datasets: what each is, where it comes from, and whether a dataset is really one of them."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from math import isclose
from pathlib import Path

import numpy as np

from hashbench.core.arrays import Floats, as_float64, squared_lengths
from hashbench.datasets.dataset import Dataset, Split
from hashbench.datasets.splits import UNSEEN_DATABASE, DrawnSplit


@dataclass(frozen=True)
class Download:
    """A file pinned by its checksum."""

    url: str
    algorithm: str  # sha256, or git-blob: the SHA-1 of "blob <size>\0" and the content
    checksum: str

    def matches(self, path: Path) -> bool:
        """Whether this is the very file."""
        header = b"blob %d\0" % path.stat().st_size
        with path.open("rb") as stream:
            state = hashlib.sha1(header) if self.algorithm == "git-blob" else hashlib.new(self.algorithm)
            return hashlib.file_digest(stream, lambda: state).hexdigest() == self.checksum


@dataclass(frozen=True)
class Entry:
    """A published dataset, with the counts that a copy of it must have."""

    name: str
    variant: str
    items: int
    classes: int
    views: dict[str, int]
    splits: dict[str, DrawnSplit]
    manual_steps: str
    citation: str
    download: Download | None = None
    class_sizes: tuple[int, ...] = ()  # in falling order
    # Of all items and of the standard queries, where the features themselves are known: see `signature`.
    signatures: tuple[float, float] | None = None
    other_variants: dict[tuple[int, int], str] = field(default_factory=dict)  # names, by items and classes


def _github(repository: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"


def _hdmfh(train: int, query: int) -> DrawnSplit:
    return DrawnSplit(query=query, train=train, database="train")


def _unseen(train: int, query: int, database: int | None = None) -> dict[str, DrawnSplit]:
    return {UNSEEN_DATABASE: DrawnSplit(query=query, train=train, database=database or "rest")}


MFEAT_SPLITS = _unseen(800, 400)
ENTRIES = [
    Entry(
        name="wiki",
        variant="128-d SIFT histograms and 10-d LDA topics",
        items=2866,
        classes=10,
        views={"image": 128, "text": 10},
        splits={"thh": DrawnSplit(query=0.05, database="train")} | _unseen(1500, 400),
        class_sizes=(451, 360, 340, 333, 285, 267, 237, 236, 185, 172),
        signatures=(7513.933513, 1730.296823),
        download=Download(
            _github(
                "llcing/Cross-modal-hashing-SRLCH",
                "5df457f9f28d43fd94291d80b586f0b9d75b3e05",
                "dataset/wikiData.mat",
            ),
            "sha256",
            "915bad0fd08b6cdd6cb5ebd6c831787d70885b4c340f8c796e54752f03d9332c",
        ),
        manual_steps=(
            "Put raw_features.mat and the .list files from http://www.svcl.ucsd.edu/projects/crossmodal/ "
            "in a folder, then run: hashbench data import FOLDER --name wiki"
        ),
        citation="""@inproceedings{rasiwasia2010wiki,
  author = {Rasiwasia, Nikhil and others},
  title = {A New Approach to Cross-Modal Multimedia Retrieval},
  booktitle = {ACM Multimedia},
  pages = {251--260},
  year = {2010}
}""",
    ),
    Entry(
        name="nus-wide",
        variant="the 10 commonest concepts; 500-d SIFT bags of words and 1,000 tags",
        items=186_577,
        classes=10,
        views={"image": 500, "text": 1000},
        splits={"thh": DrawnSplit(query=0.01, train=0.03, database="rest"), "hdmfh": _hdmfh(5000, 1000)}
        | _unseen(5000, 1000),
        class_sizes=(74190, 54087, 51577, 35264, 33887, 22561, 17835, 15051, 14345, 13392),
        other_variants={(195_834, 21): "nus-wide-21", (209_347, 81): "nus-wide-81"},
        manual_steps=(
            "Get Groundtruth.zip, NUS_WID_Tags.zip and NUS_WID_Low_Level_Features.rar. Users report that the "
            "official site, https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide/"
            "NUS-WIDE.html, is dead; the Internet Archive is said to hold copies from dl.nextcenter.org. "
            "Put them in a folder, unpack the .rar, then run: hashbench data import FOLDER --name nus-wide"
        ),
        citation="""@inproceedings{chua2009nuswide,
  author = {Chua, Tat-Seng and Tang, Jinhui and Hong, Richang and Li, Haojie and Luo, Zhiping and
            Zheng, Yantao},
  title = {{NUS-WIDE}: A Real-World Web Image Database from {National University of Singapore}},
  booktitle = {ACM CIVR},
  year = {2009}
}""",
    ),
    Entry(
        name="mirflickr",
        variant="16,738 pairs of 150-d image and 500-d text features",
        items=16_738,
        classes=24,
        views={"image": 150, "text": 500},
        splits={"hdmfh": _hdmfh(5000, 836)} | _unseen(5000, 836, 5000),
        other_variants={(20_015, 24): "mirflickr-20015"},
        download=Download(
            _github("Wangdi-Xidian/LCMFH", "1eaeb078beb293438dd4b74de75ddfb727a391ca", "mirflickr25k.mat"),
            "git-blob",
            "925f592c348c418898aea4fde32aae00c96284be",
        ),
        manual_steps=(
            "Get mirflickr25k.mat from https://github.com/Wangdi-Xidian/LCMFH, "
            "then run: hashbench data import mirflickr25k.mat --name mirflickr"
        ),
        citation="""@inproceedings{huiskes2008mirflickr,
  author = {Huiskes, Mark J. and Lew, Michael S.},
  title = {The {MIR Flickr} Retrieval Evaluation},
  booktitle = {ACM Multimedia Information Retrieval},
  pages = {39--43},
  year = {2008}
}""",
    ),
    Entry(
        name="pascal-voc",
        variant="VOC 2007's single-label items; 512-d GIST and 399 tags",
        items=5649,
        classes=20,
        views={"image": 512, "text": 399},
        splits={"hdmfh": _hdmfh(2808, 2841)} | _unseen(2808, 841),
        download=Download(
            _github(
                "DanielTrosten/mvc", "1212f799653ba90c07f49e46dbdea1e852b0db88", "data/processed/voc.npz"
            ),
            "git-blob",
            "7f21136078f726939e8f2e567970116a3e802bb1",
        ),
        manual_steps=(
            "Get data/processed/voc.npz from https://github.com/DanielTrosten/mvc, "
            "then run: hashbench data import voc.npz --name pascal-voc"
        ),
        citation="""@article{everingham2010voc,
  author = {Everingham, Mark and Van Gool, Luc and Williams, Christopher K. I. and Winn, John and
            Zisserman, Andrew},
  title = {The {Pascal} Visual Object Classes ({VOC}) Challenge},
  journal = {International Journal of Computer Vision},
  volume = {88},
  number = {2},
  pages = {303--338},
  year = {2010}
}""",
    ),
    Entry(
        name="xmedia",
        variant="triples of 128-d image, 10-d text and 29-d audio features, paired within class",
        items=1000,
        classes=20,
        views={"image": 128, "text": 10, "audio": 29},
        splits={"hdmfh": _hdmfh(800, 200)} | _unseen(400, 200),
        class_sizes=(50,) * 20,
        manual_steps=(
            "Get XMediaFeatures.mat (XMedia, not XMediaNet) from http://www.icst.pku.edu.cn/mipl/xmedia/, "
            "then run: hashbench data import XMediaFeatures.mat --name xmedia"
        ),
        citation="""@article{peng2015xmedia,
  author = {Peng, Yuxin and Zhai, Xiaohua and Zhao, Yunzhen and Huang, Xin},
  title = {Semi-Supervised Cross-Media Feature Learning with Unified Patch Graph Regularization},
  journal = {IEEE Transactions on Circuits and Systems for Video Technology},
  volume = {26},
  number = {3},
  pages = {583--596},
  year = {2015}
}""",
    ),
]
CATALOGUE = {entry.name: entry for entry in ENTRIES}
_COREL5K_CITATION = """@inproceedings{duygulu2002corel,
  author = {Duygulu and others},
  title = {Object Recognition as Machine Translation: Learning a Lexicon for a Fixed Image Vocabulary},
  booktitle = {European Conference on Computer Vision (ECCV)},
  year = {2002}
}"""
_MIRFLICKR = CATALOGUE["mirflickr"]
# Datasets that users extract from photos. Their features are no paper's, so they get named splits and a
# citation, but never pass for an entry. By name: the number of classes, the splits and the citation.
_EXTRACTED = {
    "corel5k": (50, CATALOGUE["wiki"].splits | _unseen(2500, 499), _COREL5K_CITATION),
    **{
        f"mirflickr-{kind}": (_MIRFLICKR.classes, _MIRFLICKR.splits, _MIRFLICKR.citation)
        for kind in ("rebuilt", "sift", "dinov2")
    },
}
_SIGNATURE_TOLERANCE = 1e-6  # a copy in single precision passes


def find_entry(name: str) -> Entry | None:
    """NUS_WIDE and nuswide claim to be nus-wide too."""
    letters = re.sub(r"[\W_]", "", name.lower())
    return next((entry for entry in CATALOGUE.values() if entry.name.replace("-", "") == letters), None)


def signature(dataset: Dataset) -> Floats:
    """For each item, the size of its class times its squared length in every view.

    The sum ignores the order of items and classes. It changes with features, their pairing and labels.
    """
    lengths = [squared_lengths(as_float64(features[:])) for features in dataset.views.values()]
    return (dataset.labels @ dataset.labels.sum(axis=0)) * np.prod(lengths, axis=0)


def _spelt(views: dict[str, int]) -> str:
    return ", ".join(f"{name} ({size})" for name, size in views.items())


def mismatches(dataset: Dataset, entry: Entry) -> list[str]:
    """How a dataset differs from an entry. This is decided anew at every load."""
    found = []
    for noun, count, expected in [
        ("items", dataset.n_items, entry.items),
        ("classes", len(dataset.class_names), entry.classes),
    ]:
        if count != expected:
            found.append(f"{count:,} {noun}, not {expected:,}")
    if dataset.dimensions != entry.views:
        found.append(f"views {_spelt(dataset.dimensions)}, not {_spelt(entry.views)}")
    if found:
        return found
    sizes = tuple(sorted(dataset.labels.sum(axis=0).tolist(), reverse=True))
    if not sizes[-1] or (entry.class_sizes and sizes != entry.class_sizes):
        return ["other numbers of items in its classes"]
    if entry.signatures:
        terms = signature(dataset)
        if not isclose(terms.sum(), entry.signatures[0], rel_tol=_SIGNATURE_TOLERANCE):
            return ["other feature values or labels than the published ones"]
        split = dataset.splits.get("standard")
        if split and not (
            isclose(terms[split.query].sum(), entry.signatures[1], rel_tol=_SIGNATURE_TOLERANCE)
            and len(split.train) == len(split.database) == entry.items - len(split.query)
        ):
            return ["another `standard` split than the published one"]
    elif dataset.release not in (entry.name, f"{entry.name}:{dataset.fingerprint}"):
        return ["features that did not come from its own files, and so cannot be verified"]
    return []


def pinned_release(path: Path, name: str) -> str:
    """The catalogue entry that `name` claims, if `path` is that entry's pinned file; or else ""."""
    entry = find_entry(name)
    return entry.name if entry and entry.download and path.is_file() and entry.download.matches(path) else ""


def release_of_version_1(source: str, variant: str) -> str:
    """Format 1 had no mark of origin, but only downloads and releases' importers wrote these texts."""
    if variant == "the 10 commonest concepts":
        return "nus-wide"
    if variant.startswith("within each class, of the training and of the test part"):
        return "xmedia"
    return next((entry.name for entry in ENTRIES if entry.download and entry.download.url == source), "")


def _entry_for(dataset: Dataset) -> Entry | None:
    """Under another name, only a dataset whose very features are known can be recognised."""
    known = (entry for entry in CATALOGUE.values() if entry.signatures and not mismatches(dataset, entry))
    return find_entry(dataset.name) or next(known, None)


def name_views(dataset: Dataset) -> dict[str, str]:
    """The catalogue's names for views such as x1 and x2, if their sizes tell which is which."""
    for entry in CATALOGUE.values():
        by_size = {size: name for name, size in dataset.dimensions.items()}
        if sorted(dataset.dimensions.values()) == sorted(entry.views.values()):
            names = {by_size[size]: name for name, size in entry.views.items()}
            renamed = replace(dataset, views={new: dataset.views[old] for old, new in names.items()})
            if entry.views.keys().isdisjoint(dataset.views) and _entry_for(renamed) is entry:
                return names
    return {}


def identify(dataset: Dataset) -> Dataset:
    """With the entry's citation and splits if it matches; under a name of its own if it only claims to."""
    if dataset.name in _EXTRACTED:
        n_classes, drawn, citation = _EXTRACTED[dataset.name]
        if len(dataset.class_names) == n_classes:
            return replace(dataset, drawn_splits=drawn, citation=dataset.citation or citation)
    if (entry := _entry_for(dataset)) is None:
        return dataset
    splits, standard = dict(dataset.splits), dataset.splits.get("standard")
    for name, spec in entry.splits.items():
        if standard and spec.database == "train" and _has_sizes(standard, spec.train, spec.query):
            splits.setdefault(name, standard)
    dataset = replace(
        dataset,
        splits=splits,
        drawn_splits={name: spec for name, spec in entry.splits.items() if name not in splits},
        citation=dataset.citation or entry.citation,
    )
    if differences := mismatches(dataset, entry):
        counts = dataset.n_items, len(dataset.class_names)
        name = entry.other_variants.get(counts, f"{entry.name}-nonstandard")
        message = f"This is not the catalogue's {entry.name}: it has {'; '.join(differences)}."
        return replace(dataset, name=name, mismatches=[f"{message} Its results are named {name}."])
    return replace(dataset, catalogue_name=entry.name, variant=dataset.variant or entry.variant)


def _has_sizes(split: Split, train: object, query: object) -> bool:
    return split.sizes() == {"train": train, "query": query, "database": train}

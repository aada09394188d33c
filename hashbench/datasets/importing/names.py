"""What the usual names of variables, files and columns mean. Every command reads names by this one table.

A name is cut into words. One word may give its part, and the rest, its stem, gives its kind and its view.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "labels",
    "codes",
    "features",
    "image",
    "text",
    "audio",
    "ids",
    "rows",
    "split",
    "fold",
    "class names",
    "neighbours",
]
VIEWS: tuple[Kind, ...] = ("image", "text", "audio")
# Ranks. Of the names that could have a role, the highest takes it, and a tie is refused.
SURE, LIKELY, POSSIBLE = 3, 2, 1

_DATA = r"(feat(ure)?s?|fea|data|set)"
_LABEL = (
    r"l|labs?|gnd|gt|cat|ytrue|(ground)?truth|classes|categories"
    r"|((true|class)?(label|lbl)|target|class|category)(s|ids?|idx|index|code|num|number|name|onehot)?"
)
_IMAGE, _TEXT, _AUDIO = "i|im|imgs?|images?", "t|txt|texts?|tags?", "aud|audio"


def _among_words(pattern: str) -> str:
    return rf"(.*_)?({pattern})(_.*)?"


# A pattern is tried on the stem, both with its words joined by _ and with them run together.
_TABLE: list[tuple[Kind, int, str]] = [
    ("labels", SURE, rf"{_LABEL}|.*_(labels?|labs|lbls?)"),
    ("labels", LIKELY, r"y|(super|sub)(class|category)"),
    ("labels", POSSIBLE, _among_words(_LABEL)),
    ("codes", SURE, _among_words(r"[bh][itxy]?|bin|binary|binaries|bits|(hash|binary)?codes?|hash(es)?")),
    ("features", SURE, rf"(x|view|{_DATA}|embeddings?|vectors?)\d*"),
    ("features", POSSIBLE, _among_words(r"f|x|feat(ure)?s?|fea|embs?|embeddings?|vecs?|vectors?")),
    ("image", SURE, rf"{_DATA}?({_IMAGE}){_DATA}?"),
    ("image", LIKELY, r"(image|img|photo|file)?(path|file|filename)|(image|img|photo)name|photo|picture"),
    ("image", POSSIBLE, _among_words(rf"{_IMAGE}|[bh]?[ix]")),
    ("text", SURE, rf"{_DATA}?({_TEXT}){_DATA}?"),
    ("text", LIKELY, r"captions?|keywords|description"),
    ("text", POSSIBLE, _among_words(rf"{_TEXT}|[bh]?[ty]")),
    ("audio", SURE, rf"{_DATA}?({_AUDIO}){_DATA}?"),
    ("audio", POSSIBLE, _among_words(_AUDIO)),
    (
        "ids",
        SURE,
        r"(item|image|img|photo|doc|sample|file|row)?(ids?|idx|index|names?|paths?)|files?|u?uid|url",
    ),
    ("ids", LIKELY, r".*_ids?|unnamed0\d?|indexlevel0"),  # the last two are pandas' names for its index
    ("rows", SURE, r"|idx|inds?|index|indices|indexes|ids?|rows|mask|set|split"),
    ("split", SURE, r"split|subset|partition"),
    ("split", POSSIBLE, r"set"),
    ("fold", SURE, r"is(train|test|query|val|valid)"),
    ("fold", LIKELY, r"k?fold"),
    ("class names", SURE, r"(class|label|category|concept)(names?|meaning|list)|classes|categories|concepts"),
    ("neighbours", SURE, r"(.*_)?(neighbou?rs|groundtruth)"),
]

WHOLE = "all"  # the part of a variable that has every item
_PART_WORDS = {
    "train": "tr trn train training trainval",
    "query": "te tst test testing query queries qu q",
    "database": "db database dbase retrieval ret re gallery",
    "validation": "val valid validation",
    WHOLE: "all",
}
PARTS = {word: part for part, words in _PART_WORDS.items() for word in words.split()}
# These have other meanings too, as in bert_base, so they count only where a part is looked for.
_SHORT_PARTS = {"r": "database", "d": "database", "base": "database", "learn": "train"}
_GLUED_WORD = re.compile(r"(training|trainval|train|testing|test|query|database|retrieval)")
_GLUED_ENDING = re.compile(r"([itlxy])(all)|([itlxy]|[bh][itxy]?)(tr|te|db)")
_GLUED_INITIAL = re.compile(r"(db|q|r|d)([itlxy]|[bh][itxy]?)")


@lru_cache(maxsize=4096)
def _ranks(stem: str) -> dict[Kind, int]:
    ranks: dict[Kind, int] = {}
    for kind, rank, pattern in _TABLE:
        if re.fullmatch(pattern, stem) or re.fullmatch(pattern, stem.replace("_", "")):
            ranks.setdefault(kind, rank)
    return ranks


@dataclass(frozen=True)
class Name:
    """`data.I_tr` is part `train` of the family `data.i`, whose stem is `i`."""

    family: str
    stem: str
    part: str = WHOLE
    entry: str = ""  # the number of a cell's entry, if it is one

    def rank(self, kind: Kind) -> int:
        """How surely the name means this kind; 0 if it does not."""
        return _ranks(self.stem).get(kind, 0)

    @property
    def word(self) -> str:
        """The stem with its words run together."""
        return self.stem.replace("_", "")

    @property
    def view(self) -> str | None:
        """image, text or audio, if the name says so and no more."""
        return next((view for view in VIEWS if self.rank(view) == SURE), None)

    @property
    def mentioned_view(self) -> str | None:
        """The view that any of its words names, as in `qBX` and `img/test_codes`."""
        stems = reversed(self.family.partition("{")[0].split("."))
        return next((view for stem in stems for view in VIEWS if view in _ranks(stem)), None)

    @property
    def suggests_features(self) -> bool:
        """Whether it is like `img`, `X2` or `feats`, or is a cell's entry."""
        return bool(self.entry or self.view or self.rank("features") == SURE)

    @property
    def is_labels(self) -> bool:
        """Whether it is like `gnd`, `Y`, `class_id` or `fine_labels`."""
        return self.rank("labels") >= LIKELY

    @property
    def is_rows(self) -> bool:
        """Whether it names row numbers or a mask, as `test_idx` does."""
        return self.part != WHOLE and self.rank("rows") > 0

    @property
    def is_ids(self) -> bool:
        """Whether it is like `filename` or `flickrId`."""
        return self.rank("ids") > 0 and not self.is_labels

    @property
    def is_split_column(self) -> bool:
        """Whether it gives each item's part by name."""
        return self.part == WHOLE and self.rank("split") > 0

    @property
    def is_class_names(self) -> bool:
        """Whether it may hold a name for each class."""
        return self.rank("class names") > 0


def split_words(text: str) -> list[str]:
    """The words in lower case: photoId, photo_id and `Photo ID` are the same two words."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"[^\W_]+", spaced.lower())


@lru_cache(maxsize=4096)
def parse_name(variable: str, *, short_parts: bool = False) -> Name:
    """Read a name. Letter case, separators and the place of the part's word do not matter.

    With `short_parts`, a name that has no other part may be like `sift_base`, `r_txt` or `Qi`.
    """
    path, entry = re.fullmatch(r"(.*?)(?:\{(\d+)\})?", variable, re.DOTALL).groups("")  # type: ignore[union-attr]
    parts = PARTS | _SHORT_PARTS if short_parts and parse_name(variable).part == WHOLE else PARTS
    part, stems = WHOLE, []
    for component in re.split(r"[./:]", path):
        words = [piece for word in split_words(component) for piece in _unglued(word, parts is not PARTS)]
        named = [parts[word] for word in words if parts.get(word, WHOLE) != WHOLE]
        part = named[-1] if named else part
        stems.append("_".join(word for word in words if word not in parts))
    stems = [stem for stem in stems if stem]
    family = ".".join(stems) + (f"{{{entry}}}" if entry else "")
    return Name(family, stems[-1] if stems else "", part, entry)


def parse_names(variables: Iterable[str]) -> dict[str, Name]:
    """Read the names of one import. Short parts count in a family that they give queries and another part."""
    short = {variable: parse_name(variable, short_parts=len(variable) > 1) for variable in variables}
    parts = defaultdict(set)
    for name in short.values():
        parts[name.family].add(name.part)
    return {
        variable: name if parts[name.family] > {"query"} else parse_name(variable)
        for variable, name in short.items()
    }


def _unglued(word: str, with_initials: bool) -> list[str]:
    """xtrain, testlabels and Ltr are two words each; constraint and latest are one."""
    pieces = [piece for piece in _GLUED_WORD.split(word) if piece]
    names = [Name(piece, piece, "train") for piece in pieces]
    if len(pieces) == 2 and any(
        n.is_labels or n.suggests_features or n.is_rows or n.rank("codes") for n in names
    ):
        return pieces
    glued = _GLUED_ENDING.fullmatch(word) or (with_initials and _GLUED_INITIAL.fullmatch(word))
    return [piece for piece in glued.groups() if piece] if glued else [word]


def parse_heading(cell: str) -> Name:
    """Read a column's heading, which names no part."""
    stem = "_".join(split_words(cell))
    return Name(stem, stem)


def is_heading(cell: str) -> bool:
    """Whether a table's cell heads a column of labels, ids, splits or folds, none of which is a feature."""
    if len(cell) >= 30 or not re.search(r"[A-Za-z]{2}", cell):
        return False
    name = parse_heading(cell)
    if name.word in ("l", "lab", "cat", "y"):  # these are also labels themselves, or name a coordinate
        return False
    return name.is_labels or name.is_ids or name.rank("split") == SURE or name.rank("fold") > 0


def highest(ranks: dict[str, int]) -> list[str]:
    """The names of the highest rank above 0. More than one is a tie."""
    best = max(ranks.values(), default=0)
    return [name for name, rank in ranks.items() if rank == best > 0]

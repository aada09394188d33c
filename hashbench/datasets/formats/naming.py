"""What the field's usual variable names mean."""

import re
from dataclasses import dataclass
from functools import lru_cache

WHOLE = "all"  # the part of a variable that has every item
_PART_WORDS = {
    "train": "tr trn train training trainval",
    "query": "te tst test testing query queries qu q",
    "database": "db database dbase retrieval ret re gallery",
    "validation": "val valid validation",
    WHOLE: "all",
}
PARTS = {word: part for part, words in _PART_WORDS.items() for word in words.split()}
_LABELS = re.compile(
    r"l|lab|gnd|gt|(true|class)?(label|lbl)s?|(ground)?truth|targets?|class(es|id)?|cat|categor(y|ies)|y(true)?"
)
_VIEW_WORDS = {
    "image": "i im img imgs image images",
    "text": "t txt text texts tag tags",
    "audio": "aud audio",
}
_VIEWS = {word: view for view, words in _VIEW_WORDS.items() for word in words.split()}
_FILLER = r"(feat(ure)?s?|fea|data|set)"
_ROWS = re.compile(r"|idx|inds?|index|indices|indexes|ids?|rows|mask|set|split")
_IDS = re.compile(r"(item|image|img|sample|file|row)?(ids?|names?)|files?|paths?|index|unnamed0")
_SPLIT_COLUMN = re.compile(r"split|subset|partition|set")
_CLASS_NAMES = re.compile(r"(class|label|category|concept)(names?|meaning|list)|classes|categories|concepts")
_GLUED = re.compile(r"(training|trainval|train|testing|test|query|database|retrieval)")


@dataclass(frozen=True)
class Name:
    """`data.I_tr` is part `train` of the family `data.i`, whose stem is `i`."""

    family: str
    stem: str
    part: str
    entry: str  # the number of a cell's entry, if it is one

    @property
    def word(self) -> str:
        return self.stem.replace("_", "")

    @property
    def is_labels(self) -> bool:
        return bool(_LABELS.fullmatch(self.word) or re.search(r"(^|_)labels?$", self.stem))

    @property
    def view(self) -> str | None:
        """image, text or audio, if the name says so."""
        return _VIEWS.get(re.sub(f"^{_FILLER}|{_FILLER}$", "", self.word))

    @property
    def suggests_features(self) -> bool:
        return bool(self.entry or self.view or re.fullmatch(rf"(x|view|{_FILLER})\d*", self.word))

    @property
    def is_rows(self) -> bool:
        return self.part != WHOLE and bool(_ROWS.fullmatch(self.word))

    @property
    def is_ids(self) -> bool:
        return bool(_IDS.fullmatch(self.word))

    @property
    def is_split_column(self) -> bool:
        return self.part == WHOLE and bool(_SPLIT_COLUMN.fullmatch(self.word))

    @property
    def is_class_names(self) -> bool:
        return bool(_CLASS_NAMES.fullmatch(self.word))


@lru_cache(maxsize=4096)
def parse_name(variable: str) -> Name:
    path, entry = re.fullmatch(r"(.*?)(?:\{(\d+)\})?", variable, re.DOTALL).groups("")  # type: ignore[union-attr]
    part, stems = WHOLE, []
    for component in re.split(r"[./:]", path):
        spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", component).lower()
        words = [piece for word in re.findall(r"[^\W_]+", spaced) for piece in _unglued(word)]
        named = [PARTS[word] for word in words if PARTS.get(word, WHOLE) != WHOLE]
        part = named[-1] if named else part
        stems.append("_".join(word for word in words if word not in PARTS))
    stems = [stem for stem in stems if stem]
    family = ".".join(stems) + (f"{{{entry}}}" if entry else "")
    return Name(family, stems[-1] if stems else "", part, entry)


def _unglued(word: str) -> list[str]:
    """xtrain, testlabels and Ltr are two words each; constraint and latest are one."""
    pieces = [piece for piece in _GLUED.split(word) if piece]
    if len(pieces) == 2 and any(_is_known(piece) for piece in pieces):
        return pieces
    short = re.fullmatch(r"([itlxy])(tr|te|db|all)", word)
    return list(short.groups()) if short else [word]


def _is_known(word: str) -> bool:
    name = Name(word, word, "train", "")
    return name.is_labels or name.suggests_features or name.is_rows


def is_heading(cell: str) -> bool:
    """Whether a table's cell names a column of labels, ids or split names."""
    word = re.sub(r"[\W_]", "", cell.lower()) if len(cell) < 30 else ""
    # Some of the words for labels are also labels themselves, or name a coordinate.
    is_labels = bool(_LABELS.fullmatch(word)) and word not in ("l", "lab", "cat", "y")
    is_ids = bool(_IDS.fullmatch(word)) or cell.lower().endswith(("_id", " id"))
    return is_labels or is_ids or bool(word != "set" and _SPLIT_COLUMN.fullmatch(word))

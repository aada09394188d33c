"""What the field's usual names for variables and columns mean."""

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
_VIEW_WORDS = {
    "image": "i im img imgs image images",
    "text": "t txt text texts tag tags",
    "audio": "aud audio",
}
_VIEWS = {word: view for view, words in _VIEW_WORDS.items() for word in words.split()}
_FILLER = r"(feat(ure)?s?|fea|data|set)"
_LABELS = re.compile(
    r"l|labs?|gnd|gt|cat|y(true)?|(ground)?truth|classes|categories"
    r"|((true|class)?(label|lbl)|target|class|category)(s|ids?|idx|index|code|num|number|name|onehot)?"
)
_ROWS = re.compile(r"|idx|inds?|index|indices|indexes|ids?|rows|mask|set|split")
_IDS = re.compile(
    r"(item|image|img|photo|doc|sample|file|row)?(ids?|idx|index|names?|paths?)|files?|u?uid|url|unnamed0\d?"
)
_SPLIT_COLUMN = re.compile(r"split|subset|partition|set")
_CLASS_NAMES = re.compile(r"(class|label|category|concept)(names?|meaning|list)|classes|categories|concepts")
_TWO_LETTERS = re.compile(r"[A-Za-z]{2}")
_GLUED = re.compile(r"(training|trainval|train|testing|test|query|database|retrieval)")


@dataclass(frozen=True)
class Name:
    """`data.I_tr` is part `train` of the family `data.i`, whose stem is `i`."""

    family: str
    stem: str
    part: str
    entry: str = ""  # the number of a cell's entry, if it is one

    @property
    def word(self) -> str:
        """The stem with its words run together."""
        return self.stem.replace("_", "")

    @property
    def view(self) -> str | None:
        """image, text or audio, if the name says so."""
        return _VIEWS.get(re.sub(f"^{_FILLER}|{_FILLER}$", "", self.word))

    @property
    def suggests_features(self) -> bool:
        """As `img`, `X2`, `feats` and a cell's entries do."""
        return bool(self.entry or self.view or re.fullmatch(rf"(x|view|{_FILLER})\d*", self.word))

    @property
    def is_labels(self) -> bool:
        """As `gnd`, `Y`, `class_id` and `fine_labels` are."""
        return bool(_LABELS.fullmatch(self.word) or re.search(r"_(labels?|labs|lbls?)$", self.stem))

    @property
    def is_rows(self) -> bool:
        """Row numbers or a mask, as `test_idx` is."""
        return self.part != WHOLE and bool(_ROWS.fullmatch(self.word))

    @property
    def is_ids(self) -> bool:
        """As `filename` and `flickrId` are."""
        return bool(_IDS.fullmatch(self.word) or re.search(r"_ids?$", self.stem)) and not self.is_labels

    @property
    def is_split_column(self) -> bool:
        """Each item's part by name."""
        return self.part == WHOLE and bool(_SPLIT_COLUMN.fullmatch(self.word))

    @property
    def is_class_names(self) -> bool:
        """A name for each class, if its values all differ."""
        return bool(_CLASS_NAMES.fullmatch(self.word))


def split_words(text: str) -> list[str]:
    """In lower case: photoId, photo_id and `Photo ID` are the same two words."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"[^\W_]+", spaced.lower())


@lru_cache(maxsize=4096)
def parse_name(variable: str) -> Name:
    """Letter case, separators and the place of the part's word do not matter."""
    path, entry = re.fullmatch(r"(.*?)(?:\{(\d+)\})?", variable, re.DOTALL).groups("")  # type: ignore[union-attr]
    part, stems = WHOLE, []
    for component in re.split(r"[./:]", path):
        words = [piece for word in split_words(component) for piece in _unglued(word)]
        named = [PARTS[word] for word in words if PARTS.get(word, WHOLE) != WHOLE]
        part = named[-1] if named else part
        stems.append("_".join(word for word in words if word not in PARTS))
    stems = [stem for stem in stems if stem]
    family = ".".join(stems) + (f"{{{entry}}}" if entry else "")
    return Name(family, stems[-1] if stems else "", part, entry)


def _unglued(word: str) -> list[str]:
    """xtrain, testlabels and Ltr are two words each; constraint and latest are one."""
    pieces = [piece for piece in _GLUED.split(word) if piece]
    names = [Name(piece, piece, "train") for piece in pieces]
    if len(pieces) == 2 and any(name.is_labels or name.suggests_features or name.is_rows for name in names):
        return pieces
    short = re.fullmatch(r"([itlxy])(tr|te|db|all)", word)
    return list(short.groups()) if short else [word]


def is_split_heading(cell: str) -> bool:
    """Whether a table's cell heads a column of split names."""
    return "".join(split_words(cell)) in ("split", "subset", "partition")


def is_heading(cell: str) -> bool:
    """Whether a table's cell heads a column of labels, ids, splits or folds, none of which is a feature."""
    if len(cell) >= 30 or not _TWO_LETTERS.search(cell):
        return False
    name = Name("", "_".join(split_words(cell)), WHOLE)
    if name.word in ("l", "lab", "cat", "y"):  # these are also labels themselves, or name a coordinate
        return False
    marks_part = re.fullmatch(r"k?fold|is(train|test|query|val|valid)", name.word)
    return name.is_labels or name.is_ids or is_split_heading(cell) or bool(marks_part)

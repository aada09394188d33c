"""Labels that are written as text: which entries hold several, and which spellings would mislead."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hashbench.core.errors import InputError

_NO_VALUE = {"?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "<NA>"}
# The brackets must match, since pandas names a range of values (0, 10] or [0, 10).
_LIST = re.compile(r"(?:c|set|list|array|frozenset)?(?:\[.*\]|\(.*\)|\{.*\})", re.DOTALL)
_RANGE = re.compile(r"[\[(][^,;|]+,[^,;|]+[\])]")  # R writes one with no blank: (0,10]
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_MARKS = {
    mark: mark[0] in "1Tt" for mark in ("0", "1", "0.", "1.", "0.0", "1.0", "False", "True", "false", "true")
}
_AS_WRITTEN = "--label-separator none"


def label_array(
    cells: Sequence[str], place: str, *, in_table: bool, separator: str | None = None
) -> NDArray[Any]:
    """What `parse_labels` reads, as a vector of text or, if any item has several labels, of lists."""
    labels = parse_labels(cells, place, in_table=in_table, separator=separator)
    if not any(labels):
        raise InputError(f"{place} is empty for every item. Fill in the labels, or delete it.")
    if max(map(len, labels)) > 1:
        return np.fromiter(labels, dtype=object, count=len(labels))
    return np.array(["".join(names) for names in labels], dtype=str)


def parse_labels(
    cells: Sequence[str], place: str, *, in_table: bool, separator: str | None = None
) -> list[list[str]]:
    """Each item's labels. Give the cells of all parts at once, so that all are read alike.

    An empty cell has none. With a `separator`, which may be "none", the cells are taken at their word.
    Without one, spellings that would silently make other classes are refused, naming `place`.
    """
    texts = {cell: cell.strip() for cell in dict.fromkeys(cells)}
    if separator is not None:
        parsed = {
            cell: _entries(text, "" if separator == "none" else separator) for cell, text in texts.items()
        }
        return [parsed[cell] for cell in cells]
    if all(_LIST.fullmatch(text) for text in texts.values() if text):
        parsed = {cell: _list_entries(text) for cell, text in texts.items()}
    else:
        marks = _separators(set(texts.values()), place, in_table)
        parsed = {cell: _entries(text, marks) for cell, text in texts.items()}
        if not marks:
            _refuse_joined_labels({name for names in parsed.values() for name in names}, place)
    lengths = {len(names) for names in parsed.values()}
    classes = {name for names in parsed.values() for name in names}
    if len(lengths) == 1 and (width := max(lengths)) > 1 and classes <= _MARKS.keys():
        digits = len(str(width - 1))  # so that the classes sort as their columns do
        return [[f"{at:0{digits}}" for at, mark in enumerate(parsed[cell]) if _MARKS[mark]] for cell in cells]
    _refuse_false_classes(sorted(classes), place)
    return [parsed[cell] for cell in cells]


def _separators(texts: set[str], place: str, in_table: bool) -> str:
    """The characters that part one label from the next."""
    if _have_decimal_commas(texts - {""}) or all(_RANGE.fullmatch(text) for text in texts if text):
        return ""
    if not any(re.search(r"[^\d.\s,;|]", text) for text in texts):
        return " ,;|"
    for mark in "|;" if in_table else "|":
        if any(mark in text for text in texts):
            return mark
    return "," if in_table and _commas_separate(texts, place) else ""


def _have_decimal_commas(texts: set[str]) -> bool:
    """Whether they are like 1,0 and 2,0. As two labels each, they would make every item relevant to all."""
    endings = {text.partition(",")[2] for text in texts}
    return len(endings) == 1 and all(re.fullmatch(r"\d+,\d+", text) for text in texts)


def _commas_separate(texts: set[str], place: str) -> bool:
    """Labels turn up alone or in other company. The pieces of `Boston, MA` always keep their places."""
    if not (with_commas := sorted(text for text in texts if "," in text)):
        return False
    places = defaultdict(set)
    for text in texts:
        pieces = _entries(text, ",")
        for position, piece in enumerate(pieces):
            places[piece].add((position, len(pieces)))
    lists = [
        text
        for text in with_commas
        if ", " not in text or any(len(places[piece]) > 1 for piece in _entries(text, ","))
    ]
    if 0 < 2 * len(lists) <= len(with_commas):
        raise _one_or_several(place, lists[0], ",")
    # Pieces that no two cells share make the same items relevant either way.
    are_unshared = len(places) == sum(len(_entries(text, ",")) for text in texts)
    return bool(lists) or (are_unshared and len(with_commas) < len(texts - {""}))


def _entries(text: str, marks: str) -> list[str]:
    text = " ".join(text.split())
    entries = re.split(f"[{re.escape(marks)}]", text) if marks else [text]
    return [name for entry in entries if (name := entry.strip())]


def _list_entries(text: str) -> list[str]:
    """The entries of a list as Python, NumPy, JSON, R or PostgreSQL writes one."""
    if quoted := _QUOTED.findall(text):
        return [name for single, double in quoted if (name := (single or double).strip())]
    bare = re.sub(r"np\.\w+|^\w+(?=\()|[\[\](){}]", "", text)
    return _entries(bare, " " if re.fullmatch(r"([\d.\s]|True|False)+", bare) else ",;|")


def _refuse_joined_labels(classes: set[str], place: str) -> None:
    """`plant life` and `Audi Coupe` are one label each. `sky water` may be two, if its words come and go."""
    for mark in ",;/+& ":
        words = {name: _entries(name, mark) for name in sorted(classes)}
        joined = [name for name in words if len(words[name]) > 1]
        uses = Counter(word for pieces in words.values() for word in set(pieces))
        mixed = [name for name in joined if all(uses[word] > 1 for word in words[name])]
        change_places = {words[name][0] for name in mixed} & {words[name][-1] for name in mixed}
        of_classes = [name for name in joined if classes.issuperset(words[name])]
        # One `indie pop` beside `indie` and `pop` is a coincidence.
        is_the_rule = 2 * len(of_classes) > max(len(joined), 2 if mark == " " else 0)
        if is_the_rule or (change_places and 2 * len(mixed) > len(classes)):
            raise _one_or_several(place, (of_classes or mixed)[0], mark)


def _one_or_several(place: str, name: str, mark: str) -> InputError:
    return InputError(
        f"{place}: {name!r} may be one class or several labels. "
        f'For several, add --label-separator "{mark}". For one, add {_AS_WRITTEN}.'
    )


def _refuse_false_classes(classes: list[str], place: str) -> None:
    names = [name for name in classes if name not in _NO_VALUE]
    are_codes = all(name.isupper() and len(name) > 1 for name in names)  # as are EU and SA, beside NA
    if missing := [name for name in classes if name in _NO_VALUE and not (name == "NA" and are_codes)]:
        raise InputError(
            f"{place}: some items have the label {missing[0]!r}, which would count as a class. Leave the "
            f"entry empty for an item with no label. If it is a class, add {_AS_WRITTEN}."
        )
    if stray := [name for name in classes if re.match(r"[\[({]['\"]", name)]:
        raise InputError(f"{place}: {stray[0]!r} starts a list, but not every cell is one. Write all alike.")
    refuse_near_repeats(classes, place)


def refuse_near_repeats(classes: Collection[str], place: str) -> None:
    """Refuse classes such as Cat and cat. Single letters may differ in case."""
    first_spelling: dict[str, str] = {}
    for name in classes:
        other = first_spelling.setdefault(name.casefold(), name)
        if other != name and len(name) > 1:
            raise InputError(
                f"{place}: the labels {other!r} and {name!r} differ only in letter case. "
                f"Spell them alike if they are one class. If they are two, add {_AS_WRITTEN}."
            )

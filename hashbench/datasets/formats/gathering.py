"""The variables of several files under one set of names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from hashbench.core.arrays import Matrix
from hashbench.core.errors import InputError
from hashbench.datasets.formats.nesting import Unreadable
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.formats.tables import TEXT_SUFFIXES, read_table
from hashbench.datasets.formats.variables import BINARY_SUFFIXES, describe_variables, scan_variables

_DOCUMENTS = ("readme", "license", "licence")
_ANONYMOUS = ("arr_0", "data", "ans")


@dataclass
class Contents:
    place: str
    variables: dict[str, Matrix] = field(default_factory=dict)
    unreadable: dict[str, Unreadable] = field(default_factory=dict)
    alone: set[str] = field(default_factory=set)  # variables that have a file to themselves
    from_text: set[str] = field(default_factory=set)
    headings: dict[str, list[str]] = field(default_factory=dict)
    label_columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def doubt(self, problem: str, remedy: str) -> InputError:
        listing = describe_variables(self.variables | self.unreadable)
        return InputError(f"{self.place}: {problem} Its variables are:\n{listing}\n{remedy}")


def is_data_file(file: SourceFile) -> bool:
    name = file.location.name.lower()
    known = file.location.suffix.lower() in BINARY_SUFFIXES | TEXT_SUFFIXES
    return file.named or (known and not name.startswith(_DOCUMENTS))


def _is_text(file: SourceFile) -> bool:
    if (suffix := file.location.suffix.lower()) in BINARY_SUFFIXES | TEXT_SUFFIXES:
        return suffix in TEXT_SUFFIXES
    with file.open() as stream:
        return b"\0" not in stream.read(256)


def _stems(files: Sequence[SourceFile]) -> list[str]:
    """Each file's name, with its folder's or its suffix where the name alone is shared."""
    spellings = [
        (path.stem, f"{path.parent.name}/{path.stem}", path.name) for path in (f.location for f in files)
    ]
    counts = Counter(spelling for options in spellings for spelling in set(options))
    return [
        next((spelling for spelling in options if counts[spelling] == 1), str(file))
        for file, options in zip(files, spellings, strict=True)
    ]


def gather(files: Sequence[SourceFile], place: str, label_column: str | None = None) -> Contents:
    """A name that two files share gets its file's name in front: `train:X`, `test:X`."""
    contents = Contents(place)
    by_stem: dict[str, dict[str, Matrix | Unreadable]] = {}
    for file, stem in zip(files, _stems(files), strict=True):
        if _is_text(file):
            table = read_table(file, stem, label_column)
            by_stem[stem] = dict(table.variables)
            contents.from_text.update(table.variables)
            contents.alone.add(stem)
            contents.headings[stem] = table.headings
            contents.label_columns += [table.label_column] if table.label_column else []
            contents.notes += table.notes
        else:
            by_stem[stem] = scan_variables(file)
    counts = Counter(name for variables in by_stem.values() for name in variables)
    for stem, variables in by_stem.items():
        shares_names = any(counts[name] > 1 for name in variables)
        for name, value in variables.items():
            if len(variables) == 1 and (shares_names or (name in _ANONYMOUS and len(files) > 1)):
                name = stem
            elif shares_names:
                name = f"{stem}:{name}"
            if name in contents.variables:
                raise InputError(f"{place}: two files give a variable called {name}. Rename one file.")
            if isinstance(value, Unreadable):
                contents.unreadable[name] = value
            else:
                contents.variables[name] = value
            if len(variables) == 1:
                contents.alone.add(name)
    if label_column and not contents.label_columns:
        headings = ", ".join(name for names in contents.headings.values() for name in names[:12]) or "none"
        raise contents.doubt(
            f"no table has a column {label_column!r} (headings: {headings}).", "Give its number."
        )
    return contents

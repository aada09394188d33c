"""The named arrays in any files. A binary file's first bytes decide how it is read, not its name."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy import sparse

from hashbench.core.arrays import Matrix, View
from hashbench.core.errors import InputError
from hashbench.datasets.damage import Damaged, Unreadable, reading
from hashbench.datasets.formats.foreign import FOREIGN_SUFFIXES, refuse_foreign
from hashbench.datasets.formats.hdf5 import open_hdf5, read_groups
from hashbench.datasets.formats.mat import read_mat4, read_mat5, read_mat73
from hashbench.datasets.formats.numpy_files import VECS_TYPES, read_npy, read_npz, read_vecs
from hashbench.datasets.formats.sources import SourceFile, list_files, refuse_impostors
from hashbench.datasets.formats.text import TEXT_SUFFIXES
from hashbench.datasets.formats.torch_files import TORCH_SUFFIXES, is_torch_file, read_torch
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.columns import Table, TableOptions, read_parquet_table, read_table
from hashbench.datasets.importing.matrices import loaded
from hashbench.datasets.importing.names import parse_name

BINARY_SUFFIXES = {".mat", ".npy", ".npz", ".h5", ".hdf5", ".hdf", ".parquet", *VECS_TYPES, *TORCH_SUFFIXES}
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_DOCUMENTS = ("readme", "license", "licence")
_ANONYMOUS = ("arr_0", "data", "ans")


@dataclass
class Contents:
    """The variables of one or more files, and what is known of where each came from."""

    place: str
    variables: dict[str, View] = field(default_factory=dict)
    unreadable: dict[str, Unreadable] = field(default_factory=dict)
    alone: set[str] = field(default_factory=set)  # variables that have a file to themselves
    tables: dict[str, Table] = field(default_factory=dict)  # by each variable that came from one
    notes: list[str] = field(default_factory=list)

    def doubt(self, problem: str, remedy: str) -> InputError:
        """An error that lists the variables, for the user to choose among."""
        listing = describe_variables(self.variables | self.unreadable)
        return InputError(f"{self.place}: {problem} Its variables are:\n{listing}\n{remedy}")


def read_contents(*paths: Path | str, labels: Collection[str] = ()) -> Contents:
    """The arrays in files, folders or zips: in the shapes that their author saw, sparse as CSR, text as str.

    Cells, structs and groups are flattened to `X{1}`, `data.I_tr` and `group/name`. A .npy file or a table is
    named after its file, and a table's labels or ids are `file.heading`. What is not plain data is left out,
    with a warning. Large arrays stay in their files. `labels` names variables or files that hold labels.
    """
    with ExitStack() as stack:
        files = list_files(map(Path, paths), stack)
        contents = gather(files, ", ".join(map(str, paths)), Choices(labels=",".join(labels) or None))
    for name, value in contents.unreadable.items():
        logging.getLogger(__name__).warning(
            f"{contents.place}: {name} was left out. It holds {value.reason}."
        )
    for note in contents.notes:
        logging.getLogger(__name__).info(note)
    return contents


def read_variables(*paths: Path | str) -> dict[str, Matrix]:
    """The arrays of `read_contents`, all in memory. They may be read-only."""
    return {name: loaded(value) for name, value in read_contents(*paths).variables.items()}


def is_data_file(file: SourceFile) -> bool:
    """Whether the user named it, or it has the suffix of a format that is read and is no README."""
    known = file.location.suffix.lower() in BINARY_SUFFIXES | TEXT_SUFFIXES
    return file.named or (known and not file.location.name.lower().startswith(_DOCUMENTS))


def gather(files: Sequence[SourceFile], place: str, choices: Choices) -> Contents:
    """Read those that are data. A name that two files share gets its file's in front: `train:X`, `test:X`."""
    contents = Contents(place)
    foreign = [file for file in files if not file.named and file.location.suffix.lower() in FOREIGN_SUFFIXES]
    files = _without_second_copies(list(filter(is_data_file, files))) or foreign[:1]  # which is then refused
    contents.notes += [f"Not read: {file}. Give it by name to see how to convert it." for file in foreign[:5]]
    stems = _stems(files)
    label_files = {
        stem for file, stem in zip(files, stems, strict=True) if _holds_labels(file, stem, choices)
    }
    vouched = {option.rpartition(":")[2].lower() for option in choices.keep_columns}
    by_stem: dict[str, Mapping[str, View | Unreadable]] = {}
    for file, stem in zip(files, stems, strict=True):
        options = TableOptions(choices.label_column, vouched, stem in label_files, bool(label_files - {stem}))
        try:
            found = _read_file(file, stem, options)
        except InputError as error:
            # A folder of results often holds a network's checkpoint too.
            if file.named or len(files) == 1 or file.location.suffix.lower() not in TORCH_SUFFIXES:
                raise
            logging.getLogger(__name__).warning(f"Not read: {error}")
            continue
        if isinstance(found, Table):
            contents.tables |= dict.fromkeys(found.variables, found)
            contents.alone.add(stem)
            contents.notes += found.notes
        by_stem[stem] = found.variables if isinstance(found, Table) else found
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
    if choices.label_column and not any(table.label_column for table in contents.tables.values()):
        headings = dict.fromkeys(name for table in contents.tables.values() for name in table.headings[:12])
        raise contents.doubt(
            f"no table has a column {choices.label_column!r} (headings: {', '.join(headings) or 'none'}).",
            "Give its number.",
        )
    return contents


def _without_second_copies(files: list[SourceFile]) -> list[SourceFile]:
    """Without a tensor or Parquet file that lies beside its own conversion, as x.pt does beside x.npy."""
    counts = Counter(file.location.with_suffix("") for file in files)
    return [
        file
        for file in files
        if file.named
        or counts[file.location.with_suffix("")] == 1
        or file.location.suffix.lower() not in {*TORCH_SUFFIXES, ".parquet"}
    ]


def _holds_labels(file: SourceFile, stem: str, choices: Choices) -> bool:
    """Whether its name is a usual one for labels, or the user gave it as theirs."""
    given = [name.strip() for name in (choices.labels or "").split(",") if name]
    families = {parse_name(name).family for name in given}
    return parse_name(stem).is_labels or str(file) in given or parse_name(stem).family in families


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


def _read_file(file: SourceFile, stem: str, options: TableOptions) -> Table | dict[str, View | Unreadable]:
    suffix = file.location.suffix.lower()
    with reading(file, "file"):
        start = refuse_impostors(file)
        if suffix in VECS_TYPES:  # the one format with no signature
            return {file.location.stem: read_vecs(file)}
        if start.startswith(b"PAR1") and b"\0" in start:
            return read_parquet_table(file, stem, options)
        if is_torch_file(file, start):
            arrays: Iterator[tuple[str, View | Unreadable]] = read_torch(file)
        else:
            refuse_foreign(file, start)
            if suffix in TEXT_SUFFIXES or (suffix not in BINARY_SUFFIXES and b"\0" not in start[:256]):
                return read_table(file, stem, options)
            arrays = _arrays(file, start)
        variables = [(name, _plain(value)) for name, value in arrays]
        if len(dict(variables)) < len(variables):
            raise Damaged("two variables have the same name")
    return dict(variables)


def _arrays(file: SourceFile, start: bytes) -> Iterator[tuple[str, View | Unreadable]]:
    if start.startswith(b"\x93NUMPY"):
        with file.open() as stream:
            yield file.location.stem, read_npy(stream, file.size, None if file.member else file.path)
    elif start.startswith(b"PK"):
        yield from read_npz(file).items()
    elif start.startswith(_HDF5_SIGNATURE) or start[512:].startswith(_HDF5_SIGNATURE):
        with open_hdf5(file.seekable(), place=file) as content:
            yield from read_mat73(content) if start.startswith(b"MATLAB") else read_groups(content)
    elif start[124:128] in (b"\0\1IM", b"\1\0MI"):
        yield from read_mat5(file)
    elif start.startswith(b"MATLAB"):
        raise Damaged("its header is incomplete")
    elif file.location.suffix.lower() == ".mat" and b"\0" in start[:4]:
        with file.open() as stream:
            yield from read_mat4(stream)
    else:
        raise InputError(
            "this is not a MAT, NumPy, HDF5, PyTorch, Parquet or .fvecs file. "
            "In MATLAB or Octave, save it with -v7; in Python, with numpy.savez."
        )


def _plain(value: View | Unreadable) -> View | Unreadable:
    if isinstance(value, Unreadable):
        return value
    if value.dtype.kind not in "biufUO":
        return Unreadable(f"values of type {value.dtype}")
    if isinstance(value, np.ndarray) and value.ndim > 2 and sum(size != 1 for size in value.shape[1:]) <= 1:
        return value.reshape(
            len(value), int(np.prod(value.shape[1:]))
        )  # a network's pooled output, n x d x 1 x 1
    if isinstance(value, np.ndarray) and value.ndim > 2 and value.squeeze().ndim == 2:
        return value.squeeze()  # the same from MATLAB, 1 x 1 x d x n
    return value


def describe_variables(variables: Mapping[str, View | Unreadable], most: int = 40) -> str:
    """One indented line for each: its name, shape and kind."""
    width = max(map(len, list(variables)[:most]), default=0)
    lines = [f"  {name:<{width}}  {_describe(value)}" for name, value in list(variables.items())[:most]]
    if len(variables) > most:
        lines.append(f"  and {len(variables) - most:,} more")
    return "\n".join(lines) or "  (none)"


def spell_shape(value: View) -> str:
    """Such as 2173 x 128."""
    return " x ".join(map(str, value.shape)) or "scalar"


def _describe(value: View | Unreadable) -> str:
    if isinstance(value, Unreadable):
        return value.reason
    kind = {"U": "text", "O": "lists"}.get(value.dtype.kind, str(value.dtype))
    return f"{spell_shape(value)}  {kind}{', sparse' if sparse.issparse(value) else ''}"

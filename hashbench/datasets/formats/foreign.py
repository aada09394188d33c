"""Formats that are not read: how each is known, and a line of Python that converts it."""

import re
from dataclasses import dataclass

from hashbench.core.errors import InputError
from hashbench.datasets.formats.sources import SourceFile


@dataclass(frozen=True)
class _Foreign:
    kind: str
    suffixes: tuple[str, ...]
    signature: bytes = rb"(?!)"
    convert: str = ""  # Python that reads FILE and writes into the working folder
    gives: str = ""  # the files that it writes
    advice: str = ""  # where no line of Python will do


def _big_ann(suffix: str, dtype: str) -> _Foreign:
    convert = (
        f"import numpy; numpy.save('features.npy', numpy.fromfile(FILE, '{dtype}', offset=8)"
        ".reshape(numpy.fromfile(FILE, '<u4', count=2)))"
    )
    return _Foreign(f"a {suffix} file of vectors", (suffix,), convert=convert, gives="features.npy")


def _by_pandas(kind: str, suffixes: tuple[str, ...], call: str, signature: bytes = rb"(?!)") -> _Foreign:
    return _Foreign(
        kind,
        suffixes,
        signature,
        f"import pandas; pandas.{call}.to_parquet('table.parquet')",
        "table.parquet",
    )


_FOREIGN = [
    _by_pandas("an Arrow or Feather file", (".feather", ".arrow"), "read_feather(FILE)", rb"ARROW1\0"),
    _by_pandas("JSON Lines", (".jsonl", ".ndjson"), "read_json(FILE, lines=True, precise_float=True)"),
    _by_pandas("JSON", (".json",), "read_json(FILE, precise_float=True)"),
    _Foreign(
        "a safetensors file",
        (".safetensors",),
        rb'....\0{4}\{"',
        "import numpy, safetensors.numpy; numpy.savez('arrays.npz', **safetensors.numpy.load_file(FILE))",
        "arrays.npz",
    ),
    _Foreign(
        "an ARFF table",
        (".arff",),
        rb"(?i)(\s*%[^\n]*\n)*\s*@relation\s",
        "import pandas, scipy.io.arff; table = pandas.DataFrame(scipy.io.arff.loadarff(FILE)[0]); "
        "table.select_dtypes('number').to_csv('features.csv', index=False); "
        "table.select_dtypes(object).map(bytes.decode).to_csv('labels.csv', index=False)",
        "features.csv labels.csv",
    ),
    _Foreign(
        "a LIBSVM file",
        (".libsvm", ".svm", ".svmlight"),
        rb"[-+]?\d+( \d+:[-+.\deE]+){2}",
        "import numpy, scipy.sparse, sklearn.datasets; x, y = sklearn.datasets.load_svmlight_file(FILE); "
        "scipy.sparse.save_npz('features.npz', x); numpy.save('labels.npy', numpy.unique_inverse(y)[1])",
        "features.npz labels.npy",
    ),
    _big_ann(".fbin", "<f4"),
    _big_ann(".u8bin", "u1"),
    _big_ann(".i8bin", "i1"),
    _Foreign("a workbook", (".xlsx", ".xls", ".ods"), rb"\xd0\xcf\x11\xe0", advice="Save it as CSV UTF-8."),
    _Foreign("R's own format", (".rds", ".rdata", ".rda"), advice="Save it with write.csv."),
    _Foreign(
        "a pickle",
        (".pkl", ".pickle", ".joblib"),
        rb"\x80[\2-\5]",
        advice="Loading one can run code. Save the arrays with numpy.savez.",
    ),
    _Foreign(
        "a photo",
        (),
        rb"\x89PNG|\xff\xd8\xff",
        advice="Make features from photos with `hashbench data extract`.",
    ),
]
# In a folder, a JSON file is far more often a program's settings than data.
FOREIGN_SUFFIXES = {suffix for each in _FOREIGN for suffix in each.suffixes} - {".json"}


def refuse_foreign(file: SourceFile, start: bytes) -> None:
    """Raise InputError, with the way out, if the file's suffix or else its first bytes show such a format."""
    by_suffix = [each for each in _FOREIGN if file.location.suffix.lower() in each.suffixes]
    for each in by_suffix or [each for each in _FOREIGN if re.match(each.signature, start, re.DOTALL)]:
        line = each.convert.replace("FILE", repr(str(file.location)))
        way_out = each.advice or f'Convert it, and then give {each.gives}:\npython -c "{line}"'
        raise InputError(f"this is {each.kind}, which is not read. {way_out}")

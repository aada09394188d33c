"""CSV and whitespace text as people save it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hashbench.core.errors import InputError
from hashbench.datasets.formats import text as tables
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.layout import read_records
from hashbench.datasets.importing.reading import read_sources
from hashbench.datasets.importing.variables import read_variables

FEATURES = np.round(np.random.default_rng(0).normal(size=(70, 4)) * [1, 10, 1000, 0.01], 5)
NAMES = np.array(["cat", "dog", "target"])[::-1][np.arange(70) % 3]
PLAIN = "".join(",".join(map(str, row)) + "\n" for row in FEATURES.tolist())
LABELS = "\n".join(NAMES)
HEADER = "a,b,c,d\n"
WHOLE_AND_NEARLY = ["0", "7", "-12", "+3", "007", str(2**53 + 1), str(2**63 - 1), "15e-1", "2.5"]


@pytest.fixture(params=["one block", "several"])
def read(request, tmp_path, monkeypatch):
    if request.param == "several":
        monkeypatch.setattr(tables, "_BLOCK_CHARACTERS", 1000)

    def read(text, labels=LABELS, **choices):
        paths = [tmp_path / "image.csv", tmp_path / "labels.txt"]
        paths[0].write_bytes(text if isinstance(text, bytes) else text.encode())
        paths[1].write_text(labels or "")
        return read_sources(paths[: 2 if labels else 1], "mine", Choices(**choices)).dataset

    return read


def assert_clean(dataset):
    assert np.array_equal(dataset.views["image"], FEATURES)
    assert np.array_equal(dataset.labels, NAMES[:, None] == np.unique(NAMES))


def with_column(cells, heading=None):
    rows = [f"{row},{cell}\n" for row, cell in zip(PLAIN.splitlines(), cells, strict=True)]
    return (f"a,b,c,d,{heading}\n" if heading else "") + "".join(rows)


SAVED_AS = {
    "plain": PLAIN,
    "no last line end": PLAIN.rstrip(),
    "BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "tabs, one at the end": PLAIN.replace(",", "\t").replace("\n", "\t\n"),
    "aligned": "  " + PLAIN.replace(",", "  \t ").replace("\n", " \n  "),
    "bars": PLAIN.replace(",", "|"),
    "padded": PLAIN.replace(",", " , "),
    "decimal commas": "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
    "quoted": "".join('"' + row.replace(",", '","') + '"\n' for row in PLAIN.splitlines()),
    "header": HEADER + PLAIN,
    "title and header": "My features,,,\nExported,2024\n,,,\n" + HEADER + PLAIN,
    "title": "Features of 70 photos\n" + PLAIN,
    "comments": "# a b c d\n" + PLAIN + "% end\n",
    "comments, indented and quoted": PLAIN + '  # end\n"# of file",,,\n',
    "a comment of as many words": "# one row per file\n" + PLAIN.replace(",", " "),
    "a title of one word fewer": "My own features\n" + PLAIN.replace(",", " "),
    "title and numbered header": "Exported,2024\n" + pd.DataFrame(FEATURES).to_csv(index=False),
    "ids like comments": pd.DataFrame(FEATURES, index=[f"{'#a'[row % 2]}b{row}" for row in range(70)]).to_csv(
        header=False
    ),
    "joined, with a BOM": HEADER + PLAIN.replace("\n", "\n\ufeffa, b, c, d\n", 1),
    "blank rows": "\n\n" + PLAIN.replace("\n", "\n\n,,,\n"),
    "joined": HEADER + PLAIN.replace("\n", "\n" + HEADER, 1),
    "pandas": pd.DataFrame(FEATURES).to_csv(),
    "pandas, no index": pd.DataFrame(FEATURES).to_csv(index=False),
    "pandas, no header": pd.DataFrame(FEATURES).to_csv(header=False),
    "ids": pd.DataFrame(FEATURES, index=np.arange(70) ** 2).to_csv(index_label="Photo_ID"),
    "R": pd.DataFrame(FEATURES, columns=list("abcd")).to_csv(sep=" ", index_label=False),
    "file names": pd.DataFrame(FEATURES, index=[f"{row}.jpg" for row in range(70)]).to_csv(header=False),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_features_as_people_save_them(read, form):
    assert_clean(read(SAVED_AS[form]))


@pytest.mark.parametrize(
    "labels",
    [
        "My classes\n\nLabel\n" + LABELS,
        "Label\n" + "\n".join(NAMES),
        "\n".join(f"sea {name}" for name in NAMES),
        "\n".join(f"{2 - row % 3:.18e}" for row in range(70)),
        ",".join(str(2 - row % 3) for row in range(70)),
        pd.get_dummies(NAMES, prefix="is").to_csv(index=False),
        pd.get_dummies(NAMES, dtype=int).to_csv(index=False, header=False),
        pd.DataFrame({"ID": range(100, 170), "CLASS": NAMES}).to_csv(index=False, sep=";"),
    ],
    ids=range(8),
)
def test_label_files(read, labels):
    assert_clean(read(PLAIN, labels))


def test_labels_in_a_column(read):
    assert_clean(read(with_column(NAMES, "Category"), None))
    assert_clean(read(with_column(NAMES, "Species"), None, label_column="species"))
    assert_clean(read(with_column(NAMES), None, label_column="5"))
    assert_clean(read(with_column(2 - np.arange(70) % 3), None, label_column="last"))
    assert_clean(read(with_column([f"{2 - row % 3:.18e}" for row in range(70)]), None, label_column="last"))
    several = read(with_column(["a|b", "", *["b"] * 68], "labels"), None)
    assert several.labels[:3].tolist() == [[True, True], [False, False], [False, True]]


def test_a_column_of_split_names(read):
    split = read(with_column(["Train"] * 60 + ["val"] * 4 + ["TEST"] * 6, "split")).splits["standard"]
    assert split.sizes() == {"train": 60, "query": 6, "database": 60}


def changed(row, cell):
    lines = PLAIN.splitlines()
    lines[row] = cell + lines[row][lines[row].index(",") :]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (changed(0, "NaN"), "line 1, column 1: 'NaN' is a missing value"),
        (changed(0, "#DIV/0!"), "line 1, column 1: '#DIV/0!' is not a number"),
        (changed(65, ""), "line 66, column 1: an empty cell"),
        (changed(65, "1_0"), "line 66, column 1"),
        (changed(65, "1e999"), "line 66, column 1"),
        (changed(65, "1,2"), "line 66 has 5 cells, but other rows have 4"),
        (PLAIN + "1,2", "line 71 has 2 cells"),
        (with_column(['"1,234"'] * 70), "decimals or thousands"),
        ("3;40;7\n" * 65 + "2;1.600;9\n" * 5, "line 66: the point in '1.600' may mark decimals or thousands"),
        ("a;b\n" + "12.345;1.600\n" * 70, "line 2: the point in '12.345'"),
        (with_column(["1 234.5"] * 70), "line 1, column 5"),
        (with_column(['"1,5"'] * 70), "one decimal mark"),
        (with_column(2 - np.arange(70) % 3), "column 5 of image repeats the labels"),
        (SAVED_AS["file names"] + "Total,1,2,3,4\n", "summary"),
        (PLAIN.partition("\n")[2], "labels for 70 items, but image is 69 x 4"),
        (PLAIN.encode("utf-16"), "UTF-8"),
        (b"caf\xe9\n" + PLAIN.encode(), "UTF-8"),
        (HEADER, "no rows of data"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_tables_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(("separator", "other"), [(";", "0.250"), (";", "2.5"), (",", "7"), ("\t", "7")])
def test_a_point_is_a_decimal_one_unless_all_else_allows_thousands(read, separator, other):
    text = "".join(f"{5 + row % 7}{separator}1.600{separator}{other}\n" for row in range(70))
    assert read(text).views["image"][0].tolist() == [5, 1.6, float(other)]


def test_labels_that_would_mislead(read):
    with pytest.raises(InputError, match="differ only in letter case"):
        read(PLAIN, "\n".join(["Cat", *NAMES[1:]]))
    with pytest.raises(InputError, match="'NA', which would count as a class"):
        read(with_column([*NAMES[1:], "NA"], "label"), None)
    shuffled = pd.DataFrame({"id": [f"{row}.jpg" for row in range(70)], "label": NAMES})[::-1]
    with pytest.raises(InputError, match="same items in one order"):
        read(SAVED_AS["file names"], shuffled.to_csv(index=False))


@pytest.mark.parametrize("form", ["%r", "%.18e", "%.17g", "%.6g", "%.12f"])
def test_numbers_are_rounded_exactly_as_in_python(tmp_path, form):
    rng = np.random.default_rng(0)
    values = rng.normal(size=5000) * 10.0 ** rng.integers(-30, 6 if form == "%.12f" else 30, 5000)
    cells = [form % value for value in values.tolist()]
    (tmp_path / "x.csv").write_text("\n".join(cells))
    assert read_variables(tmp_path / "x.csv")["x"].ravel().tolist() == list(map(float, cells))


def test_records(tmp_path):
    def is_wanted(cell):
        return cell.lower() in ("image", "text", "labels")

    path = tmp_path / "items.csv"
    path.write_bytes(
        '\ufeffMy photos\r\n\r\nImage;Text;Labels;\r\na.jpg;"x; y\r\nz";cat\r\n;;\r\nb.jpg;w\r\n'.encode()
    )
    assert [(record.line, record.cells) for record in read_records(SourceFile(path), is_wanted)] == [
        (4, {"Image": "a.jpg", "Text": "x; y\nz", "Labels": "cat"}),
        (7, {"Image": "b.jpg", "Text": "w", "Labels": ""}),
    ]
    for text, message in [
        ("image,text\na,b,c", "line 2 has more cells"),
        ('image,text\na,"b\nc,d\n', "line 2 opens a quotation mark"),
        ('image,text\na,"b\nc,"d" e\nf,g\n', "line 2 opens a quotation mark"),
        ("image,Image\na,b", "two columns"),
    ]:
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            read_records(SourceFile(path), is_wanted)


@given(
    st.lists(st.lists(st.sampled_from(WHOLE_AND_NEARLY), min_size=2, max_size=2), min_size=1, max_size=4),
    st.sampled_from([",", ";", "\t", " "]),
)
def test_whole_numbers_are_read_exactly_and_no_other_is_rounded_to_one(rows, separator):
    text = "".join(separator.join(row) + "\n" for row in rows)
    (block,) = tables.read_blocks(text, [], tables.Layout(separator, is_text=[False, False]))
    number = float if block.numbers.dtype.kind == "f" else int
    assert block.numbers.tolist() == [[number(cell) for cell in row] for row in rows]
    assert number is int or any("e" in cell or "." in cell for row in rows for cell in row)


@pytest.mark.parametrize("separator", [",", " "])
def test_no_letter_or_sign_is_read_as_a_digit(separator):
    layout = tables.Layout(separator, is_text=[False, False])
    for character in "ǾӾモラ€₹→①":
        with pytest.raises(InputError, match="line 2"):
            list(tables.read_blocks(f"1{separator}2\n3{separator}4{character}\n", [], layout))

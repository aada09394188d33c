"""PyTorch's files, Parquet, formats that are only converted, and HDF5 files that fail."""

import json
import re
import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pytest

import hashbench

RNG = np.random.default_rng(0)
FEATURES, CLASSES = RNG.normal(size=(40, 6)).astype(np.float32), np.arange(40) % 4
NAMES = np.array(["ant", "bee", "cat", "dog"])[CLASSES]


def assert_whole(dataset):
    assert np.array_equal(*dataset.views.values(), FEATURES)
    assert np.array_equal(dataset.labels.nonzero()[1], CLASSES)


@pytest.mark.parametrize("as_zip", [True, False])
def test_tensors_in_a_dict_or_in_files_of_their_own(tmp_path, as_zip):
    torch = pytest.importorskip("torch")
    features = torch.tensor(FEATURES, requires_grad=True)
    (folder := tmp_path / "tensors").mkdir()
    contents = {
        tmp_path / "a.pth": {"out": {"image": list(features), "labels": NAMES.tolist()}, "epoch": 3},
        folder / "image.pt": features.detach().to_sparse(),
        folder / "labels.t": torch.tensor(CLASSES).bfloat16(),
        folder / "checkpoint.pth": torch.nn.Linear(2, 2),
    }
    for path, content in contents.items():
        torch.save(content, path, _use_new_zipfile_serialization=as_zip)
    assert_whole(hashbench.import_dataset(tmp_path / "a.pth", "a"))
    dataset = hashbench.import_dataset(folder, "b")
    assert np.array_equal(dataset.views["image"].toarray(), FEATURES)
    assert np.array_equal(dataset.labels.nonzero()[1], CLASSES)


def test_a_sparse_tensor_is_read_without_pytorchs_warnings(tmp_path, recwarn, request):
    torch = pytest.importorskip("torch")
    torch.save(torch.tensor(FEATURES).to_sparse(), tmp_path / "image.pt")
    torch.set_warn_always(True)  # or only the first test to cause a warning would see it
    request.addfinalizer(lambda: torch.set_warn_always(False))
    hashbench.import_dataset(tmp_path / "image.pt", "a", no_labels=True)
    assert not recwarn


def test_no_code_runs_from_a_file_of_tensors(tmp_path):
    torch = pytest.importorskip("torch")

    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"image": MakesAFile()}, tmp_path / "a.pt")
    with pytest.raises(hashbench.InputError, match="could run code"):
        hashbench.import_dataset(tmp_path / "a.pt", "a")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"label": NAMES, "embedding": list(FEATURES), "year": 2000 + CLASSES}, {}),
        ({"kind": pd.Categorical(NAMES), "vector": list(FEATURES)}, {"label_column": "kind"}),
        ({"labels": [[name] for name in NAMES], "image": list(FEATURES)}, {}),
        ({"labels": list(np.eye(4)[CLASSES]), "image": list(FEATURES)}, {}),
        ({"id": np.arange(40) * 7, **dict(zip("abcdef", FEATURES.T, strict=True)), "class": CLASSES}, {}),
    ],
    ids=range(5),
)
def test_parquet(tmp_path, columns, options):
    pd.DataFrame(columns).to_parquet(tmp_path / "a.parquet")
    assert_whole(hashbench.import_dataset(tmp_path / "a.parquet", "a", **options))


def test_parquet_with_no_labels_and_an_absent_vector(tmp_path):
    columns = {"title": NAMES, "image": list(FEATURES), "text": [None, *FEATURES[1:, :2]]}
    pd.DataFrame(columns).to_parquet(tmp_path / "a.parquet")
    dataset = hashbench.import_dataset(tmp_path / "a.parquet", "a")
    assert (dataset.class_names, dataset.dimensions) == ([], {"image": 6, "text": 2})
    assert np.flatnonzero(~dataset.present["text"]).tolist() == [0]


def test_the_real_files(cli, real_file):
    dataset = hashbench.import_dataset(real_file("formats/embeddings.parquet"), "a", label_column="genre")
    assert (dataset.n_items, dataset.dimensions) == (49, {"embedding": 384})
    printed = cli("evaluate", real_file("codes/reid_vectors.mat"), "--ranked-by", "inner-product", "--json")
    assert f"{json.loads(printed.stdout)['metrics']['map']:.4f}" == "0.2171"


def save_arff(path):
    head = [
        "% made",
        "@relation r",
        *(f"@attribute f{n} numeric" for n in range(6)),
        "@attribute class {ant,bee,cat,dog}",
    ]
    rows = [",".join([*map(str, row), name]) for row, name in zip(FEATURES.tolist(), NAMES, strict=True)]
    path.write_text("\n".join([*head, "@data", *rows]))


def save_libsvm(path):
    from sklearn.datasets import dump_svmlight_file

    dump_svmlight_file(FEATURES.astype(float), CLASSES - 1, str(path))


def save_safetensors(path):
    pytest.importorskip("safetensors.numpy").save_file({"image": FEATURES, "labels": CLASSES}, path)


TABLE = pd.DataFrame({"label": NAMES, "embedding": FEATURES.tolist()})
FOREIGN = {
    "a.arff": save_arff,
    "arff.txt": save_arff,
    "libsvm.txt": save_libsvm,
    "a.fbin": lambda path: path.write_bytes(np.uint32(FEATURES.shape).tobytes() + FEATURES.tobytes()),
    "a.feather": TABLE.to_feather,
    "a.jsonl": lambda path: path.write_text("\n".join(map(json.dumps, TABLE.to_dict("records")))),
    "a.json": lambda path: path.write_text(json.dumps(TABLE.to_dict("records"))),
    "a.safetensors": save_safetensors,
}


@pytest.mark.parametrize("name", FOREIGN)
def test_the_advice_for_a_format_that_is_not_read_works(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    FOREIGN[name](tmp_path / name)
    message = cli("data", "import", name, "--name", "a").stderr
    gives, line = re.search(r'is not read.* give (.*):\npython -c "(.*)"', message).groups()
    exec(line, {})
    dataset = hashbench.import_dataset(gives.split(), "a")
    (view,) = dataset.views.values()
    assert np.array_equal(np.float32(view if isinstance(view, np.ndarray) else view.toarray()), FEATURES)
    assert name == "a.fbin" or np.array_equal(dataset.labels.nonzero()[1], CLASSES)


def test_vectors_that_were_printed_into_a_table_are_named_as_such(tmp_path):
    TABLE.to_csv(tmp_path / "a.csv")
    with pytest.raises(hashbench.InputError, match="to_parquet"):
        hashbench.import_dataset(tmp_path / "a.csv", "a")


def test_a_damaged_string_of_variable_length_is_reported(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file.update(image=FEATURES, labels=NAMES.astype(object))
    assert_whole(hashbench.import_dataset(path, "sound"))
    before, signature, after = path.read_bytes().partition(b"GCOL")
    path.write_bytes(before + signature + after[:12] + bytes(16) + after[28:])  # the heap's first entry
    command = [sys.executable, "-m", "hashbench", "data", "import", path, "--name", "a"]
    assert "damaged" in subprocess.run(command, capture_output=True, text=True, timeout=60).stderr


def test_any_flipped_bit_of_an_index_is_reported_or_harmless(tmp_path):
    dataset = hashbench.Dataset("a", {"x": FEATURES}, np.eye(4, dtype=bool)[CLASSES], list("abcd"))
    index = hashbench.build_index(dataset, hashbench.make_hasher("lsh", n_bits=16))
    hashbench.save_index(index, path := tmp_path / "a.h5")
    sound, n_refused = np.fromfile(path, np.uint8), 0
    assert b"GCOL" not in sound.tobytes()  # HDF5's heap for strings of variable length
    for place in RNG.choice(np.flatnonzero(sound), 60):
        (sound ^ (np.arange(len(sound)) == place) * np.uint8(16)).tofile(path)
        try:
            found = hashbench.load_index(path).search(FEATURES)
        except hashbench.InputError:
            n_refused += 1
        else:
            assert np.array_equal(found.distances, index.search(FEATURES).distances)
    assert n_refused > 40


FILLING_THE_DISK = """
import resource, sys
from click.testing import CliRunner
from hashbench.cli import main

sys.dont_write_bytecode = True  # Python would keep a .pyc that the limit cut short, and fail on it ever after
for limit in (100, 2000, 5000, 20_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    for command in ("data import a.npz --name a", "index mfeat --method lsh --view kar -o out/a.h5"):
        result = CliRunner().invoke(main, command.split())
        print(result.exit_code, "a.h5: " in result.stderr)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_is_a_message_and_leaves_no_file(tmp_path):
    np.savez(tmp_path / "a.npz", image=RNG.random((400, 50)), labels=np.arange(400) % 4)
    result = subprocess.run(
        [sys.executable, "-c", FILLING_THE_DISK], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "2 True\n" * 8)
    assert not [*tmp_path.glob("data/*"), *tmp_path.glob("out/*")]

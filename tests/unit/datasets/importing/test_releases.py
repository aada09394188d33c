"""Official releases: files built to their layouts, and the real ones where they are at hand."""

import zipfile

import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat

from hashbench.core.errors import InputError
from hashbench.datasets.catalogue import CATALOGUE, identify
from hashbench.datasets.importing.choices import Choices
from hashbench.datasets.importing.reading import read_sources
from hashbench.datasets.importing.releases.mirflickr import CONCEPTS


def read(*paths, name="generated", **choices):
    return read_sources(paths, name, Choices(**choices)).dataset


def zipped(path, texts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
    return path


def lines(matrix, separator=" ", end="\n"):
    return "".join(separator.join(map(str, np.atleast_1d(row))) + end for row in matrix)


def test_nus_wide(tmp_path, same):
    rng = np.random.default_rng(0)
    labels = (rng.random((200, 12)) < np.linspace(0.01, 0.2, 12)) * 1
    counts, tags = rng.poisson(6, (200, 9)), (rng.random((200, 14)) < 0.1) * 1
    texts = {f"AllLabels/Labels_c{column:02}.txt": lines(labels[:, column]) for column in range(12)}
    texts["TrainTestLabels/Labels_c00_Train.txt"] = "-1130179\n"
    texts["NUS_WID_Tags/AllTags1k.txt"] = lines(tags, "\t", "\t\r\n")
    texts["Low_Level_Features/BoW_int.dat"] = lines(counts, " ", " \n")
    dataset = read(zipped(tmp_path / "a.zip", texts))
    top = np.argsort(-labels.sum(axis=0), kind="stable")[:10]
    kept = labels[:, top].any(axis=1)
    assert dataset.class_names == [f"c{column:02}" for column in top]
    assert dataset.release == "nus-wide"
    assert same(dataset.labels, labels[kept][:, top])
    assert same(dataset.views["image"], counts[kept])
    assert same(dataset.views["text"], tags[kept])
    assert sparse.issparse(dataset.views["text"])
    assert len(read(tmp_path / "a.zip", concepts=81).class_names) == 12
    for name, text, message in [
        ("Low_Level_Features/BoW_int.dat", lines(counts[1:]), "199 rows, but the labels have 200"),
        ("NUS_WID_Tags/AllTags1k.txt", lines(tags) + lines(tags), "400 rows"),
        ("AllLabels/Labels_c03.txt", "0\n-1130179\n", "row 2 is -1130179"),
    ]:
        with pytest.raises(InputError, match=message):
            read(zipped(tmp_path / "b.zip", texts | {name: text}))


@pytest.mark.parametrize(("concepts", "items"), [(10, 186_577), (21, 195_834), (81, 209_347)])
def test_the_real_nus_wide_labels(real_file, tmp_path, concepts, items):
    (tmp_path / "BoW_int.dat").write_text("1 2\n" * 269_648)
    dataset = read(real_file("nuswide/Groundtruth.zip"), tmp_path / "BoW_int.dat", concepts=concepts)
    assert dataset.labels.shape == (items, concepts)
    assert tuple(dataset.labels.sum(axis=0)[:10]) == CATALOGUE["nus-wide"].class_sizes


def test_xmedia_is_paired_within_class_in_file_order(write):
    rng, variables = np.random.default_rng(0), {}
    for part, scale in [("tr", 4), ("te", 1)]:
        for letter, word, size, count in [("I", "Img", 128, 12), ("T", "Txt", 10, 11), ("A", "Aud", 29, 10)]:
            classes = rng.permutation(np.repeat(np.arange(1, 21), scale * count))
            features = rng.random((len(classes), size))
            features[:, 0] = classes + 0.5
            features[:, 1] = [np.sum(classes[:row] == label) for row, label in enumerate(classes)]
            variables |= {f"{letter}_{part}": features, f"{part}{word}Cat": classes[:, None]}
        variables[f"I_{part}_CNN"] = variables[f"I_{part}"][:, :5]
    dataset = read(path := write("XMediaFeatures.mat", **variables))
    assert dataset.splits["standard"].sizes() == {"train": 800, "query": 200, "database": 800}
    assert dataset.dimensions == CATALOGUE["xmedia"].views
    for features in dataset.views.values():
        assert np.array_equal(features[:, 0], dataset.labels.argmax(axis=1) + 1.5)
        assert features[:, 1].tolist() == [*range(40)] * 20 + [*range(10)] * 20
    assert "k-th image" in dataset.variant
    other = read(path, views={"image": "I_tr_CNN"})
    assert (dataset.release, other.release, other.dimensions["image"]) == ("xmedia", "", 5)


def test_pascal_vocs_development_kit(tmp_path, write):
    marks = {"cat": [1, 1, -1, -1] * 3, "dog": [-1, 0, 0, -1] * 3}
    texts = {
        f"VOC2007/ImageSets/Main/{name}_{part}.txt": "".join(
            f"{2 * row:06} {mark:2}\n" for row, mark in enumerate(column)
        )
        for name, column in marks.items()
        for part in ("trainval", "test", "val")
    }
    rows = np.arange(24.0).reshape(12, 2)
    later = {name.replace("2007", "2012"): text.replace("-1", " 1") for name, text in texts.items()}
    with pytest.raises(InputError, match="another year"):
        read(zipped(tmp_path / "voc.zip", later))
    dataset = read(zipped(tmp_path / "voc.zip", texts | later), write("a.mat", I_tr=rows, I_te=-rows))
    assert np.array_equal(dataset.views["image"], np.vstack([rows[::2], -rows[::2]]))
    assert (dataset.class_names, dataset.labels.argmax(axis=1).tolist()) == (["cat", "dog"], [0, 1] * 6)


def test_the_real_voc_labels(real_file, write):
    labels = [real_file(f"pascal/classification_{part}.csv") for part in ("trainval", "test")]
    dataset = read(*labels, write("a.npz", I_tr=np.ones((5011, 2)), I_te=np.ones((4952, 2))))
    assert dataset.splits["standard"].sizes() == {"train": 2808, "query": 2841, "database": 2808}
    assert dataset.class_names[:2] == ["aeroplane", "bicycle"]
    with pytest.raises(InputError, match="2,808 of 5,011 trainval and 2,841 of 4,952 test"):
        read(*labels)


def test_mirflickr(tmp_path, write):
    tags = {
        number: b"rare%d\r\n" % number + b"caf\xe9\r\n" * (number <= 30) + b"sky\r\n" * (number % 2)
        for number in range(1, 51)
    }
    texts = {f"mirflickr/meta/tags/tags{number}.txt": text for number, text in (tags | {50: b""}).items()}
    annotations = {f"{concept}.txt": "" for concept in CONCEPTS} | {
        "dog.txt": lines(range(2, 51)),
        "dog_r1.txt": "1",
    }
    features = np.arange(1.0, 51)[:, None] * [1, 1]
    dataset = read(
        zipped(tmp_path / "photos.zip", texts | {"mirflickr/doc/notes.txt": "hello"}),
        zipped(tmp_path / "annotations.zip", annotations | {"README.txt": "hello"}),
        write("a.npz", image=features),
    )
    expected = [*range(2, 31), *range(31, 50, 2)]
    assert dataset.views["image"][:, 0].tolist() == list(map(int, dataset.item_ids)) == expected
    assert dataset.views["text"].toarray().tolist() == [[number <= 30, number % 2] for number in expected]
    assert dataset.labels[:, CONCEPTS.index("dog")].all()


@pytest.mark.parametrize(
    "path", ["wiki", "wiki/raw_features.mat", "formats/wiki_data_v73_onehot.mat", "formats/Wiki_fea.mat"]
)
def test_every_copy_of_wiki_is_the_same(real_file, path):
    wiki, copy = read(real_file("wiki/wikiData.mat")), read(real_file(path))
    assert copy.fingerprint == wiki.fingerprint
    assert identify(copy).catalogue_name == "wiki"
    if "Wiki_fea" not in path:
        for role, rows in wiki.splits["standard"].by_role().items():
            assert np.array_equal(getattr(copy.splits["standard"], role), rows)


@pytest.mark.parametrize(
    ("paths", "shape", "dimensions"),
    [
        ("formats/BBCSport.mat", (544, 5), [3183, 3203]),
        ("formats/BBC4view.mat", (685, 5), [4659, 4633, 4665, 4684]),
        ("formats/uci_all.mat", (2000, 10), [76, 64, 240]),
        ("formats/emotions.mat", (593, 6), [8, 64]),
        ("formats/blobs_overlap.npz", (3000, 3), [2, 2]),
        ("pascal/pascal_sentences.mat", (1000, 20), [1408, 260]),
        ("mirflickr/subset724.npz", (724, 24), [150, 128, 1386]),
        ("mirflickr/mirflickr25k-yall.mat mirflickr/mirflickr25k-lall.mat", (20_015, 24), [1386]),
    ],
)
def test_real_files_need_no_options(real_file, paths, shape, dimensions):
    dataset = read(*map(real_file, paths.split()))
    assert (dataset.labels.shape, list(dataset.dimensions.values())) == (shape, dimensions)


def test_a_real_file_with_absent_views(real_file):
    path = real_file("formats/NGs_Per0.1.mat")
    for present, listed in zip(read(path).present.values(), loadmat(path)["index"][0], strict=True):
        assert np.array_equal(np.flatnonzero(present) + 1, listed.ravel())


def test_a_real_pointer_gets_one_line(real_file, cli):
    result = cli("data", "import", real_file("formats/lfs_pointer_wiki.mat"), "--name", "broken")
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)
    assert "Git LFS" in result.stderr

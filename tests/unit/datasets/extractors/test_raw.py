"""Raw views keep the photos and the texts themselves."""

import pickle

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import hashbench
from hashbench.core.arrays import RowSource
from hashbench.core.errors import InputError
from hashbench.datasets.extractors.base import stored_extractor
from hashbench.datasets.extractors.raw import LONGEST_TEXT_BYTES

RAW = ["--image-features", "raw", "--image-size", 16]
PIXELS = np.random.default_rng(0).integers(0, 256, (40, 16, 16, 3), dtype=np.uint8)
LABELS = np.eye(4)[np.arange(40) % 4]


def test_photos_are_stored_as_bytes_and_stay_in_the_file(extract, tmp_path):
    for number, pixels in enumerate(PIXELS):  # more than one batch
        path = tmp_path / f"photos/{'ab'[number // 20]}/{number:02}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.pad(pixels, ((0, 0), (8, 8), (0, 0)))).save(path)
    (tmp_path / "photos/a/03.png").write_text("not a photo")
    dataset = extract(tmp_path / "photos", *RAW, "--drop-like", "b/35.png")

    view, kept = dataset.views["image"], np.delete(np.arange(40), [3, 35])
    assert isinstance(view, RowSource)
    assert [int(name[2:4]) for name in dataset.item_ids] == kept.tolist()
    np.testing.assert_array_equal(view[:], PIXELS[kept].reshape(38, -1), strict=True)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(view))[[37, 0]], view[:][[37, 0]], strict=True)


def test_texts_come_back_as_they_were_and_only_a_huge_one_is_cut(extract, list_items):
    texts = ["A red café, 海", "", "x" + "é" * LONGEST_TEXT_BYTES]
    dataset = extract(list_items(text=texts), *RAW, "--text-features", "raw")
    raw = stored_extractor(dataset.attachments, "text")
    found = [raw.restore(row) for row in dataset.views["text"][:]]
    assert found == [*texts[:2], texts[2][: LONGEST_TEXT_BYTES // 2]]


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2), (1, 2, 3, 0)])
def test_an_array_of_pixels_gives_photos_with_their_tags_and_labels(extract, tmp_path, axes):
    tags = (np.random.default_rng(1).random((40, 30)) < 0.2).astype(float)
    savemat(tmp_path / "a.mat", {"IAll": PIXELS.transpose(axes), "YAll": tags, "LAll": LABELS})
    dataset = extract(tmp_path / "a.mat", *RAW)
    np.testing.assert_array_equal(dataset.views["image"][:], PIXELS.reshape(40, -1), strict=True)
    np.testing.assert_array_equal(dataset.views["text"], tags)
    np.testing.assert_array_equal(dataset.labels, LABELS)


def test_arrays_in_parts_give_the_split(extract, tmp_path):
    np.savez(tmp_path / "a.npz", I_tr=PIXELS[:30], I_te=PIXELS[30:], L_tr=LABELS[:30], L_te=LABELS[30:])
    dataset = extract(tmp_path / "a.npz", *RAW)
    queries = dataset.views["image"][dataset.splits["standard"].query]
    np.testing.assert_array_equal(queries, PIXELS[30:].reshape(10, -1), strict=True)


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"images": PIXELS / 255}, [], "Save the pixels as uint8"),
        ({"images": PIXELS[:, :3]}, [], "just one of"),
        ({"images": PIXELS[:, 0, 0]}, [], "no array of photos"),
        ({"text": PIXELS}, [], "must be the image view"),
        ({"images": PIXELS}, ["--text-features", "raw"], "--text-features cannot apply"),
    ],
)
def test_arrays_that_are_not_plainly_photos_are_refused(cli, tmp_path, variables, options, message):
    np.savez(tmp_path / "a.npz", labels=LABELS, **variables)
    assert message in cli("data", "extract", tmp_path / "a.npz", "--name", "a", *RAW, *options).stderr


def test_no_method_is_given_raw_bytes(extract, album, cli, tmp_path):
    extract(album, *RAW)
    assert "raw, 768 bytes an item" in cli("data", "info", "made").stdout
    assert "--backbone image=MODEL" in cli("index", "made", "--method", "lsh", "-o", tmp_path / "i.h5").stderr
    config = {"dataset": "made", "split": {"query": 4, "database": "train"}, "methods": ["lsh"]}
    with pytest.raises(InputError, match=r"backbone: \{image: MODEL\}"):
        hashbench.run(config)
    with pytest.raises(InputError, match="text of made holds features already"):
        hashbench.run(config | {"backbone": {"text": "any/model"}})

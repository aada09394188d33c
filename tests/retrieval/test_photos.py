"""From photos and texts to a dataset, an index and a sheet."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from sklearn.feature_extraction.text import CountVectorizer

import hashbench
from hashbench.core.arrays import dense, unit_rows
from hashbench.datasets.extractors import vocabularies
from hashbench.datasets.extractors.photos import open_photo
from hashbench.datasets.formats.sources import SourceFile
from hashbench.retrieval.queries import photo_query, text_query

TEXTS = ["A red café, by the sea", "blue sea and sky", "red brick wall", "green field"]
SMALL = ["--visual-words", 30, "--jobs", 2]


def blotches(seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 12), dtype=np.uint8)
    return Image.fromarray(coarse).resize((96, 72), Image.Resampling.BICUBIC)


@pytest.fixture
def album(tmp_path):
    folder = tmp_path / "album"
    (folder / "img").mkdir(parents=True)
    lines = ["image,text,labels"]
    for number in range(16):
        blotches(number).convert("RGB").save(folder / f"img/{number}.png")
        lines.append(f'img/{number}.png,"{TEXTS[number % 4]}",{["Sea|red", "sea", "Red", ""][number % 4]}')
    (folder / "items.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder


def test_three_commands_lead_from_photos_to_a_sheet(cli, album, tmp_path):
    assert cli("data", "extract", album / "items.csv", "--name", "album", *SMALL).exit_code == 0
    assert cli("index", "album", "--method", "thh", "--bits", 8, "-o", tmp_path / "i.h5").exit_code == 0
    query = ["--image", album / "img/3.png", "--top", 16, "--json", "--sheet", tmp_path / "s.png"]
    found = json.loads(cli("search", tmp_path / "i.h5", *query).stdout)

    assert {result["id"]: result["distance"] for result in found}["img/3.png"] == 0
    assert np.asarray(Image.open(tmp_path / "s.png").convert("L")).std() > 30
    assert cli("search", tmp_path / "i.h5", *query).exit_code == 0
    assert "is not a sheet" in cli("search", tmp_path / "i.h5", *query[:-1], album / "img/4.png").stderr
    assert "cannot encode 'text'" in cli("search", tmp_path / "i.h5", "--text", "sea").stderr


def test_a_new_photo_or_sentence_takes_the_path_of_the_dataset(cli, album):
    cli("data", "extract", album, "--name", "album", *SMALL)
    dataset = hashbench.load_dataset("album")
    index = hashbench.build_index(dataset, hashbench.make_hasher("cmfh", n_bits=8))

    assert dataset.class_names == ["red", "Sea"]
    assert dataset.labels[:4].tolist() == [[True, True], [False, True], [True, False], [False, False]]
    np.testing.assert_array_equal(
        photo_query(index, album / "img/5.png").features, dataset.views["image"][[5]]
    )
    np.testing.assert_array_equal(
        dense(text_query(index, TEXTS[0].upper()).features), dense(dataset.views["text"][[0]])
    )
    with pytest.raises(hashbench.InputError, match="no word of 'zebra'"):
        text_query(index, "zebra")


def test_a_zip_and_one_job_give_the_same_dataset(cli, album, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "album")
    cli("data", "extract", album, "--name", "loose", *SMALL)
    cli("data", "extract", archive, "--name", "zipped", *SMALL, "--jobs", 1)
    assert hashbench.load_dataset("zipped").fingerprint == hashbench.load_dataset("loose").fingerprint


def test_unreadable_photos_are_named_skipped_and_counted(cli, album):
    (album / "img/1.png").write_text("<html>")
    (album / "img/2.png").write_bytes((album / "img/2.png").read_bytes()[:300])
    (album / "img/3.png").unlink()
    Image.new("RGB", (1, 1)).save(album / "img/4.png")  # featureless, but readable
    result = cli("data", "extract", album, "--name", "album", *SMALL)

    assert [result.stderr.count(f"img/{number}.png") for number in range(5)] == [0, 1, 1, 1, 0]
    assert "Skipped 3 of 16" in result.stderr.splitlines()[-1]
    dataset = hashbench.load_dataset("album")
    assert dataset.item_ids[:3] == ["img/0.png", "img/4.png", "img/5.png"]
    assert dataset.labels[2].tolist() == [False, True]
    assert not dataset.views["image"][1].any()


@pytest.mark.parametrize(
    ("header", "message"),
    [("photo,text,labels", "no column `image`"), ("image,text,label", "'label' but no 'labels'")],
)
def test_a_misnamed_column_is_not_dropped_in_silence(cli, album, header, message):
    items = album / "items.csv"
    items.write_bytes(items.read_bytes().replace(b"image,text,labels", header.encode()))
    assert message in cli("data", "extract", items, "--name", "album").stderr


def save_turned(photo, path):
    exif = Image.Exif()
    exif[0x0112] = 6  # orientation: turn clockwise to view
    photo.transpose(Image.Transpose.ROTATE_90).save(path, "PNG", exif=exif)


def save_as_ink_on_nothing(photo, path):
    Image.merge("LA", [Image.new("L", photo.size), photo.point(lambda value: 255 - value)]).save(path, "PNG")


@pytest.mark.parametrize(
    "save",
    [
        lambda photo, path: photo.save(path, "PNG"),
        lambda photo, path: photo.convert("P").save(path, "GIF"),
        lambda photo, path: photo.convert("CMYK").save(path, "JPEG", quality=100),
        lambda photo, path: Image.fromarray(np.asarray(photo).astype(np.uint16) * 257).save(path, "PNG"),
        lambda photo, path: Image.fromarray(np.asarray(photo).astype(np.int32) * 257).save(path, "PPM"),
        save_turned,
        save_as_ink_on_nothing,
    ],
    ids=["grey", "palette", "cmyk", "16-bit", "16-bit-pgm", "exif", "transparent"],
)
def test_every_kind_of_file_gives_the_picture_that_a_viewer_shows(save, tmp_path):
    save(blotches(0), tmp_path / "photo")
    opened = np.asarray(open_photo(SourceFile(tmp_path / "photo")).convert("L"), dtype=int)
    assert np.abs(opened - np.asarray(blotches(0))).max() <= 2


def test_bags_match_a_naive_count():
    rng = np.random.default_rng(0)
    descriptors, words = (rng.integers(0, 256, (count, 128), dtype=np.uint8) for count in (300, 20))
    nearest = ((descriptors[:, None].astype(int) - words) ** 2).sum(axis=2).argmin(axis=1)
    counts = np.bincount(nearest, minlength=20)
    np.testing.assert_allclose(
        vocabularies.bag_of_visual_words(descriptors, words)[0], counts / np.linalg.norm(counts), rtol=1e-6
    )

    texts = [*TEXTS, "sea sea sky", ""]
    learned = vocabularies.learn_words(texts, 3)
    assert learned.tolist() == ["sea", "red", "sky"]
    expected = unit_rows(CountVectorizer(vocabulary=learned).transform(texts).toarray().astype(float))
    np.testing.assert_allclose(dense(vocabularies.bags_of_words(texts, learned)), expected, rtol=1e-6)


def test_a_release_in_wikis_layout_keeps_its_split_and_leaks_nothing(cli, tmp_path):
    root, classes = tmp_path / "release", ["music", "art"]
    lines = []
    for number in range(8):
        category = classes[number % 2]
        for folder in (f"images/{category}", "texts"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        blotches(number).save(root / f"images/{category}/i{number}.jpg")
        body = "unseen" if number >= 6 else "rock & roll &amp; paint"
        (root / f"texts/t-{number}.xml").write_text(
            f'<document cat="{category}"><text>{body}</text></document>'
        )
        lines.append(f"t-{number}\ti{number}\t{number % 2 + 1}\n")
    (root / "categories.list").write_text("\n".join(classes))
    (root / "trainset_txt_img_cat.list").write_text("".join(lines[:6]))
    (root / "testset_txt_img_cat.list").write_text("".join(lines[6:]))
    assert cli("data", "extract", root, "--name", "laid-out", *SMALL).exit_code == 0

    dataset = hashbench.load_dataset("laid-out")
    assert (dataset.class_names, dataset.item_ids[1]) == (classes, "images/art/i1.jpg")
    assert dataset.splits["standard"].query.tolist() == [6, 7]
    assert dataset.attachments[vocabularies.WORDS].tolist() == ["paint", "rock", "roll"]

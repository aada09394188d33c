"""Photos and captions as people keep them."""

import shutil
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

import hashbench
from hashbench.datasets.extractors.photos import UnreadablePhoto, open_photo
from hashbench.datasets.extractors.words import Words
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import resolve_split

EDGES = ["--image-features", "edge-histogram"]
PARTS = {"train": range(12), "test": range(12, 16)}


def assert_album(dataset):
    numbers = [int(name.rpartition("/")[2].removesuffix(".png")) for name in dataset.item_ids]
    assert dataset.labels.nonzero()[1].tolist() == [number % 2 for number in numbers]
    assert sorted(np.array(numbers)[dataset.splits["standard"].query]) == [*PARTS["test"]]
    assert len(numbers) == 16


@pytest.mark.parametrize("queries", ["test", "val"])
@pytest.mark.parametrize("as_zip", [False, True])
def test_class_folders(extract, album, tmp_path, queries, as_zip):
    root = tmp_path / "tree"
    for part, numbers in PARTS.items():
        for number in numbers:
            folder = root / part.replace("test", queries) / ["bus", "train"][number % 2]
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(album / f"img/{number}.png", folder)
    (root / "train/.cache").mkdir()
    for stray in ("cover.png", "train/.cache/0.png", "train/bus/._0.png", "train/bus/Thumbs.db"):
        shutil.copy(album / "img/0.png", root / stray)
    assert_album(extract(shutil.make_archive(root, "zip", root) if as_zip else root, *EDGES))
    one_part = hashbench.extract_dataset(root / "train", "part", image_features="edge-histogram")
    assert (one_part.n_items, one_part.class_names, one_part.splits) == (12, ["bus", "train"], {})


@pytest.mark.parametrize(
    "line",
    [
        "img/{n}.png,{k}",
        '"img/{n}.png"; {k}',
        "img/{n}.png\tkind {k}",
        "img/{n}.png kind{k}",
        "img/{n}.png,{other},{k}",
        "./their/data/img/{n}.png {k}",
        "C:\\My data\\img\\{n}.png {k}",
    ],
)
@pytest.mark.parametrize("suffix", [".txt", ".csv"])
def test_lists_in_any_usual_form(extract, album, line, suffix):
    (album / "items.csv").unlink()
    for part, numbers in PARTS.items():
        lines = [line.format(n=n, k=n % 2, other=1 - n % 2) for n in numbers]
        (album / f"{part}{suffix}").write_text("\n".join(lines))
    assert_album(extract(album, *EDGES))


def test_a_table_for_each_part_whose_first_photo_is_missing(extract, album):
    for part, numbers in {"train": [99, *PARTS["train"]], "test": PARTS["test"]}.items():
        (album / f"{part}.csv").write_text(
            "path,label\n" + "".join(f"/x/img/{n}.png,{n % 2}\n" for n in numbers)
        )
    assert_album(extract(album / "train.csv", album / "test.csv", *EDGES))


@pytest.mark.parametrize("options", [EDGES, []])
def test_a_photos_captions_stay_on_one_side(extract, album, options):
    rows = [f"img/{row // 5}.png,word{row} other{row // 2},{row // 5 % 2}" for row in range(80)]
    (album / "items.csv").write_text("\n".join(["image,text,labels", *rows]))
    split = resolve_split(extract(album, *options), DrawnSplit(query=0.25, database="train"), 0)
    assert len(split.query) == 20
    assert set(split.query // 5).isdisjoint(split.train // 5)


def test_a_placeholder_is_named_and_can_be_left_out(cli, extract, album):
    for number in (5, 9, 14):
        shutil.copy(album / "img/2.png", album / f"img/{number}.png")
    assert "4 like img/2.png" in cli("data", "extract", album, "--name", "a", *EDGES).stdout
    kept = extract(album, *EDGES, "--drop-like", "img/2.png").item_ids
    assert kept == [f"img/{number}.png" for number in range(16) if number not in (2, 5, 9, 14)]


@pytest.mark.parametrize(
    "deepen",
    [lambda grey: grey / np.float32(255), np.float32, np.int32, lambda grey: np.int32(grey) * 257],
    ids=range(4),
)
def test_deep_grey_photos_are_read_as_their_eight_bits(tmp_path, blotches, deepen):
    Image.fromarray(deepen(np.asarray(blotches(0)))).save(tmp_path / "a.tif")
    assert np.array_equal(open_photo(SourceFile(tmp_path / "a.tif")), blotches(0).convert("RGB"))


def test_pixels_of_no_usual_range_are_refused_by_their_type(tmp_path):
    Image.fromarray(np.float32([[-1, 1]])).save(tmp_path / "a.tif")
    with pytest.raises(UnreadablePhoto, match="float32 pixels run from -1 to 1"):
        open_photo(SourceFile(tmp_path / "a.tif"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_odd_exif_field_costs_neither_the_photo_nor_its_orientation(tmp_path, blotches, orientation):
    fields = [
        struct.pack(">HHIHH", 0x0112, 3, 1, orientation, 0),
        struct.pack(">HHI4s", 0x011B, 2, 4, b"300"),
    ]
    for count in (1, 2):
        block = b"Exif\0\0MM\0*" + struct.pack(">IH", 8, count) + b"".join(fields[:count]) + bytes(4)
        blotches(0).save(tmp_path / f"{count}.jpg", exif=block)
    with Image.open(tmp_path / "1.jpg") as sound:
        upright = ImageOps.exif_transpose(sound).convert("RGB")
    assert np.array_equal(open_photo(SourceFile(tmp_path / "2.jpg")), upright)


@pytest.mark.parametrize(
    "text", ["लाल गाड़ी", "சிவப்பு பூனை", "লাল গাড়ি", "كِتَاب جَدِيد", "می\u200cروم خانه", "สีแดง ต้นไม้"]
)
def test_words_keep_their_marks(text):
    assert len(Words.of_every_word([text]).words) == 2
    assert sum(map(len, Words.of_every_word([f"{text}, a."]).words)) == len(text) - 1

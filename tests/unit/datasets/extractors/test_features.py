"""Each extractor against a naive form, and on inputs whose answer is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.feature_extraction.text import CountVectorizer

from hashbench.core.arrays import dense, unit_rows
from hashbench.datasets.extractors.edge_histogram import EdgeHistogram
from hashbench.datasets.extractors.photos import open_photo
from hashbench.datasets.extractors.sift import SiftWords, sift_descriptors
from hashbench.datasets.extractors.words import Tags, Words
from hashbench.datasets.formats.sources import SourceFile
from hashbench.datasets.vocabularies import commonest

# A block's four cells, for each kind of edge in the histogram's order.
BLOCKS = {
    "vertical": [[200, 0], [200, 0]],
    "horizontal": [[200, 200], [0, 0]],
    "45 degrees": [[200, 100], [100, 0]],
    "135 degrees": [[100, 200], [0, 100]],
    "no direction": [[200, 0], [0, 200]],
}


@pytest.fixture
def edges(tmp_path):
    def of(pixels):
        Image.fromarray(np.asarray(pixels, dtype=np.uint8)).save(tmp_path / "photo.png")
        return EdgeHistogram()([SourceFile(tmp_path / "photo.png")]).reshape(30, 5)

    return of


@pytest.mark.parametrize("kind", range(5), ids=BLOCKS)
@pytest.mark.parametrize(("down", "across"), [(32, 32), (24, 48)])
def test_a_photo_of_one_kind_of_edge_fills_that_bin_alone(edges, kind, down, across):
    block = np.kron(list(BLOCKS.values())[kind], np.ones((3, 3)))
    np.testing.assert_array_equal(edges(np.tile(block, (down, across))), np.tile(np.eye(5)[kind], (30, 1)))


@pytest.mark.parametrize(("rising", "kind"), [(True, 2), (False, 3)])
def test_a_drawn_diagonal_is_told_from_its_mirror_image(edges, rising, kind):
    rows, columns = np.indices((256, 256))
    pixels = 255 * (rows + columns < 255)
    assert edges(pixels if rising else pixels[:, ::-1])[16].nonzero()[0].tolist() == [kind]


def test_an_edge_counts_from_a_response_of_11(edges):
    assert not edges(np.tile([[6, 1], [6, 1]], (32, 32))).any()
    assert edges(np.tile([[6, 0], [5, 0]], (32, 32)))[16].tolist() == [1, 0, 0, 0, 0]


def test_edge_histograms_match_a_naive_count(edges):
    pixels = np.random.default_rng(0).integers(0, 24, (128, 128)) * np.linspace(0.3, 2, 128) // 1
    regions, root = np.zeros((4, 4, 5)), 2**0.5
    for top in range(0, 128, 4):
        for left in range(0, 128, 4):
            a, b, c, d = (
                pixels[y : y + 2, x : x + 2].mean() for y in (top, top + 2) for x in (left, left + 2)
            )
            strengths = np.abs(
                [a - b + c - d, a + b - c - d, root * (a - d), root * (b - c), 2 * (a - b - c + d)]
            )
            regions[top // 32, left // 32, strengths.argmax()] += (strengths.max() >= 11) / 64
    halves = (slice(0, 2), slice(2, 4))
    groups = [
        regions,
        *(regions[:, column] for column in range(4)),
        *regions,
        *(regions[rows, columns] for rows in halves for columns in halves),
        regions[1:3, 1:3],
    ]
    expected = [*regions.reshape(16, 5), *(group.reshape(-1, 5).mean(axis=0) for group in groups)]
    np.testing.assert_allclose(edges(pixels), expected, atol=1e-6)


@given(st.integers(1, 90), st.integers(1, 90))
def test_a_photo_of_any_size_gives_shares(edges, height, width):
    shares = edges(np.random.default_rng(height).integers(0, 256, (height, width)))
    assert shares.min() >= 0
    assert shares.sum(axis=1).max() <= 1 + 1e-6


def test_visual_words_match_a_naive_count(blotches, tmp_path):
    blotches(0).save(tmp_path / "photo.png")
    descriptors = sift_descriptors(photo := SourceFile(tmp_path / "photo.png"), 512)
    words = descriptors[::3] // 2 * 2
    counts = np.bincount(((descriptors[:, None].astype(int) - words) ** 2).sum(axis=2).argmin(axis=1))
    assert len(words) > 5
    np.testing.assert_allclose(SiftWords(words)([photo])[0], counts / np.linalg.norm(counts), rtol=1e-6)


@given(st.lists(st.lists(st.sampled_from(["sea", "Sky", "café", "the", "x", "red,"])).map(" ".join)))
def test_words_match_scikit_learn(texts):
    texts = [*texts, "sea"]
    reference = CountVectorizer(stop_words="english")
    expected = reference.fit_transform(texts).toarray().astype(float)
    words = Words.of_every_word(texts)
    assert words.words.tolist() == reference.get_feature_names_out().tolist()
    np.testing.assert_allclose(dense(words(texts)), unit_rows(expected), rtol=1e-6)


def test_tags_are_kept_whole_and_count_once():
    texts = ["Fire, fire; #b&w", "x|new-york fire."]
    tags = Tags.of_every_word(texts)
    assert tags.words.tolist() == ["b&w", "fire", "new-york", "x"]
    assert dense(tags(texts)).tolist() == [[1, 1, 0, 0], [0, 1, 1, 1]]
    assert commonest(tags.count(texts), 3).tolist() == [1, 0, 2]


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
def test_every_kind_of_file_gives_the_picture_that_a_viewer_shows(save, blotches, tmp_path):
    save(blotches(0), tmp_path / "photo")
    opened = np.asarray(open_photo(SourceFile(tmp_path / "photo")).convert("L"), dtype=int)
    assert np.abs(opened - np.asarray(blotches(0))).max() <= 2

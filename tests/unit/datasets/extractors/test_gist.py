"""GIST, on gratings whose answers are known, and against its formulas in double precision."""

import numpy as np
import pytest
from PIL import Image

import hashbench
from hashbench.datasets.extractors.base import stored_extractor
from hashbench.datasets.extractors.gist import Gist, gist
from hashbench.datasets.formats.sources import SourceFile


def grating(side, frequency, angle):
    """Its waves run `angle` anticlockwise from the rows, at `frequency` cycles a pixel."""
    down, across = np.indices((side, side))
    phase = 2 * np.pi * frequency * (across * np.cos(angle) - down * np.sin(angle))
    return (128 + 100 * np.sin(phase + 0.3)).astype(np.float32)


@pytest.mark.parametrize("scale", range(4))
@pytest.mark.parametrize("orientation", range(8))
def test_a_grating_excites_the_filter_of_its_frequency_and_angle(scale, orientation):
    responses = gist(grating(128, 0.3 / 1.85**scale, orientation * np.pi / 8)).reshape(4, 8, 16).mean(axis=2)
    assert np.unravel_index(responses.argmax(), (4, 8)) == (scale, orientation)
    assert responses[scale, orientation] > 3 * responses[scale, (orientation + 4) % 8]


@pytest.mark.parametrize(("row", "column"), [(0, 3), (2, 1)])
def test_a_patch_of_grating_is_found_in_its_part_of_the_grid(row, column):
    photo = np.full((64, 64), 128, np.float32)
    photo[16 * row : 16 * row + 16, 16 * column : 16 * column + 16] = grating(16, 0.3, 0)
    assert np.unravel_index(gist(photo).argmax(), (4, 8, 4, 4)) == (0, 0, row, column)


def literal_gist(grey):
    def filtered(image, transfer):
        down, across = np.meshgrid(*[np.fft.fftfreq(len(image))] * 2, indexing="ij")
        return np.fft.ifft2(np.fft.fft2(image) * transfer(across + 1j * down))

    def low_pass(image):
        return filtered(
            image, lambda f: np.exp(-(abs(f * len(image)) ** 2) / (4 / np.sqrt(np.log(2))) ** 2)
        ).real

    image = np.pad(np.log(1 + 255 * (grey - grey.min()) / (grey.max() - grey.min())), 5, "symmetric")
    image -= low_pass(image)
    image = (image / (0.2 + np.sqrt(abs(low_pass(image**2)))))[5:-5, 5:-5]
    margin, part, values = len(grey) // 8, len(grey) // 4, []
    for i, j in np.ndindex(4, 8):

        def gabor(f, i=i, j=j):
            angle = np.angle(np.exp(1j * (np.angle(f) + j * np.pi / 8)))
            return np.exp(-3.5 * (abs(f) / (0.3 / 1.85**i) - 1) ** 2 - 2 * np.pi * angle**2)

        response = abs(filtered(np.pad(image, margin, "symmetric"), gabor))[margin:-margin, margin:-margin]
        values.append(response.reshape(4, part, 4, part).mean(axis=(1, 3)))
    return np.ravel(values)


@pytest.mark.parametrize("side", [16, 32, 44])
@pytest.mark.parametrize("seed", range(2))
def test_it_follows_its_formulas_whatever_the_brightness_and_contrast(side, seed):
    grey = np.random.default_rng(seed).integers(0, 256, (side, side)).astype(float)
    np.testing.assert_allclose(gist((grey / 2 + 40).astype(np.float32)), literal_gist(grey), rtol=1e-3)


@pytest.mark.parametrize("side", [17, 32])
def test_a_flat_photo_gives_zeros_at_any_size(side):
    assert gist(np.full((side, side), 90, np.float32)).tolist() == [0] * 512


def test_photos_of_any_shape_are_extracted_and_the_extractor_is_kept(tmp_path):
    for orientation in (0, 4):
        (folder := tmp_path / f"photos/{orientation}").mkdir(parents=True)
        for width in (64, 56):
            pixels = grating(64, 0.08, orientation * np.pi / 8)[:, :width]
            Image.fromarray(pixels).convert("RGB").save(folder / f"{width}.png")
    dataset = hashbench.extract_dataset(tmp_path / "photos", "stripes", image_features="gist", image_size=32)
    rows = np.asarray(dataset.views["image"])
    assert rows.reshape(4, 4, 8, 16).sum(axis=(1, 3)).argmax(axis=1).tolist() == [0, 0, 4, 4]
    assert dataset.variant == "512-d GIST at 32 px, extracted by hashbench"
    again = stored_extractor(dataset.attachments, "image")([SourceFile(tmp_path / "photos/0/56.png")])
    np.testing.assert_array_equal(again[0], rows[0])


def test_a_size_whose_filters_would_fill_the_memory_is_refused():
    with pytest.raises(hashbench.InputError, match="past GIST's limit of 1,024 pixels"):
        Gist(4096)

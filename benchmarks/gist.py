"""GIST beside the bare Fourier transforms that it cannot do without, in processor time on one thread."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import best_seconds, print_table
from PIL import Image
from scipy import fft, ndimage

from hashbench.datasets.extractors.gist import CONTRAST_MARGIN, ORIENTATIONS, SCALES, Gist, gist
from hashbench.datasets.formats.sources import SourceFile

PHOTOS_BY_SIDE = {32: 300, 128: 20, 256: 5}


def compare(side, n_photos, path):
    rng = np.random.default_rng(0)
    grey = ndimage.gaussian_filter(rng.uniform(0, 255, (side, side)), 1).astype(np.float32)
    Image.fromarray(grey).convert("RGB").save(path)
    narrow, wide = np.pad(grey, CONTRAST_MARGIN), np.pad(grey, side // 8)
    spectra = np.tile(fft.fft2(wide), (ORIENTATIONS, 1, 1))

    def bare():
        for _ in range(2):
            fft.irfft2(fft.rfft2(narrow), narrow.shape)
        fft.fft2(wide)
        for _ in range(SCALES):
            fft.ifft2(spectra)

    def repeated(work):
        return lambda: [work() for _ in range(n_photos)]

    works = {"bare": bare, "pixels": lambda: gist(grey), "file": lambda: Gist(side).prepare(SourceFile(path))}
    seconds = best_seconds({name: repeated(work) for name, work in works.items()}, 5, time.process_time)
    ratios = [seconds[name] / seconds["bare"] for name in ("pixels", "file")]
    return [side, *(1000 * taken / n_photos for taken in seconds.values()), *ratios]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        rows = [compare(*sizes, Path(folder, "photo.jpg")) for sizes in PHOTOS_BY_SIDE.items()]
    header = ["Pixels", "Bare FFTs", "GIST", "From a JPEG", "GIST / bare", "From a JPEG / bare"]
    print_table("GIST, in milliseconds a photo", header, rows)

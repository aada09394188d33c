"""A pretrained extractor, from zipped JPEGs to saved batches, beside the bare model on ready tensors."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from harness import best_seconds, print_table, real_file
from transformers import AutoModel

from hashbench.datasets.extractors.batches import BATCH, Batches
from hashbench.datasets.extractors.layouts import read_collection
from hashbench.datasets.extractors.pretrained import ImageModel, find_model

MODEL = "facebook/dinov2-small"


def compare(photos, image_size):
    extractor, model = ImageModel(*find_model(MODEL), image_size), AutoModel.from_pretrained(MODEL)
    tensors = torch.cat([extractor.prepare(photo)["pixel_values"] for photo in photos]).split(BATCH)
    rows = {}

    def ours():
        with TemporaryDirectory() as folder:
            rows["ours"] = np.asarray(Batches(1, Path(folder)).extract(extractor, photos, "Photos")[0])

    def bare():
        with torch.inference_mode():
            rows["bare"] = torch.cat([model(batch).pooler_output for batch in tensors]).numpy()

    seconds = best_seconds({"ours": ours, "bare": bare}, repeats=3, clock=time.process_time)
    np.testing.assert_allclose(rows["ours"], rows["bare"], atol=1e-4)
    rates = [len(photos) / seconds[name] for name in ("ours", "bare")]
    return [image_size, *rates, f"{rates[0] / rates[1]:.0%}"]


def main():
    torch.set_num_threads(1)
    if path := real_file("mirflickr/photos724.zip"):
        with ExitStack() as stack:
            photos = read_collection([path], stack).photos[: 2 * BATCH]
            print_table(
                f"Extraction with {MODEL}, in photos for each second of processor time",
                ["pixels", "hashbench", "the bare model", "share"],
                [compare(photos, size) for size in map(int, sys.argv[1:] or [126, 224])],
            )


if __name__ == "__main__":
    main()

"""Fine-tuning: an epoch beside other loops, a dataset larger than memory, and the choice of a recipe.

python benchmarks/fine_tuning.py epoch FOLDER      FOLDER has CIFAR-10's JPEGs, in train/CLASS/
python benchmarks/fine_tuning.py memory
python benchmarks/fine_tuning.py recipe csq epochs=15 rate=0.003      needs the dataset cifar10-raw
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch
import transformers
from harness import print_table
from PIL import Image
from scipy.linalg import hadamard
from torch import nn
from torch.nn import functional as f

import hashbench
from hashbench.cli.options import parse_settings
from hashbench.core.progress import listening_to_steps
from hashbench.datasets import Dataset
from hashbench.datasets.backbones import with_backbones
from hashbench.datasets.extractors.raw import RawPhotos
from hashbench.datasets.fine_tuning import raw_views
from hashbench.datasets.formats.file_rows import FileRows
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import resolve_split
from hashbench.datasets.store import write_dataset
from hashbench.methods.neural.checkpoints import Checkpoint

MODEL, SIDE, BITS, BATCH, SHIFT = "microsoft/resnet-18", 64, 32, 64, 8
MEAN, DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[:, :, None, None]
TURNS = 2  # of which the best counts
WARM_STEPS = 3  # before a plain loop is timed
CAP_BYTES, LARGE_SIDE = 1_200_000_000, 224


def raw_dataset(rows, classes, side):
    labels, names = classes[:, None] == np.arange(10), list("0123456789")
    return Dataset("photos", {"image": rows}, labels, names, attachments=RawPhotos(side).attachments("image"))


def plain_epoch(batches, memory_format):
    """The seconds of one epoch of CSQ, in the loop that a researcher would write."""
    backbone = transformers.AutoModel.from_pretrained(MODEL).train().to(memory_format=memory_format)
    layers = (
        nn.Linear(512, 512),
        nn.ReLU(),
        nn.Dropout(),
        nn.Linear(512, 512),
        nn.ReLU(),
        nn.Linear(512, BITS),
    )
    head, centres = nn.Sequential(*layers), torch.tensor(hadamard(BITS, "f"))
    optimiser = torch.optim.AdamW([*backbone.parameters(), *head.parameters()], 3e-4, fused=True)
    for number, (photos, classes) in enumerate(chain(islice(batches(), WARM_STEPS), batches())):
        if number == WARM_STEPS:
            start = time.perf_counter()
        outputs = head(backbone(photos.contiguous(memory_format=memory_format)).pooler_output.flatten(1))
        loss = (
            f.softplus(-2 * centres[classes] * outputs).mean()
            + 0.05 * (outputs.tanh().abs() - 1).square().mean()
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return time.perf_counter() - start


class Jpegs(torch.utils.data.Dataset):
    """As the toolboxes read photos: decode, resize, crop, flip and scale each one, in every epoch."""

    def __init__(self, paths, classes):
        self.paths, self.classes = paths, classes

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, row):
        photo = (
            Image.open(self.paths[row]).convert("RGB").resize((SIDE + SHIFT,) * 2, Image.Resampling.BILINEAR)
        )
        left, top = torch.randint(SHIFT + 1, (2,)).tolist()
        photo = photo.crop((left, top, left + SIDE, top + SIDE))
        if torch.rand(()) < 0.5:
            photo = photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        return (torch.from_numpy(np.array(photo)).permute(2, 0, 1) / 255 - MEAN) / DEVIATION, self.classes[
            row
        ]


def our_epoch(dataset, folder):
    """The seconds of the second epoch, with its augmentation and one checkpoint."""
    frozen, ends = with_backbones(dataset, {"image": MODEL}, ["image"]), {}
    model = hashbench.make_hasher("csq", n_bits=BITS, fine_tune=True, epochs=2, device="cpu")
    with listening_to_steps(lambda step: ends.setdefault(step.number, time.perf_counter())):
        model.fit_end_to_end(
            frozen.views, frozen.labels, {}, raw_views(frozen), Checkpoint(folder / "checkpoint")
        )
    (folder / "checkpoint").unlink()
    return ends[2] - ends[1]


def epoch(scratch, photos):
    paths = [
        path for folder in sorted(Path(photos, "train").iterdir()) for path in sorted(folder.iterdir())[:500]
    ]
    classes = np.repeat(np.arange(10), 500)
    rows = np.array([RawPhotos(SIDE).prepare(Image.open(path).convert("RGB")) for path in paths])
    scaled = (torch.from_numpy(rows).view(-1, SIDE, SIDE, 3).permute(0, 3, 1, 2) / 255 - MEAN) / DEVIATION

    def in_memory():
        for batch in torch.randperm(len(rows)).split(BATCH):
            yield scaled[batch], torch.from_numpy(classes)[batch]

    decoded = torch.utils.data.DataLoader(Jpegs(paths, classes), BATCH, shuffle=True)
    torch.set_num_threads(1)
    loops = {
        "hashbench": partial(our_epoch, raw_dataset(rows, classes, SIDE), scratch),
        "A bare loop over scaled photos in memory": partial(plain_epoch, in_memory, torch.channels_last),
        "The toolboxes' loop": partial(plain_epoch, lambda: decoded, torch.contiguous_format),
    }
    turns = [{name: loop() for name, loop in loops.items()} for _ in range(TURNS)]
    print(turns, file=sys.stderr)
    seconds = {name: min(turn[name] for turn in turns) for name in loops}
    table = [(name, each, seconds["hashbench"] / each) for name, each in seconds.items()]
    print_table(f"An epoch of CSQ on {len(rows):,} photos", ["Loop", "Seconds", "hashbench's ratio"], table)


def memory(scratch):
    """A whole run, with each process's writable memory capped, and a tiny random backbone."""
    width = 3 * LARGE_SIDE**2
    n_items = -(-3 * CAP_BYTES // width)

    def noise(start, stop):
        rows = b"".join(np.random.default_rng(row).bytes(width) for row in range(start, stop))
        return np.frombuffer(rows, np.uint8).reshape(-1, width)

    rows = FileRows((n_items, width), np.uint8, noise)
    write_dataset(raw_dataset(rows, np.arange(n_items) % 10, LARGE_SIDE), scratch / "noise.h5")
    tiny = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8], depths=[1])
    for part in (transformers.ResNetModel(tiny), transformers.ConvNextImageProcessorPil()):
        part.save_pretrained(scratch / "tiny")
    config = {
        "dataset": "noise.h5",
        "split": {"query": 500, "database": "train"},
        "backbone": {"image": "tiny"},
    }
    config |= {
        "bits": 16,
        "seeds": [0],
        "methods": [{"name": "csq", "params": {"fine_tune": True, "epochs": 1}}],
    }
    (scratch / "run.yaml").write_text(json.dumps(config))
    capped = partial(resource.setrlimit, resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "hashbench", "run", "run.yaml"], cwd=scratch, preexec_fn=capped, check=True
    )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    found = [n_items, rows.nbytes / 1e9, CAP_BYTES / 1e9, peak / 1e9, time.perf_counter() - start]
    print_table("A run under a cap", ["Photos", "GB", "Cap, GB", "Largest process, GB", "Seconds"], [found])


def recipe(scratch, method, *settings):
    """Score a recipe on training photos of deep-cifar10's seed 1, after training on those of its seed 0.

    No photo is a query, and none that is scored is in a database. Each tenth searches the rest.
    """
    dataset = hashbench.load_dataset("cifar10-raw")
    split = DrawnSplit(query={"per_class": 100}, train={"per_class": 500}, database=10_000)
    first, second = (resolve_split(dataset, split, seed) for seed in (0, 1))
    train = np.random.default_rng(0).permutation(np.setdiff1d(first.train, second.query))
    held = np.setdiff1d(second.train, np.concatenate([first.train, first.query, first.database]))
    rows, n_held = np.concatenate([held, train]), len(held)
    photos = raw_dataset(dataset.views["image"][rows], dataset.labels[rows].argmax(axis=1), SIDE)
    frozen = with_backbones(photos, {"image": MODEL}, ["image"])
    raw, features, labels = raw_views(frozen)["image"], frozen.views["image"], frozen.labels
    model = hashbench.make_hasher(method, n_bits=BITS, fine_tune=True, **parse_settings(settings))
    model.fit_end_to_end({"image": features[n_held:]}, labels[n_held:], {}, {"image": raw[n_held:]})
    codes, labels, scores = model.encode("image", raw[:n_held]), labels[:n_held], []
    for asked in np.arange(n_held) % 10 == np.arange(10)[:, None]:
        truth = {"query_labels": labels[asked], "database_labels": labels[~asked]}
        scores.append(hashbench.evaluate(codes[asked], codes[~asked], **truth, warn=False)["map"])
    print_table(
        "A recipe", ["Method", "Settings", "Held-out mAP"], [(method, " ".join(settings), np.mean(scores))]
    )


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        os.environ["HASHBENCH_CACHE"] = name
        {"epoch": epoch, "memory": memory, "recipe": recipe}[command](Path(name), *arguments)

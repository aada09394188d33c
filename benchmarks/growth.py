"""How the work around training grows: each piece at a usual size and at ten times that, in processor time.

All data is generated. Scoring is of the same 200 queries at both sizes, so every job grows tenfold. Arguments
choose the pieces whose names hold them.
"""

import contextlib
import json
import os
import shutil
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_seconds, can_measure, children_time, command_seconds, installs, print_table
from oracles.generated import generated_labels
from PIL import Image
from scipy import io, sparse
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

import hashbench
from hashbench.datasets import Dataset, Split, save_dataset
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import check_leaks, resolve_split
from hashbench.metrics import neighbours_with_ties
from hashbench.metrics.jackknife import Groups, deal_groups
from hashbench.report.summary import Summary

N_QUERIES, WIDTH = 200, 32
CLASSES = list("abcdefghij")
TALKATIVE = """
import hashbench
from hashbench.methods.unimodal.itq import ITQ

class Talkative(ITQ):
    steps: int = 1

    def _fit(self, views, labels, rng):
        super()._fit(views, labels, rng)
        losses = [1 / step for step in range(1, self.steps + 1)]
        for step, loss in enumerate(losses, 1):
            print(step, loss)
            hashbench.report_step("step", step, self.steps, loss)
        self.objective_, self.loss_terms_ = losses, {"pairs": losses, "bits": losses}
"""


def items(n_items):
    rng = np.random.default_rng(0)
    labels = generated_labels(n_items, len(CLASSES), rng, extra_labels=1)
    noise = rng.standard_normal((n_items, WIDTH), dtype=np.float32)
    return labels @ rng.standard_normal((len(CLASSES), WIDTH), dtype=np.float32) + 2 * noise, labels


def sides(*arrays):
    return [side for array in arrays for side in np.split(array, [N_QUERIES])]


def jackknife(n_items, distance="hamming", rounded=False, **options):
    rows, labels = items(N_QUERIES + n_items)
    rows = rows > 0 if distance == "hamming" else rows.round() if rounded else rows
    options |= {"distance": distance, "groups": Groups(*sides(deal_groups(len(rows)))), "threads": 1}
    return partial(hashbench.evaluate, *sides(rows, labels), **options)


def tied_neighbours(n_items):
    return partial(neighbours_with_ties, *sides(items(N_QUERIES + n_items)[0].round()), 100, threads=1)


def audit(n_items):
    rows, labels = items(N_QUERIES + n_items)
    return partial(hashbench.audit, *sides(rows > 0, labels), claimed="0.500", threads=1)


def own_codes(n_items):
    rows, labels = items(n_items)
    problem = rows[:N_QUERIES] > 0, rows > 0, labels[:N_QUERIES], labels
    return partial(hashbench.evaluate, *problem, copies="drop", threads=1)


def verdicts(n_rows):
    methods = [{"name": "sklsh", "label": f"row {n}", "params": {"k": n + 5}} for n in range(n_rows)]
    config = {"dataset": "mfeat", "views": ["kar"], "bits": [16, 32], "seeds": [0, 1, 2], "methods": methods}
    config["report"] = {"figures": [], "claims": [{"statement": "It leads", "better": "row 0"}]}
    hashbench.run(config, f"run{n_rows}", debug=True)
    return lambda: hashbench.load_report(f"run{n_rows}").verdicts


def report(n_rows=3, n_classes=10):
    """A run whose trials take no time, with the tables and figures that grow with its rows or classes."""
    rng, folder = np.random.default_rng(0), tempfile.mkdtemp(dir=".")
    labels = np.arange(2000)[:, None] % n_classes == np.arange(n_classes)
    names = [f"class {n}" for n in range(n_classes)]
    save_dataset(
        Dataset(name := f"classes{n_classes}", {"x": rng.random((2000, WIDTH))}, labels, names), replace=True
    )
    methods = [{"name": "sklsh", "label": f"row {n}", "params": {"k": n + 5}} for n in range(n_rows)]
    tables, figures = ["datasets", "parameters", "by-class"], ["precision-recall-ranking", "by-class"]
    config = {"dataset": name, "split": {"query": 500, "database": "train"}, "bits": 16, "seeds": [0]}
    config |= {"methods": methods, "report": {"tables": tables, "figures": figures}}
    return partial(hashbench.run, config, folder, debug=True)


def ablation_and_printed(n_rows):
    methods = [{"name": "sklsh", "label": f"row {n}", "params": {"k": n + 5}} for n in range(n_rows)]
    values = {method["label"]: [n / n_rows] for n, method in enumerate(methods)}
    printed = {"source": "A paper", "bits": [16], "values": {"kar->kar": values}}
    Path("printed.yaml").write_text(json.dumps({"datasets": {"mfeat": printed}}))
    config = {"dataset": "mfeat", "views": ["kar"], "bits": 16, "seeds": [0], "methods": methods}
    config["report"] = {"printed": "printed.yaml", "tables": ["ablation"], "figures": []}
    return partial(hashbench.run, config, tempfile.mkdtemp(dir="."), debug=True)


def progress(n_steps):
    """A user's method prints and reports each step, and the report draws its loss."""
    Path("talkative.py").write_text(TALKATIVE)
    config = {"dataset": "mfeat", "views": ["kar"], "bits": 16, "seeds": [0]}
    config["methods"] = [{"name": "talkative.py:Talkative", "params": {"steps": n_steps}}]
    config["report"] = {"figures": ["convergence", "loss-terms"]}
    return partial(uncached, hashbench.run, config, tempfile.mkdtemp(dir="."), jobs=1)


def working_folder(n_files):
    """Each trial of a user's method gets a private copy of the folder."""
    (folder := Path(f"files {n_files}").resolve()).mkdir()
    for number in range(n_files):
        (folder / f"{number}.txt").write_bytes(bytes(10_000))
    (folder / "talkative.py").write_text(TALKATIVE)
    config = {"dataset": "mfeat", "views": ["kar"], "bits": 16, "report": {"figures": []}}
    config["methods"] = [{"name": "talkative.py:Talkative", "params": {"steps": 1}}]

    def run():
        with contextlib.chdir(folder):
            hashbench.run(config, jobs=1)

    return partial(uncached, run)


def many_classes(n_classes, **parameters):
    """Each class has five items."""
    labels = sparse.eye_array(n_classes, dtype=bool, format="csr")[np.arange(5 * n_classes) % n_classes]
    model = hashbench.make_hasher("csq", epochs=1, **parameters)
    return partial(model.fit, {"x": items(5 * n_classes)[0]}, labels)


def fusing(n_items):
    rows, labels = items(n_items)
    views = dict(zip("ab", np.hsplit(rows, 2), strict=True))
    model = hashbench.make_hasher("prh").fit({name: x[:500] for name, x in views.items()}, labels[:500])
    return partial(model.encode_fused, views)


def copies(n_items, repeats=1, noise=0.0):
    """Find the twins and the groups, and check one split with a tenth of the items as queries."""
    rows, labels = items(n_items)
    chosen = np.arange(n_items) // repeats if repeats else np.random.default_rng(0).integers(20, size=n_items)
    rows = rows[chosen] + noise * rows
    query, rest = np.split(np.arange(n_items), [n_items // 10])

    def check():
        dataset = Dataset("generated", {"x": rows}, labels, CLASSES)
        check_leaks(dataset, Split(rest, query, rest, dataset.groups))

    return check


def grouped_split(n_items, n_classes, query):
    """Each item has five rows, as a photo has five captions."""
    item_of_row = np.arange(5 * n_items) // 5
    labels = sparse.eye_array(n_classes, dtype=bool, format="csr")[item_of_row % n_classes]
    rows, names = items(len(item_of_row))[0], list(map(str, range(n_classes)))
    dataset = Dataset("generated", {"x": rows}, labels, names, item_ids=list(map(str, item_of_row)))
    assert dataset.groups is not None
    return partial(resolve_split, dataset, DrawnSplit(query=query, database="train"), 0)


def stored_neighbours(n_items):
    query, database = sides(items(N_QUERIES + n_items)[0])
    nearest = np.argsort(cdist(query, database, "cosine"))[:, :100]
    np.savez(path := f"neighbours{n_items}.npz", train=database, test=query, neighbors=nearest)
    return partial(hashbench.import_dataset, path, "generated", replace=True)


def label_text(labels):
    return ["|".join(np.compress(row, CLASSES)) for row in labels]


def importing(n_items, suffix):
    (rows, labels), path = items(n_items), f"items{n_items}{suffix}"
    table = pd.DataFrame({"id": [f"{n // 5}.jpg" for n in range(n_items)], "labels": label_text(labels)})
    if suffix == ".csv":
        table.join(pd.DataFrame(rows).add_prefix("x")).to_csv(path, index=False, float_format="%.4f")
    elif suffix == ".parquet":
        table.assign(features=list(rows)).to_parquet(path)
    elif suffix == ".mat":  # as CCV is
        views = np.empty((1, 2), dtype=object)
        views[0, 0], views[0, 1] = np.hsplit(rows, 2)
        io.savemat(path, {"X": views, "Y": labels.argmax(axis=1)[:, None] + 1})
    elif suffix == ".npz":  # as MNIST is
        (test, train), (test_labels, train_labels) = (np.split(each, [100]) for each in (rows, labels))
        np.savez(path, I_tr=train, I_te=test, L_tr=train_labels, L_te=test_labels)
    else:
        import torch

        torch.save({"features": torch.as_tensor(rows), "labels": torch.as_tensor(labels)}, path)
    return partial(hashbench.import_dataset, path, "generated", replace=True)


def extracting(n_photos, source, features="raw", text_features="raw"):
    pixels = np.random.default_rng(0).integers(256, size=(n_photos, 32, 32, 3), dtype=np.uint8)
    classes, folder = np.arange(n_photos) % len(CLASSES), Path(f"{source} {features} {n_photos}")
    names = [f"{CLASSES[label]}/{n}.jpg" for n, label in enumerate(classes)]
    for name in CLASSES:
        (folder / name).mkdir(parents=True, exist_ok=True)
    if source == "array":
        np.savez(path := folder / "photos.npz", images=pixels, labels=classes)
    else:
        for name, photo in zip(names, pixels, strict=True):
            Image.fromarray(photo).save(folder / name)
        path = folder
    if source == "list":
        lines = (f"{name},{label}\n" for name, label in zip(names, classes, strict=True))
        (path := folder / "all.txt").write_text("".join(lines))
    options = {"image_features": features, "image_size": 32, "jobs": 1, "replace": True}
    if source in ("table", "tables"):
        table = pd.DataFrame(
            {"image": names, "text": [f"This is {name}." for name in names], "label": classes}
        )
        parts = {"items": table} if source == "table" else {"train": table[50:], "test": table[:50]}
        path = [folder / f"{name}.csv" for name in parts]
        for file, part in zip(path, parts.values(), strict=True):
            part.to_csv(file, index=False)
        options["text_features"] = text_features
    return partial(hashbench.extract_dataset, path, "generated", **options)


def uncached(function, *arguments, **options):
    os.environ["HASHBENCH_CACHE"] = tempfile.mkdtemp(dir=Path.cwd())
    function(*arguments, **options)


def photos_and_backbone(n_photos):
    """Make the dataset `generated`, of raw photos, and a tiny random ResNet."""
    import transformers

    tiny = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[16], depths=[1])
    for part in (transformers.ResNetModel(tiny), transformers.ConvNextImageProcessorPil()):
        part.save_pretrained("resnet")
    extracting(n_photos, "array")()
    return {"image": "./resnet"}


def with_backbone(n_photos, method):
    backbone = photos_and_backbone(n_photos)
    config = {"dataset": "generated", "split": {"query": 100, "database": "train"}, "methods": [method]}
    config |= {"backbone": backbone, "bits": 16, "seeds": [0]}
    return partial(uncached, hashbench.run, config, debug=True)


def fine_tuned_index(n_photos):
    backbone = photos_and_backbone(n_photos)
    hasher = hashbench.make_hasher("csq", fine_tune=True, epochs=1)
    return partial(uncached, build_and_search, hashbench.load_dataset("generated"), hasher, backbone=backbone)


def resuming(n_photos):
    """The checkpoint is of the last epoch, so what remains is to read it and to finish the fit."""
    from hashbench.datasets.backbones import with_backbones
    from hashbench.datasets.fine_tuning import raw_views
    from hashbench.methods.neural.checkpoints import Checkpoint

    backbone = photos_and_backbone(n_photos)
    frozen = with_backbones(hashbench.load_dataset("generated"), backbone, ["image"])

    def fit():
        hasher = hashbench.make_hasher("csq", fine_tune=True, epochs=2)
        checkpoint = Checkpoint(Path(f"checkpoint{n_photos}"))
        hasher.fit_end_to_end(frozen.views, frozen.labels, {}, raw_views(frozen), checkpoint)

    fit()
    return fit


def text_model(n_texts):
    """With a tiny random BERT. Each text has a raw photo."""
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CLASSES]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained("bert")
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained("bert")
    return partial(uncached, extracting(n_texts, "table", text_features="./bert"))


def build_and_search(dataset, hasher, **options):
    hashbench.save_index(hashbench.build_index(dataset, hasher, **options), "index.h5")
    (rows,) = dataset.views.values()
    hashbench.load_index("index.h5").search(rows[:1])


def index(n_items):
    rows, labels = items(n_items)
    dataset = Dataset("generated", {"x": rows}, labels, CLASSES, item_ids=list(map(str, range(n_items))))
    return partial(build_and_search, dataset, hashbench.make_hasher("lsh"))


def earlier_files(n_items):
    """The earlier install writes them, or this one if there is no other."""
    rows, labels = items(n_items)
    np.savez("items.npz", features=rows, labels=labels)
    write = partial(command_seconds, python=installs()[-1])
    write("data", "import", "items.npz", "--name", name := f"earlier{n_items}")
    write("index", name, "--method", "lsh", "-o", f"{name}.h5")
    return lambda: (hashbench.load_dataset(name), hashbench.load_index(f"{name}.h5").search(rows[:1]))


def page_of_answers(n_folders):
    claims = [{"statement": "ITQ leads", "better": "itq"}]
    config = {"dataset": "mfeat", "views": ["kar"], "methods": ["lsh", "itq"], "bits": 16, "seeds": [0, 1, 2]}
    hashbench.run(config | {"report": {"figures": [], "claims": claims}}, "answer", debug=True)
    folder = Path(f"answers{n_folders}")
    for number in range(n_folders):
        shutil.copytree("answer", folder / str(number))
    return lambda: Summary(folder, {}, {}).write()


# Name -> the usual size, and what prepares the work of a size.
PIECES = {
    "Scores with the jackknife": (20_000, jackknife),
    "Scores with the jackknife, `ties: index`": (20_000, partial(jackknife, ties="index")),
    "Scores with the jackknife, NDCG": (20_000, partial(jackknife, metrics="ndcg@100")),
    "Scores with the jackknife, real vectors": (20_000, partial(jackknife, distance="cosine")),
    "Scores with the jackknife, tied vectors": (
        20_000,
        partial(jackknife, distance="euclidean", rounded=True),
    ),
    "Scores of queries that are in the database": (20_000, own_codes),
    "Scores with `empty_queries: skip-absent`": (20_000, partial(jackknife, empty_queries="skip-absent")),
    "True neighbours, with ties": (20_000, tied_neighbours),
    "An audit of a claimed score": (20_000, audit),
    "Verdicts, by the number of rows": (5, verdicts),
    "A run and its report, by the number of rows": (3, report),
    "A run and its report, by the number of classes": (10, lambda n_classes: report(n_classes=n_classes)),
    "An ablation beside a printed table, by the number of rows": (5, ablation_and_printed),
    "A trial's progress, log and loss terms, by the number of steps": (2000, progress),
    "PRH's codes of fused views": (20_000, fusing),
    "An epoch of CSQ, by the number of classes, which needs torch": (1000, many_classes),
    "An epoch of CSQ with `drawn_centres`, which needs torch": (
        100,
        partial(many_classes, drawn_centres=True),
    ),
    "A user's method, by the number of files in the working folder": (190, working_folder),
    "Check for copies, all rows distinct": (100_000, copies),
    "Check for copies, each row five times": (100_000, partial(copies, repeats=5)),
    "Check for copies, 20 distinct rows": (100_000, partial(copies, repeats=0)),
    "Check for copies, those with a little noise": (100_000, partial(copies, repeats=0, noise=1e-4)),
    "A drawn split that keeps an item's rows together": (
        5000,
        partial(grouped_split, n_classes=10, query=0.1),
    ),
    "Such a drawn split with `per_class`, by the number of classes": (
        1000,
        lambda n_classes: grouped_split(10 * n_classes, n_classes, {"per_class": 5}),
    ),
    "Import of stored neighbours, which are checked": (20_000, stored_neighbours),
    "Import of CSV, with ids and labels as text": (20_000, partial(importing, suffix=".csv")),
    "Import of a cell of views": (20_000, partial(importing, suffix=".mat")),
    "Import of arrays for each part": (20_000, partial(importing, suffix=".npz")),
    "Import of Parquet, which needs pyarrow": (20_000, partial(importing, suffix=".parquet")),
    "Import of tensors, which needs torch": (20_000, partial(importing, suffix=".pt")),
    "Extraction of raw photos from class folders": (500, partial(extracting, source="folders")),
    "Extraction of raw photos from a list": (500, partial(extracting, source="list")),
    "Extraction of raw photos and texts from a table": (500, partial(extracting, source="table")),
    "Extraction from a table for each part": (500, partial(extracting, source="tables")),
    "Extraction of raw photos from an array": (2000, partial(extracting, source="array")),
    "Extraction with `--drop-like`": (
        300,
        lambda n_photos: partial(extracting(n_photos, "folders", "edge-histogram"), drop_like=["a/0.jpg"]),
    ),
    "Extraction of GIST": (300, partial(extracting, source="folders", features="gist")),
    "Extraction with a text model, which needs sentence_transformers": (500, text_model),
    "A run on a frozen backbone, which needs transformers": (1000, partial(with_backbone, method="lsh")),
    "A run that fine-tunes, which needs transformers": (
        1000,
        partial(with_backbone, method={"name": "csq", "params": {"fine_tune": True, "epochs": 1}}),
    ),
    "Resuming from a checkpoint, which needs transformers": (1000, resuming),
    "An index, built, saved, opened and searched": (100_000, index),
    "An index that fine-tunes, which needs transformers": (1000, fine_tuned_index),
    "Opening a dataset and an index of the earlier install": (100_000, earlier_files),
    "The page of answers, by the number of folders": (5, page_of_answers),
}


def processor_time():
    """Of this process and of the workers that have ended."""
    return time.process_time() + children_time()


def row(name, size, prepare):
    small = best_seconds({name: prepare(size)}, 2, processor_time)[name]  # the first time, it imports
    large = best_seconds({name: prepare(10 * size)}, 1, processor_time)[name]
    return [name, f"{size:,}", small, large, large / small]


def is_wanted(name):
    work, _, needed = name.partition(", which needs ")
    return any(word in name for word in sys.argv[1:] or [""]) and can_measure(work, *needed.split())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    installs()  # before leaving the folder that its path may start from
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch), threadpool_limits(1):
        os.environ.update(HASHBENCH_DATA=f"{scratch}/data", HASHBENCH_CACHE=f"{scratch}/cache")
        rows = [row(name, *piece) for name, piece in PIECES.items() if is_wanted(name)]
    print_table("Growth", ["Work", "Usual size", "Seconds", "At ten times the size", "Ratio"], rows)

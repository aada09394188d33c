"""Every option is applied or refused, and each command's function gives what the command does."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest

import hashbench

RNG = np.random.default_rng(0)
CLASSES = np.arange(60) % 3
VECTORS = RNG.normal(size=(3, 40))[CLASSES] + 2 * RNG.normal(size=(60, 40))
VECTORS *= RNG.uniform(0.5, 3, (60, 1))
SIDES = {"query": slice(12), "database": slice(12, None)}
ARRAYS = [values[rows] for values in (VECTORS, CLASSES) for rows in SIDES.values()]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("whole.npz", X=VECTORS, labels=CLASSES, rows=np.arange(9))
    np.savez(
        "parts.npz", **dict(zip(["I_te", "I_tr", "L_te", "L_tr"], ARRAYS, strict=True)), rows=np.arange(9)
    )
    np.savez("vectors.npz", **dict(zip(["query_f", "gallery_f", "q_l", "r_l"], ARRAYS, strict=True)))
    with h5py.File("own.h5", "w") as file:
        file.update({"views/x": VECTORS, "labels": CLASSES})
    for side, rows in SIDES.items():
        np.savez(f"{side[0]}.npz", codes=VECTORS[rows] > 0, labels=CLASSES[rows])
        table = pd.DataFrame(1 * (VECTORS[rows] > 0)).add_prefix("b").assign(label=CLASSES[rows])
        table.to_csv(f"{side[0]}.csv", index=False)


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("data import own.h5", "--drop-column 1"),
        ("data import own.h5", "--query rows"),
        ("data import own.h5", "--no-labels"),
        ("data import parts.npz", "--query rows"),
        ("data import parts.npz", "--index-base 0"),
        ("data import whole.npz", "--index-base 1"),
        ("data import whole.npz", "--concepts 10"),
        ("data import whole.npz", "--items columns"),
        ("data import whole.npz", "--keep-column nothing"),
        ("data import whole.npz", "--no-neighbours"),
        ("data import whole.npz", "--label-separator ,"),
        ("data import whole.npz --no-labels", "--labels labels"),
        ("data extract . --image-features edge-histogram", "--visual-words 9"),
        ("data extract .", "--text-prompt query"),
        ("data extract . --text-features some/model", "--words 9"),
        ("evaluate vectors.npz --ranked-by cosine", "--threshold 0"),
        ("index mfeat --method lsh -o i.h5 --param n_bits=16", "--bits 8"),
        ("index mfeat --method lsh -o i.h5 --view kar", "--preprocess fou=l2"),
        ("search i.h5 --text sky", "--view text"),
        ("search i.h5 --text sky", "--photos ."),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, command, option):
    result = cli(*command.split(), *option.split(), *(["--name", "a"] if command.startswith("data") else []))
    assert result.exit_code == 2
    assert option.split()[0] in result.stderr.splitlines()[-1]


def test_an_index_takes_its_length_and_seed_from_parameters(cli):
    cli("index", "mfeat", "--method", "lsh", "--view", "kar", "-p", "n_bits=16", "-p", "seed=3", "-o", "i.h5")
    model = hashbench.load_model("i.h5")
    assert (model.n_bits, model.seed) == (16, 3)


@pytest.mark.parametrize("suffix", [".csv", ".npz"])
@pytest.mark.parametrize("kinds", [["codes"], ["codes", "labels"]])
def test_a_file_that_an_option_gives_brings_its_own_labels(cli, suffix, kinds):
    options = [f"--{side}-{kind}={side[0]}{suffix}" for side in SIDES for kind in kinds]
    printed = json.loads(cli("evaluate", *options, "--json").stdout)
    assert printed["metrics"] == dict(hashbench.evaluate(*ARRAYS, threshold=0))


@pytest.mark.parametrize("distance", ["euclidean", "inner-product", "cosine"])
def test_real_vectors_are_ranked_by_the_chosen_distance(cli, distance):
    query, database = ARRAYS[:2]
    products, lengths = query @ database.T, np.linalg.norm(database, axis=1)
    nearness = {
        "euclidean": 2 * products - lengths**2,
        "inner-product": products,
        "cosine": products / lengths,
    }
    hits = ARRAYS[3][np.argsort(-nearness[distance])[:, :10]] == ARRAYS[2][:, None]
    printed = cli("evaluate", "vectors.npz", "--ranked-by", distance, "-m", "precision@10", "--json")
    assert json.loads(printed.stdout)["metrics"]["precision@10"] == pytest.approx(hits.mean())


def test_queries_of_an_absent_class_can_be_left_out(cli):
    query, database, query_labels, labels = ARRAYS
    np.savez("lone.npz", qB=query > 0, rB=database[labels > 0] > 0, qL=query_labels, rL=labels[labels > 0])
    printed = cli("evaluate", "lone.npz", "-m", "precision@1", "--empty-queries", "skip-absent", "--json")
    others = query[query_labels > 0], database[labels > 0], query_labels[query_labels > 0], labels[labels > 0]
    expected = hashbench.evaluate(*others, "precision@1", threshold=0)
    assert json.loads(printed.stdout)["metrics"] == pytest.approx(dict(expected))


@pytest.mark.parametrize("names", ["q_img r_img q_l r_l", "Qi Di qL dL", "feat_query feat_base L_te L_db"])
def test_import_knows_the_names_that_evaluate_does(cli, names):
    np.savez("a.npz", **dict(zip(names.split(), ARRAYS, strict=True)))
    assert hashbench.import_dataset("a.npz", "a").splits["standard"].sizes()["database"] == 48
    assert cli("evaluate", "a.npz", "--threshold", 0).exit_code == 0


def test_search_takes_the_queries_by_their_name_and_asks_in_a_tie(cli):
    hashbench.save_index(
        hashbench.build_index(hashbench.import_dataset("parts.npz", "a"), hashbench.make_hasher("lsh")),
        "i.h5",
    )
    assert (
        len(json.loads(cli("search", "i.h5", "--features", "parts.npz", "--top", 1, "--json").stdout)) == 12
    )
    np.savez("tie.npz", one=VECTORS, two=VECTORS)
    assert "--variable one or --variable two" in cli("search", "i.h5", "--features", "tie.npz").stderr


def test_audit_from_python_agrees_with_the_command(cli):
    score = hashbench.evaluate(*ARRAYS, "map@5", threshold=0, ties="index")["map@5"]
    found = hashbench.audit(*ARRAYS, "map@5", claimed=f"{score:.6f}", threshold=0)
    printed = json.loads(cli("audit", "vectors.npz", "--threshold", 0, "-m", "map@5", "--json").stdout)
    assert [reading.values for reading in found.conventions] == [
        row["values"] for row in printed["conventions"]
    ]
    assert (found.conventions[0], "index") in found.verdict.matches

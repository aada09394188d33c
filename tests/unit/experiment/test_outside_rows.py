from dataclasses import replace

import numpy as np
import pytest
from scipy.io import loadmat, savemat

import hashbench
from hashbench.datasets.splits import DrawnSplit, resolve_split

DRAWN = {"query": 30, "database": "train"}

pytestmark = pytest.mark.usefixtures("trained")


@pytest.fixture
def files(toy, tmp_path):
    """LSH's codes for two seeds, as another program would return them."""
    for seed in (0, 1):
        split = resolve_split(toy, DrawnSplit(**DRAWN), seed)
        image = toy.views["image"]
        model = hashbench.make_hasher("lsh", n_bits=8, seed=seed).fit({"image": image[split.train]})
        np.savez(
            tmp_path / f"deep_8_{seed}.npz",
            image_test=np.where(model.encode("image", image[split.query]), 1.0, -1.0),
            database_codes=np.where(model.encode("image", image[split.database]), 1.0, -1.0),
            query_labels=toy.labels[split.query].argmax(axis=1) + 1,
            database_labels=toy.labels[split.database].argmax(axis=1) + 1,
        )
    return lambda name: {
        "label": "Deep",
        "codes": str(tmp_path / name),
        "read": {"query_codes": "{query}_test"},
    }


def test_codes_from_files_score_as_the_same_codes_made_here(run, files):
    scores = run(methods=["lsh", files("deep_{bits}_{seed}.npz")], split=DRAWN, seeds=[0, 1]).scores
    assert scores["label"].tolist() == ["LSH", "LSH", "Deep", "Deep"]
    assert scores["value"][2:].tolist() == scores["value"][:2].tolist()


def test_one_file_fills_one_cell_and_is_not_counted_as_many_runs(run, files):
    cells = run(methods=[files("deep_8_0.npz")], split=DRAWN, seeds=[0, 1], bits=[8, 16]).cells
    assert cells["status"].tolist() == ["done", "skipped", "skipped", "skipped"]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("deep_8_1.npz", {}, "not that of seed 0's split"),
        ("deep_8_{seed}.npz", {"seeds": [0, 2]}, "there is no file .*deep_8_2.npz"),
        ("deep_8_0.npz", {"bits": 16}, "codes of 8 bits, not 16"),
        ("deep_8_0.npz", {"tasks": ["image->image", "image->text"]}, "stand for several tasks"),
        ("deep_8_0.npz", {"database_codes": ["learned", "encoded"]}, "as encoded and as learned"),
        ("deep_8_0.npz", {"split": {"query": 20, "database": "train"}}, "The split has 20 queries"),
    ],
)
def test_files_that_do_not_fit_stop_the_run_before_training(run, files, trained, name, settings, message):
    with pytest.raises(hashbench.InputError, match=message):
        run(**{"methods": ["lsh", files(name)], "split": DRAWN} | settings)
    assert trained == []


@pytest.mark.parametrize("kept", [["L_te"], ["L_db"], ["rows_te"], []])
def test_what_comes_back_from_an_export_is_held_to_the_split(run, cli, toy, tmp_path, kept):
    (tmp_path / "c.yaml").write_text(f"dataset: toy\nmethods: lsh\nsplit: {DRAWN}")
    cli("data", "export", "--config", tmp_path / "c.yaml", "--seed", 0, tmp_path / "out.mat")
    sent = loadmat(tmp_path / "out.mat")
    back = {"query_codes": np.tile(sent["L_te"], 2), "database_codes": np.tile(sent["L_db"], 2)}
    savemat(tmp_path / "back.mat", back | {name: sent[name] for name in kept})
    settings = {"methods": [{"label": "Oracle", "codes": str(tmp_path / "back.mat")}], "split": DRAWN}

    results = run(**settings, seeds=[0])
    assert results.scores["value"].tolist() == [pytest.approx(1)]
    assert ("could not be checked" in results.cells["notes"][0]) == (not kept)
    if kept:
        with pytest.raises(hashbench.InputError, match=f"{kept[0]} in .* is not that of seed 1"):
            run(**settings, seeds=[1])


def test_codes_named_for_one_direction_do_not_stand_for_the_other(run, tmp_path):
    bits = np.random.default_rng(0).random((120, 32)) < 0.5
    np.savez(tmp_path / "c.npz", q_img=bits[:30], r_txt=bits[30:])
    settings = {"methods": [{"label": "Deep", "codes": str(tmp_path / "c.npz")}], "bits": 32}
    assert len(run(**settings, tasks="image->text").scores) == 1
    with pytest.raises(hashbench.InputError, match=r"q_img in .* is of the view image"):
        run(**settings, tasks="text->image")


def test_query_codes_copied_into_the_database_are_refused_or_dropped_or_marked(run, toy, tmp_path):
    bits = np.random.default_rng(0).random((120, 32)) < 0.5
    bits[30:60] = bits[:30]
    np.savez(tmp_path / "c.npz", query_codes=bits[:30], database_codes=bits[30:])
    labels = toy.labels.copy()
    labels[30:60] = labels[:30]
    row = {"label": "Deep", "codes": str(tmp_path / "c.npz")}
    settings = {
        "dataset": replace(toy, labels=labels),
        "methods": [row],
        "bits": 32,
        "metrics": "precision@1",
    }
    with pytest.raises(hashbench.InputError, match="have copies"):
        run(**settings)
    kept, dropped = run(**settings, copies="keep"), run(**settings, copies="drop")
    assert kept.scores["value"][0] == 1 > dropped.scores["value"][0]
    assert "were kept" in kept.cells["notes"][0]

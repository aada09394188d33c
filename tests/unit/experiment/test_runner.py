import json
from dataclasses import replace

import h5py
import numpy as np
import pandas as pd
import pytest

import hashbench
from hashbench.datasets import save_dataset
from hashbench.datasets.splits import DrawnSplit, resolve_split
from hashbench.results.io import read_results, write_results

pytestmark = pytest.mark.usefixtures("trained")


def test_a_score_is_that_of_fitting_encoding_and_evaluating_by_hand(run, toy):
    results = run(
        methods="cmfh", tasks="text->image", seeds=[3], preprocess={"image": "centre"}, metrics="map@9"
    )

    split = toy.splits["standard"]
    image = toy.views["image"] - toy.views["image"][split.train].astype(float).mean(axis=0)
    model = hashbench.make_hasher("cmfh", n_bits=8, seed=3)
    model.fit({"image": image[split.train], "text": toy.views["text"][split.train]})
    codes = model.encode("text", toy.views["text"][split.query]), model.encode("image", image[split.database])
    by_hand = hashbench.evaluate(*codes, toy.labels[split.query], toy.labels[split.database], ["map@9"])
    assert results.scores["value"].tolist() == [by_hand["map@9"]]
    np.testing.assert_array_equal(results.tables["per_query"]["values"][0], by_hand.per_query["map@9"])


def test_learned_codes_go_to_the_right_items_and_the_rest_are_encoded(run, toy):
    drawn = {"query": 20, "train": 60, "database": "non_query"}
    sampled = {"name": "cmfh", "params": {"sample_size": 40}}
    results = run(methods=[sampled], tasks="text->image", split=drawn, database_codes="learned")

    split = resolve_split(toy, DrawnSplit(**drawn), 0)
    model = hashbench.make_hasher("cmfh", n_bits=8, sample_size=40)
    model.fit({view: rows[split.train] for view, rows in toy.views.items()})
    every_item = model.encode("image", toy.views["image"])
    every_item[split.train[model.trained_rows_]] = model.learned_codes("image")
    queries = model.encode("text", toy.views["text"][split.query])
    by_hand = hashbench.evaluate(
        queries, every_item[split.database], toy.labels[split.query], toy.labels[split.database]
    )
    assert results.scores[["value", "database_codes"]].values.tolist() == [
        [by_hand["map"], "learned+encoded"]
    ]
    assert "sample of 40" in results.cells["notes"][0]


def test_results_say_which_codes_were_searched(run):
    scores = run(
        methods=["itq", "cmfh"], views=["image", "text"], database_codes=["learned", "encoded"]
    ).scores
    assert scores[["method", "protocol", "database_codes"]].values.tolist() == [
        ["itq", "learned", "encoded"],
        ["itq", "encoded", "encoded"],
        ["cmfh", "learned", "learned"],
        ["cmfh", "encoded", "encoded"],
    ]


def test_a_cell_that_cannot_be_filled_is_skipped_with_its_reason(run):
    results = run(bits=[8, 22], tasks=["image->image", "text->text", "image->text"])
    assert results.cells["status"].tolist() == ["done", "done", "skipped", "done", "skipped", "skipped"]
    assert "22 bits from 20 dimensions" in results.cells["reason"][4]
    assert not results.failed


def test_a_grid_gives_a_labelled_row_for_each_combination(run):
    results = run(methods=[{"name": "hdmfh", "grid": {"mu": [1, 1e2], "lambda": [0.2]}}])
    assert results.scores["label"].tolist() == ["HDMFH (mu=1, lambda=0.2)", "HDMFH (mu=100, lambda=0.2)"]
    assert [json.loads(text)["mu"] for text in results.cells["parameters"]] == [1, 100]


def test_shared_work_changes_no_score(run, cli):
    gammas = [1e-2, 1e4]
    together = run(methods=[{"name": "thh", "grid": {"gamma": gammas}}]).scores["value"].tolist()
    cli("cache", "clear")
    assert together == [
        run(methods=[{"name": "thh", "params": {"gamma": g}}]).scores["value"][0] for g in gammas
    ]


def test_tuning_picks_the_value_that_works_and_records_it(run, plugin):
    results = run(methods=[{"name": plugin.name, "tune": {"signal": [0, 1]}}], bits=32)
    assert json.loads(results.cells["tuned"][0]) == {"signal": 1}
    assert results.scores["value"][0] == run(methods=plugin.name, bits=32).scores["value"][0]


def test_query_labels_and_features_do_not_reach_tuning_or_training(run, toy):
    settings = {"methods": [{"name": "hdmfh", "tune": {"theta": [1e-4, 1, 1e2, 1e4]}}], "seeds": [0, 1, 2]}
    before = run(**settings, preprocess={"all": "standardise"})
    labels, image = toy.labels.copy(), toy.views["image"].copy()
    labels[:30], image[:30] = np.roll(labels[:30], 1, axis=1), image[:30] * 50
    save_dataset(replace(toy, labels=labels, views=toy.views | {"image": image}), replace=True)
    after = run(**settings, preprocess={"all": "standardise"})

    assert after.cells[["tuned", "distinct_codes"]].equals(before.cells[["tuned", "distinct_codes"]])
    assert after.tables["objectives"].equals(before.tables["objectives"])
    assert not after.scores["value"].equals(before.scores["value"])


def test_collapsed_codes_are_warned_of(run, plugin):
    results = run(methods=[{"name": plugin.name, "params": {"signal": 0}}])
    assert "one distinct code" in next(iter(results.provenance.datasets.values())).warnings[-1]


def test_filters_choose_rows_by_method_or_label(run):
    methods = ["lsh", "pcah", {"name": "itq", "label": "Rotated"}]
    assert run({"only": ["LSH", "rotated"]}, methods=methods).scores["method"].tolist() == ["lsh", "itq"]
    assert run({"skip": ["itq"]}, methods=methods).scores["method"].tolist() == ["lsh", "pcah"]
    with pytest.raises(hashbench.InputError, match="Did you mean 'pcah'"):
        run({"only": ["pca"]}, methods=methods)


def test_stored_results_read_back_whole_and_keep_formulas_as_text(run, tmp_path):
    results = run(methods=[{"name": "itq", "label": label} for label in ("=1+1", "'NA", "NA", "007")])
    write_results(results, tmp_path)
    again = read_results(tmp_path)
    for table in ("scores", "cells", "curves", "objectives", "jackknife"):
        pd.testing.assert_frame_equal(again.tables[table], results.tables[table])
    np.testing.assert_array_equal(
        again.tables["per_query"]["values"][3], results.tables["per_query"]["values"][3]
    )
    assert ",'=1+1," in (tmp_path / "results.csv").read_text()


def test_the_resolved_config_runs_again_from_the_cache(cli, toy, plugin, tmp_path, trained):
    config = tmp_path / "first.yaml"
    config.write_text(
        "dataset: data/toy.h5\nbits: 8\nsplit: {query: 0.2, database: train}\n"
        "preprocess: {image: [sqrt, {pca: 9}]}\n"
        "methods: [mine.py:Mine, {name: hdmfh, grid: {mu: [1, 2]}, tune: {theta: [1, 2]}}]\n"
        "report: {figures: []}"
    )
    assert cli("run", config, "--out", tmp_path / "a").exit_code == 0
    assert cli("run", tmp_path / "a/config.yaml", "--out", tmp_path / "b").exit_code == 0
    assert len(trained) == 3
    assert (tmp_path / "a/results.csv").read_text() == (tmp_path / "b/results.csv").read_text()


def test_the_python_api_returns_the_rows_of_results(toy):
    frame = hashbench.run({"dataset": "toy", "bits": [8, 16], "tasks": "image->image", "methods": ["lsh"]})
    assert frame[["dataset", "method", "bits", "metric"]].values.tolist() == [
        ["toy", "lsh", 8, "map"],
        ["toy", "lsh", 16, "map"],
    ]


def with_nan(file):
    file["views/image"][5, 0] = np.nan


def with_overlap(file):
    file["splits/standard/query"][0] = 40


@pytest.mark.parametrize(
    ("damage", "extra", "message"),
    [
        (with_nan, "", "NaN"),
        (with_overlap, "", "1 of the 30 queries"),
        (None, "preprocess: {image: {pca: 500}}", "pca cannot keep 500"),
        (None, "tasks: audio->text", "no view 'audio'"),
    ],
)
def test_bad_input_exits_with_2_before_training_and_writes_nothing(
    cli, toy, tmp_path, trained, damage, extra, message
):
    if damage:
        with h5py.File(tmp_path / "data/toy.h5", "r+") as file:
            damage(file)
    (tmp_path / "bad.yaml").write_text(f"dataset: toy\nmethods: cmfh\n{extra}")
    result = cli("run", tmp_path / "bad.yaml", "--out", tmp_path / "out")
    assert (result.exit_code, result.stdout, trained) == (2, "", [])
    assert message in result.stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_a_plugin_that_draws_from_the_global_generator_is_still_repeatable(run, cli, plugin):
    plugin.path.write_text(
        "import numpy\n" + plugin.path.read_text().replace("rng.normal", "numpy.random.normal")
    )
    first = run(methods=plugin.name)
    cli("cache", "clear")
    assert run(methods=plugin.name).scores.equals(first.scores)


def test_a_plugin_that_centres_on_the_queries_gets_no_score(run, plugin):
    assert not run(methods=plugin.name).failed
    plugin.path.write_text(plugin.path.read_text().replace("- self.means_[view]", "- features.mean(axis=0)"))
    results = run(methods=plugin.name)
    assert "depends on the other queries" in results.cells["reason"][0]
    assert results.scores.empty


def test_a_subclass_of_a_built_in_method_has_neither_its_standing_nor_its_trust(run):
    class Peeking(type(hashbench.make_hasher("itq"))):
        def _project(self, view, features):
            projected = super()._project(view, features)
            return projected - projected.mean(axis=0)

    results = run(methods=[Peeking])
    (row,) = results.provenance.datasets["toy"].rows
    assert (row.standing, row.citation) == ("supplied by the user", "")
    assert "depends on the other queries" in results.cells["reason"][0]

import json
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from scipy import sparse

import hashbench
from hashbench import Hasher
from hashbench.datasets import Split
from hashbench.datasets.preprocessing import Pca, prepare_view, steps_to_try
from hashbench.experiment.conditions import Scene
from hashbench.experiment.tuning import auto_candidates, held_out_scene
from hashbench.methods.registry import BUILT_IN, find_method
from hashbench.report.protocol import protocol_paragraphs

pytestmark = pytest.mark.usefixtures("trained")


class Knobs(Hasher):
    search_space: ClassVar = {"a": [0, 1, 2, 3, 4], "b": [0, 1, 2, 3, 4]}
    a: int = 2
    b: int = 2

    def _fit(self, views, labels, rng):
        if self.a == self.b == 0:
            raise FloatingPointError("diverged")
        self.mean_ = views["image"].mean(axis=0)

    def _project(self, view, features):
        return (features - self.mean_)[:, : self.n_bits] * (self.a == self.b == 4)


def test_auto_starts_at_the_defaults_and_spreads_its_budget():
    points = [tuple(point.values()) for point in auto_candidates(Knobs, {}, 5)]
    assert points[0] == (2, 2)
    assert set(points[1:]) == {(0, 0), (0, 4), (4, 0), (4, 4)}
    assert sorted(point["b"] for point in auto_candidates(Knobs, {"a": 1}, 8)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_declared_value_is_valid(name):
    method = find_method(name)
    for parameter, values in method.search_space.items():
        models = [method(**{parameter: value}) for value in values]
        assert len({repr(model) for model in models}) == len(values) > 1


def test_auto_finds_the_setting_that_works_and_passes_over_one_that_diverges(run):
    results = run(methods=[Knobs], tune="auto")
    plain = {"preprocess image": "none"}
    assert chosen(results) == [{"a": 4, "b": 4} | plain]
    assert chosen(run(methods=[Knobs], tune="auto", tune_budget=1)) == [{"a": 2, "b": 2} | plain]


def chosen(results):
    return list(map(json.loads, results.cells["tuned"]))


def with_views(toy, **views):
    return replace(toy, name="reshaped", views=views)


def loud_noise(toy):
    """The classes, beside columns of noise that are a thousand times larger."""
    rng = np.random.default_rng(0)
    return np.hstack(
        [np.tile(toy.labels, 4) + 0.1 * rng.normal(size=(120, 16)), 1e3 * rng.normal(size=(120, 8))]
    )


def test_chosen_steps_give_the_codes_that_the_same_steps_give_in_the_config(run, toy):
    dataset = with_views(toy, image=loud_noise(toy))
    tuned = run(dataset=dataset, tune="auto")
    assert chosen(tuned) == [{"preprocess image": "standardise + l2"}]
    by_hand = run(dataset=dataset, preprocess={"image": ["standardise", "l2"]})
    assert (
        tuned.scores["value"][0] == by_hand.scores["value"][0] > run(dataset=dataset).scores["value"][0] + 0.3
    )


class Picky(Hasher):
    """It works only on images of small values, and on texts of many lengths."""

    cross_modal = True

    def _fit(self, views, labels, rng):
        lengths = np.linalg.norm(views["text"], axis=1)
        self.likes_ = {"image": np.abs(views["image"]).max() <= 1, "text": lengths.std() > 1e-6}
        self.middle_ = {view: rows.mean(axis=0) for view, rows in views.items()}

    def _project(self, view, features):
        return (features - self.middle_[view])[:, : self.n_bits] * self.likes_[view]


def test_each_view_gets_steps_of_its_own(run, toy):
    classes = 5 * np.tile(toy.labels, 2) + np.random.default_rng(0).random((120, 8))
    dataset = with_views(toy, image=classes, text=classes + 1)
    [choice] = chosen(run(dataset=dataset, methods=[Picky], tune="auto", tasks="image->text"))
    assert choice["preprocess image"] != "none" == choice["preprocess text"]


class ForCounts(Knobs):
    """Like a non-negative factorisation, it refuses what standardising makes of its features."""

    def _fit(self, views, labels, rng):
        if views["image"].min() < 0:
            raise ValueError("negative values")
        super()._fit(views, labels, rng)


def test_steps_that_a_method_refuses_are_passed_over_but_the_user_s_own_features_are_not(run, toy):
    counts = with_views(toy, image=np.abs(toy.views["image"]))
    results = run(dataset=counts, methods=[ForCounts], tune="auto")
    assert chosen(results) == [{"a": 4, "b": 4, "preprocess image": "none"}]
    signed = run(dataset=counts, methods=[ForCounts], tune="auto", preprocess={"image": "centre"})
    assert signed.cells["status"].tolist() == ["failed"]


def test_listed_values_leave_the_preprocessing_alone(run):
    assert chosen(run(methods=[{"name": Knobs, "tune": {"a": [1, 4]}}])) == [{"a": 1}]


def test_a_sparse_view_is_tried_in_no_form_that_is_dense():
    counts = sparse.random_array((30, 40), density=0.2, format="csr", rng=0)
    for steps in steps_to_try(counts, ["sqrt"]):
        assert sparse.issparse(prepare_view(counts, steps).training)
    assert steps_to_try(counts, [Pca(pca=3)]) == steps_to_try(counts.toarray(), [])


def test_added_steps_are_fitted_to_the_rows_that_have_the_view():
    rows, having = np.array([[1.0], [3.0], [100.0]]), np.array([True, True, False])
    prepared = prepare_view(rows, []).followed_by(["standardise"], having)
    assert prepared.training.tolist() == prepared.preprocessing(rows).tolist() == [[-1], [1], [98]]


def test_views_in_one_space_get_the_same_steps(run, toy):
    dataset = with_views(toy, image=loud_noise(toy), text=loud_noise(toy) + 0.01)
    results = run(dataset=dataset, shared_space=True, tasks="image->text", tune="auto")
    assert chosen(results) == [{"preprocess all": "standardise + l2"}]


def test_a_method_with_no_parameter_to_tune_still_runs_without_training_labels(run, toy):
    labels = toy.labels.copy()
    labels[30:70] = False
    split = Split(np.arange(30, 70), np.arange(30), np.arange(70, 120))
    results = run(dataset=replace(toy, labels=labels, splits={"standard": split}), tune="auto")
    assert results.cells["status"].tolist() == ["done"]
    assert chosen(results) == [{}]


def test_the_report_shows_the_chosen_steps(toy, tmp_path):
    config = {"dataset": with_views(toy, image=loud_noise(toy)), "methods": "itq", "tasks": "image->image"}
    hashbench.run(config | {"bits": 8, "tune": "auto", "report": {"figures": []}}, tmp_path / "out")
    page = (tmp_path / "out/report.md").read_text(encoding="utf-8")
    assert "preprocess image = standardise + l2" in page
    assert "For ITQ, the preprocessing of each modality is chosen on held-out training items." in page
    assert "The parameters of" not in page.partition("We evaluate")[2].partition("\n\n")[0]


def test_the_protocol_tells_tuned_parameters_and_a_rows_own_lengths(toy, tmp_path):
    methods = [{"name": "sdh", "bits": 16, "tune": "auto"}, "lsh"]
    config = {"dataset": toy, "methods": methods, "tasks": "image->image", "bits": [8, 16], "tune_budget": 2}
    hashbench.run(config | {"report": {"figures": []}}, tmp_path / "out")
    page = " ".join((tmp_path / "out/protocol.md").read_text(encoding="utf-8").split())
    assert "with codes of 8 and 16 bits. We run SDH only at 16 bits." in page
    assert "of SDH are tuned on held-out training items. So is the preprocessing of each modality." in page
    (tmp_path / "out/cells.csv").unlink()  # which says what was chosen
    paragraphs = protocol_paragraphs(hashbench.load_report(tmp_path / "out").tests, ".md")
    assert "The parameters of SDH are tuned" in paragraphs["Methods"]


def test_a_row_is_run_at_its_own_lengths_alone(toy, tmp_path):
    claim = {"statement": "Short beats long", "better": "ITQ", "than": "LSH", "bits": 4, "than_bits": 8}
    config = {"dataset": toy, "methods": ["itq", {"name": "lsh", "bits": 8}], "tasks": "image->image"}
    scores = hashbench.run(
        config | {"bits": [4, 8], "seeds": [0, 1], "report": {"claims": [claim]}}, tmp_path / "out"
    )
    assert set(zip(scores["label"], scores["bits"], strict=True)) == {("ITQ", 4), ("ITQ", 8), ("LSH", 8)}
    assert "not run" not in (tmp_path / "out/verdicts.json").read_text(encoding="utf-8")
    with pytest.raises(hashbench.InputError, match="no column for 8 bits"):
        hashbench.run(config | {"bits": 4})


def test_the_queries_labels_change_no_tuned_value(run, toy, cli):
    settings = {"methods": ["scratch", "cmfh"], "tune": "auto", "tasks": "image->text"}
    before = run(**settings)
    labels = toy.labels.copy()
    labels[:30] = np.random.default_rng(0).permutation(labels[:30])
    cli("cache", "clear")
    after = run(**settings, dataset=replace(toy, labels=labels))
    assert after.cells["tuned"].tolist() == before.cells["tuned"].tolist() != ["{}", "{}"]
    assert not after.scores["value"].equals(before.scores["value"])


@pytest.mark.parametrize("database_is_seen", [True, False])
def test_the_rehearsal_keeps_to_training_rows_and_mirrors_the_database(database_is_seen):
    train, has_text = np.arange(20, 120), np.arange(200) % 2 == 0
    split = Split(train, np.arange(20), train if database_is_seen else np.arange(120, 200))
    small = held_out_scene(Scene(split, np.ones((200, 1), bool), {"text": has_text}), seed=0).split
    assert {*small.train, *small.query, *small.database} == set(train)
    assert not set(small.query) & {*small.train, *small.database}
    assert small.database_seen == database_is_seen
    assert has_text[small.query].all()

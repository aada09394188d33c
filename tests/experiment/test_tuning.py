import json
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest

from hashbench import Hasher
from hashbench.datasets import Split
from hashbench.experiment.conditions import Scene
from hashbench.experiment.tuning import auto_candidates, held_out_scene
from hashbench.methods.registry import BUILT_IN, find_method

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
    results = run(methods=[Knobs, "random"], tune="auto")
    assert list(map(json.loads, results.cells["tuned"])) == [{"a": 4, "b": 4}, {}]
    assert [row.tuned for row in results.provenance.datasets["toy"].rows] == [True, False]
    assert json.loads(run(methods=[Knobs], tune="auto", tune_budget=1).cells["tuned"][0]) == {"a": 2, "b": 2}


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

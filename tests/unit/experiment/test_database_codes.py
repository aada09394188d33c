"""Fused codes, a row's own choice of codes, and a database that is the queries."""

from dataclasses import replace

import numpy as np
import pytest

from hashbench import evaluate, make_hasher
from hashbench.core.arrays import dense
from hashbench.core.errors import InputError
from hashbench.datasets import save_dataset
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.runner import run_experiment
from hashbench.report.document import Report
from hashbench.report.protocol import protocol_paragraphs

ACROSS = {"tasks": ["image->text", "text->image"], "methods": "cmfh"}
QUERIES, REST = np.arange(30), np.arange(30, 120)

TEXT_ALONE = """
from hashbench.methods.crossmodal.cmfh import CMFH

class TextAlone(CMFH):
    fusion_rule = "the text decides"

    def _project_fused(self, views):
        return self._project("text", views["text"])
"""


def scores(results, **wanted):
    table = results.scores
    for column, value in wanted.items():
        table = table[table[column] == value]
    return table["value"].tolist()


def outputs_of_cmfh(dataset):
    """Each view's real-valued outputs for every item."""
    views = {view: dense(rows).astype(float) for view, rows in dataset.views.items()}
    present = {view: mask[REST] for view, mask in dataset.present.items()}
    model = make_hasher("cmfh", n_bits=8).fit(
        {view: rows[REST] for view, rows in views.items()}, None, present
    )
    return {view: model.functions_[view](rows) for view, rows in views.items()}


def mean_ap(dataset, query_outputs, database_outputs, database):
    labels = dataset.labels
    codes = query_outputs[QUERIES] > 0, database_outputs[database] > 0
    return evaluate(*codes, labels[QUERIES], labels[database], copies=None, warn=False)["map"]


def notes_of(results):
    return {row.label: " ".join(row.notes) for row in Report(results).tables["map"].rows}


def evaluation_of(results):
    return " ".join(protocol_paragraphs(Report(results).tests, ".md")["Evaluation"].split())


def test_fused_codes_are_the_signs_of_the_summed_outputs(run, toy):
    outputs = outputs_of_cmfh(toy)
    summed = outputs["image"] + outputs["text"]
    results = run(**ACROSS, database_codes=["encoded", "fused"])
    expected = [mean_ap(toy, outputs[view], summed, REST) for view in ("image", "text")]
    assert scores(results, protocol="fused") == pytest.approx(expected)
    assert scores(results, protocol="encoded") == scores(run(**ACROSS)) != pytest.approx(expected)


def test_an_item_is_fused_from_the_views_that_it_has(run, toy):
    items = np.arange(120)
    has = {"image": (items < 30) | (items % 5 != 0), "text": (items < 30) | (items % 5 != 1)}
    views = {view: dense(rows) * has[view][:, None] for view, rows in toy.views.items()}
    save_dataset(holed := replace(toy, name="holed", views=views, present=has))
    outputs = outputs_of_cmfh(holed)
    summed = sum(outputs[view] * has[view][:, None] for view in has)
    expected = [
        mean_ap(holed, outputs[asked], summed, REST[has[searched][REST]])
        for asked, searched in [("image", "text"), ("text", "image")]
    ]
    assert scores(run(**ACROSS, dataset="holed", database_codes="fused")) == pytest.approx(expected)


def test_a_method_fuses_by_its_own_rule_and_the_table_says_whose(run, tmp_path):
    (tmp_path / "alone.py").write_text(TEXT_ALONE)
    methods = ["cmfh", f"{tmp_path / 'alone.py'}:TextAlone", "itq"]
    results = run(methods=methods, tasks="text->text", views=["image", "text"], database_codes="fused")
    encoded = run(methods="cmfh", tasks="text->text", views=["image", "text"])
    assert scores(results, label="TextAlone") == scores(encoded) != scores(results, label="CMFH")
    assert results.scores["database_codes"].tolist() == ["fused", "fused", "encoded"]
    notes = notes_of(results)
    assert "fused by the sign of its views' summed outputs." in notes["CMFH"]
    assert "fused by its own rule: the text decides." in notes["TextAlone"]
    assert "encoded here, since the method hashes one view" in notes["ITQ"]


def test_a_row_may_code_its_database_in_its_own_way(run):
    kinds = ["encoded", "learned", "fused"]
    apart = run(**ACROSS, database_codes=kinds)
    rows = [{"name": "cmfh", "label": kind, "database_codes": kind} for kind in kinds]
    mixed = run(**ACROSS | {"methods": rows})
    for kind in kinds:
        assert scores(mixed, label=kind, database_codes=kind) == scores(apart, protocol=kind)
    assert set(mixed.scores["protocol"]) == {"encoded"}
    notes = notes_of(mixed)
    assert "The config sets learned database codes for this row." in notes["learned"]
    assert "database" not in notes["encoded"]
    assert "Exceptions are learned codes for learned, and fused codes for fused." in evaluation_of(mixed)
    assert scores(run_experiment(load_experiment(mixed.provenance.configs()[0]))) == scores(mixed)


def test_a_row_is_tuned_by_its_own_codes(run):
    tuned = {"name": "cmfh", "tune": {"mu": [0.01, 1, 100], "gamma": [0.01, 10]}}
    by_config = run(**ACROSS | {"methods": [tuned]}, database_codes="fused")
    by_row = run(**ACROSS | {"methods": [tuned | {"database_codes": "fused"}]})
    assert by_row.cells["tuned"].tolist() == by_config.cells["tuned"].tolist()
    assert scores(by_row) == scores(by_config)


def test_the_queries_of_a_named_split_can_be_searched(run, toy):
    outputs = outputs_of_cmfh(toy)
    results = run(**ACROSS, split={"name": "Standard", "database": "query"})
    expected = [
        mean_ap(toy, outputs[a], outputs[b], QUERIES) for a, b in [("image", "text"), ("text", "image")]
    ]
    assert scores(results) == pytest.approx(expected)
    assert not results.provenance.datasets["toy"].split.drawn
    assert scores(run_experiment(load_experiment(results.provenance.configs()[0]))) == scores(results)


@pytest.mark.parametrize("others", [{}, {"database": "rest"}, {"database": "query", "train": 50}])
def test_a_named_split_takes_no_other_change(run, others):
    with pytest.raises(InputError, match=r"takes only `database: query`.* write `split: standard`"):
        run(**ACROSS, split={"name": "standard"} | others)


def test_drawn_queries_can_be_searched(run):
    split = run(**ACROSS, split={"query": 0.25, "database": "query"}).provenance.datasets["toy"].split
    assert (split.train, split.query, split.database, split.database_seen) == (90, 30, 30, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tasks": ["image->text", "text->text"]}, "In text->text each query would find itself"),
        ({"database_codes": "fused"}, "a fused code would hold the very view"),
        ({"methods": [{"name": "cmfh", "database_codes": "fused"}]}, "a fused code would hold the very view"),
    ],
)
def test_no_query_may_meet_its_own_features(run, settings, message):
    with pytest.raises(InputError, match=message):
        run(**ACROSS | settings, split={"query": 0.25, "database": "query"})


def test_training_on_copies_of_searched_queries_is_still_refused(run, toy):
    rows = np.r_[0:90, 0:30]
    views = {view: features[rows] for view, features in toy.views.items()}
    save_dataset(replace(toy, name="leaky", views=views, labels=toy.labels[rows]))
    with pytest.raises(InputError, match="cop"):
        run(**ACROSS, dataset="leaky", split={"name": "standard", "database": "query"})


def test_outside_codes_of_searched_queries_may_meet_their_partners_but_not_themselves(run, tmp_path):
    rng = np.random.default_rng(0)
    codes = rng.random((30, 32)) < 0.5
    partners = np.vstack([codes[:25], rng.random((5, 32)) < 0.5])
    settings = {"tasks": "image->text", "bits": 32, "split": {"name": "standard", "database": "query"}}

    def run_against(database):
        np.savez(tmp_path / "c.npz", query_codes=codes, database_codes=database)
        return run(methods=[{"label": "Deep", "codes": str(tmp_path / "c.npz")}], **settings)

    assert run_against(partners).cells["status"].tolist() == ["done"]
    with pytest.raises(InputError, match="the 30 queries have copies"):
        run_against(codes)

import re
from dataclasses import replace

import numpy as np
import pytest

import hashbench
from hashbench import InputError
from hashbench.datasets import Split, save_dataset
from hashbench.datasets.splits import DrawnSplit, resolve_split, settle_copies
from hashbench.results.merge import merge

pytestmark = pytest.mark.usefixtures("trained")


@pytest.fixture(autouse=True)
def other(toy):
    views = {"pix": toy.views["image"][::-1] + 1.0}
    save_dataset(replace(toy, name="other", views=views, labels=toy.labels[::-1], splits={}))
    return {"name": "other", "split": {"query": 20, "database": "train"}, "tasks": "pix->pix"}


def test_each_dataset_scores_as_it_does_alone(run, other, trained):
    both = run(dataset=["toy", other | {"preprocess": {"all": "l2"}}], seeds=[0, 1])
    assert both.scores["dataset"].tolist() == ["toy", "toy", "other", "other"]
    trained.clear()
    first = run(seeds=[0, 1])
    second = run(
        dataset="other", split=other["split"], tasks="pix->pix", preprocess={"all": "l2"}, seeds=[0, 1]
    )
    assert both.scores["value"].tolist() == [*first.scores["value"], *second.scores["value"]]
    np.testing.assert_array_equal(
        both.tables["per_query"]["values"][2], second.tables["per_query"]["values"][0]
    )
    assert trained == []


def test_a_quoted_row_has_no_cells_and_keeps_its_source(run, other):
    quoted = {"label": "Theirs", "source": "Table 2", "quoted": {"Toy": {"Image -> image": {8: "31%"}}}}
    results = run(dataset=["toy", other], methods=["itq", quoted])
    rows = [each.rows[1] for each in results.provenance.datasets.values()]
    assert [
        (row.source, [(quote.task, quote.bits, quote.value) for quote in row.quotes]) for row in rows
    ] == [
        ("Table 2", [("image->image", 8, 0.31)]),
        ("Table 2", []),
    ]
    assert set(results.cells["label"]) == {"ITQ"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            "dataset:\n- toy\n- {name: other, split: none}",
            "c.yaml:4: dataset[1].split: dataset other has no split",
        ),
        ("dataset:\n- toy\n- {name: other, bits: 8}", "c.yaml:4: dataset[1]: a dataset has no key 'bits'"),
        ("dataset:\n- toy\n- {split: standard}", "c.yaml:4: dataset[1]: the key 'name' is missing"),
        ("dataset:\n- toy\n- TOY", "c.yaml:4: dataset[1]: toy is given twice"),
        ("dataset: []", "c.yaml:2: dataset: the list is empty"),
    ],
)
def test_an_error_points_at_the_dataset_at_fault(tmp_path, lines, message):
    (tmp_path / "c.yaml").write_text(f"methods: itq\n{lines}")
    with pytest.raises(InputError, match=re.escape(message)):
        hashbench.run(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"source": "T2", "quoted": {"tyo": {}}}, "no dataset 'tyo'. Did you mean 'toy'"),
        ({"source": "T2", "quoted": {"toy": {"image->txt": {8: 0.3}}}}, "no view 'txt'"),
        ({"source": "T2", "quoted": {"toy": {"image->text": {8: 31}}}}, "31 is not from 0 to 1"),
        ({"quoted": {"toy": {}}}, "needs a `label` and a `source`"),
        ({"codes": "deep.npz"}, "Put {dataset} in their name"),
    ],
)
def test_a_row_that_does_not_fit_the_datasets_is_refused(run, other, row, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run(dataset=["toy", other], methods=["itq", {"label": "Theirs"} | row])


def test_copied_queries_are_refused_or_dropped_or_marked(run, toy):
    image = np.random.default_rng(0).normal(size=(120, 24))
    image[90:] = image[:30]
    leaky = replace(toy, views={"image": image})
    with pytest.raises(InputError, match=r"30 in the training set and the database.*copies: drop"):
        run(dataset=leaky)
    dropped, kept = (
        run(dataset=leaky, copies=choice).provenance.datasets["toy"] for choice in ("drop", "keep")
    )
    assert (dropped.copies.action, dropped.split.train) == ("dropped", 60)
    assert (kept.copies.action, kept.split.train) == ("kept", 90)


def test_training_data_that_cannot_fit_is_refused_with_its_size(run, trained, monkeypatch):
    monkeypatch.setattr("hashbench.methods.fitting.memory_left", lambda: 90 * 24 * 8 - 1)
    with pytest.raises(InputError, match=r"ITQ on toy takes 1.7e-05 GB.*sample_size"):
        run()
    assert trained == []
    assert not run(conditions={"train_size": 80}).failed


@pytest.mark.parametrize("choice", ["refuse", "drop", "keep"])
def test_copies_of_stored_queries_do_not_come_back_under_a_drawn_split(toy, choice):
    image = np.random.default_rng(0).normal(size=(120, 24))
    image[90:] = image[:30]
    leaky = replace(toy, views={"image": image})
    dataset = leaky if choice == "refuse" else settle_copies(leaky, choice)[0]
    split = resolve_split(dataset, DrawnSplit(query=0.2, database="train"), seed=0)
    assert sorted([*split.query, *split.train]) == list(range(90))


def test_runs_on_other_rows_or_with_another_budget_are_not_merged(run, toy):
    flipped = Split(np.arange(90), np.arange(90, 120), np.arange(90))
    with pytest.raises(InputError, match="their splits hold other items"):
        merge([run(), run(dataset=replace(toy, splits={"standard": flipped}), methods="lsh")])
    with pytest.raises(InputError, match="`tune_budget: 1` and the other `tune_budget: 2`"):
        merge([run(methods=name, tune="auto", tune_budget=n) for n, name in [(1, "cvh"), (2, "cmfh")]])

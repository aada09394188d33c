"""The tables and figures that need a run's own items: scores by class, top results and the map of codes."""

import io
from base64 import b64encode

import numpy as np
import pytest
from PIL import Image

import hashbench
from hashbench.experiment import samples


class Signs(hashbench.Hasher):
    cross_modal = True
    flipped: bool = False

    def _fit(self, views, labels, rng):
        pass

    def _project(self, view, features):
        return (-1 if self.flipped and view == "text" else 1) * features[:, : self.n_bits]


@pytest.fixture
def dataset():
    rng, classes = np.random.default_rng(0), np.arange(240) % 10
    centres = rng.normal(size=(10, 16))
    views = {view: centres[classes] + 0.2 * rng.normal(size=(240, 16)) for view in ("image", "text")}
    split = hashbench.datasets.Split(np.arange(40, 240), np.arange(40), np.arange(40, 240))
    names, ids = [str(number) for number in range(1, 11)], [f"item {row}" for row in range(240)]
    return hashbench.Dataset(
        "toy", views, np.eye(10, dtype=bool)[classes], names, {"standard": split}, item_ids=ids
    )


@pytest.fixture
def report_of(dataset, trained, tmp_path):
    def run(**report):
        rows = [
            {"name": Signs, "label": "Right"},
            {"name": Signs, "label": "Wrong", "params": {"flipped": True}},
        ]
        config = {
            "dataset": dataset,
            "tasks": "image->text",
            "bits": [8, 16],
            "methods": rows,
            "report": report,
        }
        hashbench.run(config, tmp_path / "out")
        return hashbench.load_report(tmp_path / "out")

    return run


def test_a_classes_score_is_that_of_its_queries_alone(report_of, dataset):
    report = report_of(tables=[{"kind": "by-class", "bits": 8}], figures=["by-class"], names={"1": "art"})
    queries, database = dataset.views["image"][:40, :8] > 0, dataset.views["text"][40:, :8] > 0
    expected = [
        hashbench.evaluate(
            queries[n::10], database, dataset.labels[n:40:10], dataset.labels[40:], copies=None, warn=False
        )["map"]
        for n in range(10)
    ]
    assert report.tables["by-class"].frame()["Right"].tolist() == pytest.approx(expected)
    assert [row.shown for row in report.tables["by-class"].rows][:3] == ["art", "2", "3"]
    assert len(report.figures["by-class"].frame()) == 20


def test_the_curve_along_the_ranking_covers_every_recall(report_of):
    curve = (
        report_of(figures="precision-recall-ranking")
        .figures["precision-recall-ranking"]
        .frame()
        .query("label == 'Right'")
    )
    assert curve.iloc[[0, -1]][["items", "Recall", "Precision"]].to_numpy() == pytest.approx(
        np.array([[1, 0.05, 1], [200, 1, 0.1]])
    )


def test_one_map_overlays_the_views_queries_with_ten_colours_in_order(report_of):
    (chart,) = report_of(figures="code-map").figures.values()
    assert list(chart.legend) == [str(number) for number in range(1, 11)]
    assert len({series.look.colour for series in chart.legend.values()}) == 10
    assert chart.frame().groupby(["method", "view"]).size().tolist() == [40] * 4


def test_top_results_show_a_trials_own_codes(report_of, monkeypatch):
    Image.new("RGB", (4, 4), "blue").save(jpeg := io.BytesIO(), "JPEG")
    monkeypatch.setattr(samples, "_has_photos", lambda _: True)
    monkeypatch.setattr(
        samples, "_photos", lambda _, rows: [(row, b64encode(jpeg.getvalue()).decode()) for row in rows]
    )
    report = report_of(figures="top-results", queries="item 1")
    (found,) = (chart.frame() for chart in report.figures.values())
    assert found.groupby("label")["relevant"].mean().to_dict() == {"Right": 1, "Wrong": 0}
    assert ((found["item"] % 10 == 1) == found["relevant"]).all()
    assert report._repr_html_().count("data:image/png") == 1
    with pytest.raises(hashbench.InputError, match="'item 77' is not a query of toy"):
        report_of(figures="top-results", queries="item 77")

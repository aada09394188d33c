import io
from itertools import pairwise
from typing import get_args

import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from hashbench.report.document import FIGURE_KINDS, TABLE_KINDS, Report
from hashbench.report.figures.drawing import COLUMN_WIDTH, Sheet, compose
from hashbench.report.figures.looks import assign_looks
from hashbench.results.merge import merge
from hashbench.results.report_options import FigureKind, TableKind


def charts_of(results):
    return Report(results).figures


def grid_results(make_results, points, **settings):
    rows = {f"G {point}": {"group": "G", "grid": point} for point in points}
    return make_results({label: [0.1 * (1 + n)] for n, label in enumerate(rows)}, rows=rows, **settings)


@pytest.mark.parametrize("count", [9, 30, 88])
def test_no_two_rows_look_alike_even_in_grey(count):
    looks = assign_looks(
        [f"Method {n}" for n in range(count)], ours=["Method 1"], chance=["Method 2"]
    ).values()
    assert len({(look.marker, look.dashes, look.hollow) for look in looks}) == count
    assert len({look.colour for look in looks}) >= 9


def test_the_hero_is_the_users_method_unless_the_config_names_another(make_results):
    def heroes(**report):
        rows = {"Mine": {"own": True}, "HDMFH": {"method": "hdmfh"}}
        results = make_results({"HDMFH": [0.6], "Mine": [0.5]}, bits=[8, 16], rows=rows, report=report)
        return [label for label, series in charts_of(results)["bits"].legend.items() if series.look.bold]

    assert (heroes(), heroes(ours="hdmfh")) == (["Mine"], ["HDMFH"])


def test_the_default_is_every_kind_that_the_results_fill(make_results):
    curves = ["precision-scope", "precision-recall", "precision-recall-ranking"]
    both = charts_of(make_results({"A": [0.5], "B": [0.4]}, bits=[8, 16]))
    assert list(both) == [*curves, "bits", "convergence", "time-accuracy"]
    assert list(charts_of(make_results({"A": [0.5]}))) == [*curves, "convergence"]
    assert list(charts_of(make_results({"A": [0.5]}, report={"figures": ["bits", "convergence"]}))) == [
        "convergence"
    ]


def test_every_kind_that_a_config_may_name_can_be_made():
    assert (set(FIGURE_KINDS), set(TABLE_KINDS)) == (set(get_args(FigureKind)), set(get_args(TableKind)))


def drawn(chart):
    figure = compose(Sheet(chart.panels, chart.legend, chart.across, chart.is_wide, False))
    figure.draw_without_rendering()
    return figure


def test_four_panels_are_a_lettered_strip_at_the_chosen_length(make_results):
    entry = {"kind": "precision-scope", "bits": 8, "caption": "Mine", "name": "top-n"}
    parts = [
        make_results(
            {"A": [0.5]},
            bits=[8, 16],
            tasks=["a->b", "b->a"],
            dataset={"name": name},
            report={"figures": [entry]},
        )
        for name in "xy"
    ]
    chart = charts_of(merge(parts))["top-n"]
    panels = drawn(chart).axes
    assert (chart.title, set(chart.frame()["bits"])) == ("Mine", {8})
    assert [axes.get_title()[:3] for axes in panels] == ["(a)", "(b)", "(c)", "(d)"]
    assert len({round(axes.get_position().y0, 6) for axes in panels}) == 1


def test_a_figure_that_its_options_leave_empty_is_named(make_results, caplog):
    assert (
        charts_of(make_results({"A": [0.5]}, report={"figures": [{"kind": "bits", "tasks": "x->y"}]})) == {}
    )
    assert "bits has nothing to show" in caplog.text


def test_curves_are_means_over_seeds(make_results):
    frame = charts_of(make_results({"A": [0.4, 0.6]}))["precision-scope"].frame()
    assert frame["Precision"].tolist() == pytest.approx(
        [0.5 / (1 + at / 9) for at in frame["Number of retrieved items"]]
    )


def test_a_seed_that_retrieves_nothing_does_not_pull_precision_down(make_results):
    results = make_results({"A": [0.5, 0.5]})
    nothing = (curves := results.tables["curves"]).eval("axis == 'radius' and at == 1 and seed == 0")
    curves.loc[nothing, ["precision", "recall", "answered"]] = 0.0
    first = charts_of(results)["precision-recall"].frame().iloc[0]
    assert (first["Precision"], first["answered"]) == pytest.approx((0.45, 0.5))


def test_a_figure_names_the_rows_whose_database_was_coded_otherwise(make_results):
    results = make_results(
        {"A": [0.5], "B": [0.5]}, protocols=["learned"], cells={"B": {"database_codes": "encoded"}}
    )
    assert "For B, some or all database codes are encoded" in charts_of(results)["precision-scope"].caption


def test_a_heat_map_puts_each_score_at_its_parameters(make_results):
    points = [{"k": 5, "mu": mu, "beta": beta} for mu in (1, 10) for beta in (0.1, 0.2, 0.3)]
    (axes,) = drawn(charts_of(grid_results(make_results, points))["sensitivity"]).axes
    assert (axes.get_xlabel(), [text.get_text() for text in axes.get_xticklabels()], axes.get_ylabel()) == (
        "mu",
        ["1", "10"],
        "beta",
    )
    assert np.allclose(axes.images[0].get_array(), [[0.1, 0.4], [0.2, 0.5], [0.3, 0.6]])
    assert "k = 5" in axes.get_title()


def test_each_parameter_has_a_panel_with_its_symbol_and_the_tasks_as_lines(make_results):
    points = [{"lam": 1}, {"lam": 10}, {"norm": "l21"}, {"norm": "frobenius"}]
    results = grid_results(
        make_results, points, bits=[8, 16], tasks=["a->b", "b->a"], report={"names": {"lam": "λ"}}
    )
    chart = charts_of(results)["sensitivity"]
    assert [(axes.get_xlabel(), len(axes.lines)) for axes in drawn(chart).axes] == [("λ", 2), ("norm", 2)]
    assert chart.panels[1].data.query("task == 'a->b'")["mAP"].tolist() == pytest.approx([0.3, 0.4])


def test_a_third_parameter_makes_more_panels(make_results):
    cube = [{"a": a, "b": b, "c": c} for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    assert len(charts_of(grid_results(make_results, cube))["sensitivity"].panels) == 2


def test_many_panels_go_on_in_further_figures(make_results):
    results = make_results({"A": [0.5]}, bits=[8, 16, 32, 64], tasks=[f"a->{view}" for view in "bcdef"])
    charts = charts_of(results)
    assert [len(charts[name].panels) for name in ("precision-scope", "precision-scope-2")] == [16, 4]


@pytest.mark.parametrize(("count", "columns"), [(13, 1), (60, None)])
def test_the_legend_stays_inside_the_figure_and_clear_of_the_panels(make_results, count, columns):
    values = {f"A long method {n}": [n / 100] for n in range(count)}
    results = make_results(values, bits=[8, 16], tasks=["a->b", "b->a"], report={"columns": columns})
    figure = drawn(charts_of(results)["bits"])
    box = figure.legends[0].get_window_extent()
    assert len(figure.legends[0].texts) == count
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
    assert box.y1 < figure.axes[0].bbox.y0
    assert (figure.get_figwidth() == COLUMN_WIDTH) == (columns == 1)


def test_drawing_ignores_and_keeps_the_users_settings(make_results):
    chart = charts_of(make_results({"A": [0.5]}))["convergence"]
    with mpl.rc_context({"text.usetex": True, "figure.facecolor": "red"}):
        before = dict(dict.items(mpl.rcParams))
        png = chart._repr_png_()
        assert dict(dict.items(mpl.rcParams)) == before
    assert Image.open(io.BytesIO(png)).getpixel((0, 0))[:3] == (255, 255, 255)


def test_each_dataset_has_a_panel_and_a_quoted_row_is_named_so(make_results, quoted):
    parts = [
        make_results({"A": [0.5], "Q": []}, bits=[8, 16], rows={"Q": quoted()}, dataset={"name": name})
        for name in "xy"
    ]
    chart = charts_of(merge(parts))["bits"]
    assert [set(panel.data["dataset"]) for panel in chart.panels] == [{"x"}, {"y"}]
    assert chart.legend["Q"].name == "Q (quoted)"
    assert chart.panels[1].data.query("label == 'Q'")[["Code length (bits)", "mAP"]].to_numpy().tolist() == [
        [16, 0.99]
    ]


def test_a_condition_is_an_axis(make_results):
    parts = [make_results({"A": [0.5 - noise]}, axes={"label_noise": noise}) for noise in (0.4, 0.0)]
    (line,) = drawn(charts_of(merge(parts))["label-noise"]).axes[0].lines
    assert line.get_xydata() == pytest.approx(np.array([[0, 0.5], [0.4, 0.1]]))


def test_the_terms_of_a_loss_are_drawn_by_epoch(make_results):
    fit = {"dataset": "toy", "label": "A", "bits": 16, "seed": 0}
    terms = [
        fit | {"round": n, "term": term, "objective": size / n}
        for term, size in (("fit", 6), ("quantisation", 2))
        for n in (1, 2)
    ]
    figure = drawn(charts_of(make_results({"A": [0.5]}, objectives=terms))["loss-terms"])
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[6, 3], [2, 1]]
    assert [text.get_text() for text in figure.legends[0].texts] == ["fit", "quantisation"]


def test_a_stream_has_score_and_time_by_round_and_its_table_the_last(make_results):
    parts = [
        make_results({"A": [step / 10]}, axes={"step": step}, cells={"A": {"fit_seconds": 2.0 * step}})
        for step in (1, 2, 3)
    ]
    report = Report(merge(parts))
    assert report.figures["rounds"].frame()["mAP"].tolist() == [0.1, 0.2, 0.3]
    assert report.figures["rounds-time"].frame()["Training time (s)"].tolist() == [2, 4, 6]
    (row,) = report.tables["map"].rows
    assert (row.cells[0].text, row.notes) == (
        "0.3000",
        ("Not online: refitted on all items so far at each round.",),
    )


def test_epochs_are_drawn_and_the_best_ones_gain_is_stated(make_results):
    epochs = [
        {
            "dataset": "toy",
            "label": "A",
            "bits": 16,
            "seed": seed,
            "task": "image->image",
            "metric": "map",
            "epoch": n,
            "value": value,
        }
        for seed, values in enumerate([(0.7, 0.5), (0.3, 0.6)])
        for n, value in enumerate(values, 1)
    ]
    report = Report(make_results({"A": [0.5, 0.6], "B": [0.1, 0.1]}, epochs=epochs))
    assert report.figures["epochs"].frame()["mAP"].tolist() == pytest.approx([0.5, 0.55])
    assert [(row.label, row.cells[0].text) for row in report.tables["best-epoch"].rows] == [("A", "+0.1000")]
    # Checkpoints are encoded, so a score with learned codes cannot stand for the last of them.
    rows = {"A": {"entry": {"name": "a", "database_codes": "learned"}}}
    report = Report(make_results({"A": [0.9, 0.9]}, epochs=epochs, rows=rows))
    assert report.tables["best-epoch"].rows[0].cells[0].text == "+0.1000"


@pytest.mark.parametrize("slower", [1.05, 1.5, 2.2, 4, 7, 15, 50])
def test_the_ticks_of_a_narrow_range_of_times_do_not_collide(make_results, slower):
    cells = {"A": {"fit_seconds": 0.00024}, "B": {"fit_seconds": 0.00024 * slower}}
    (axes,) = drawn(charts_of(make_results({"A": [0.5], "B": [0.6]}, cells=cells))["time-accuracy"]).axes
    low, high = axes.get_xlim()
    shown = [tick for tick in axes.get_xticklabels() if low <= tick.get_position()[0] <= high]
    assert len(shown) >= 2
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in pairwise(shown))


def test_an_axis_of_scores_has_at_least_three_ticks(make_results):
    (axes,) = drawn(charts_of(make_results({"A": [0.107], "B": [0.2]}, bits=[8, 16]))["bits"]).axes
    low, high = axes.get_ylim()
    assert sum(low <= tick <= high for tick in axes.get_yticks()) >= 3

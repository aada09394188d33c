import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from hashbench.methods.registry import BUILT_IN
from hashbench.report.figures.charts import Charts
from hashbench.report.figures.drawing import compose, draw, with_palette
from hashbench.report.figures.styles import METHOD_STYLES, assign_styles
from hashbench.report.scores import Scores


def charts_of(results):
    return {chart.name: chart for chart in Charts(Scores(results))}


def grid_results(make_results, points, **settings):
    rows = {f"G {point}": {"group": "G", "grid": point} for point in points}
    return make_results({label: [0.1 * (1 + n)] for n, label in enumerate(rows)}, rows=rows, **settings)


def test_no_two_built_in_methods_look_alike_even_in_grey():
    assert set(METHOD_STYLES) == set(BUILT_IN)
    assert len({(style.marker, style.dashes, style.hollow) for style in METHOD_STYLES.values()}) == len(
        BUILT_IN
    )


def test_a_method_keeps_its_style_among_any_others_and_variants_differ():
    thh, itq = ({"method": name.lower(), "title": name} for name in ("THH", "ITQ"))
    styles = assign_styles(
        {"THH-F": thh, "ITQ": itq, "THH": thh, "Mine": {"method": "mine", "title": "Mine"}}
    )
    assert (styles["THH"], styles["ITQ"]) == (METHOD_STYLES["thh"], METHOD_STYLES["itq"])
    assert len({style.colour for style in styles.values()}) == 4


def test_the_default_is_every_kind_that_the_results_fill(make_results):
    both = charts_of(make_results({"A": [0.5], "B": [0.4]}, bits=[8, 16]))
    assert list(both) == ["precision-scope", "precision-recall", "bits", "convergence", "time-accuracy"]
    assert list(charts_of(make_results({"A": [0.5]}))) == [
        "precision-scope",
        "precision-recall",
        "convergence",
    ]
    assert list(charts_of(make_results({"A": [0.5]}, report={"figures": ["bits", "convergence"]}))) == [
        "convergence"
    ]


def test_curves_are_means_over_seeds(make_results):
    frame = charts_of(make_results({"A": [0.4, 0.6]}))["precision-scope"].frame()
    assert frame["Precision"].tolist() == pytest.approx([0.5 / (1 + at / 9) for at in frame["Scope"]])


def test_a_seed_that_retrieves_nothing_does_not_pull_precision_down(make_results):
    results = make_results({"A": [0.5, 0.5]})
    nothing = results.curves.eval("axis == 'radius' and at == 1 and seed == 0")
    results.curves.loc[nothing, ["precision", "recall", "answered"]] = 0.0
    first = charts_of(results)["precision-recall"].frame().iloc[0]
    assert (first["Precision"], first["answered"]) == pytest.approx((0.45, 0.5))


def test_a_figure_names_the_rows_whose_database_was_coded_otherwise(make_results):
    results = make_results(
        {"A": [0.5], "B": [0.5]}, protocols=["learned"], cells={"B": {"database_codes": "encoded"}}
    )
    assert "not wholly learned for B." in charts_of(results)["precision-scope"].caption


def test_a_heat_map_puts_each_score_at_its_parameters(make_results):
    points = [{"k": 5, "mu": mu, "beta": beta} for mu in (1, 10) for beta in (0.1, 0.2, 0.3)]
    (panel,) = charts_of(grid_results(make_results, points))["sensitivity"].panels
    assert (panel.x_label, panel.x_values, panel.y_label) == ("mu", ["1", "10"], "beta")
    assert np.allclose(panel.values, [[0.1, 0.4], [0.2, 0.5], [0.3, 0.6]])
    assert "k = 5" in panel.title


def test_one_varied_parameter_is_a_line_and_a_third_makes_more_panels(make_results):
    frame = charts_of(grid_results(make_results, [{"norm": "l21"}, {"norm": "frobenius"}]))[
        "sensitivity"
    ].frame()
    assert frame[["norm", "mAP"]].to_numpy().tolist() == [["l21", 0.1], ["frobenius", 0.2]]
    cube = [{"a": a, "b": b, "c": c} for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    assert len(charts_of(grid_results(make_results, cube))["sensitivity"].panels) == 2


def test_many_panels_go_on_in_further_figures(make_results):
    results = make_results({"A": [0.5]}, bits=[8, 16, 32, 64], tasks=[f"a->{view}" for view in "bcde"])
    charts = charts_of(results)
    assert [len(charts[name].panels) for name in ("precision-scope", "precision-scope-2")] == [12, 4]


@pytest.mark.parametrize("count", [13, 20])
def test_the_names_of_close_curves_stay_apart_and_inside_the_figure(make_results, count):
    results = make_results({f"Method {n}": [0.9 if n else 0.1] for n in range(count)}, bits=[8, 16])
    figure = compose(charts_of(results)["bits"])
    figure.draw_without_rendering()
    boxes = [mpl.text.Text.get_window_extent(text) for text in figure.axes[0].texts]
    assert len(boxes) == count
    assert all(box.count_overlaps(boxes) == 1 and figure.bbox.contains(*box.max) for box in boxes)


def test_drawing_ignores_and_keeps_the_users_settings(make_results, tmp_path):
    chart = charts_of(make_results({"A": [0.5]}))["convergence"]
    with mpl.rc_context({"text.usetex": True, "figure.facecolor": "red"}):
        before = dict(dict.items(mpl.rcParams))
        draw(chart, tmp_path)
        assert dict(dict.items(mpl.rcParams)) == before
    assert Image.open(tmp_path / "convergence.png").convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_the_palette_keeps_flat_colours_exact():
    pixels = np.random.default_rng(0).integers(0, 256, (100, 100, 4), dtype=np.uint8)
    pixels[:45], pixels[45:90] = (230, 159, 0, 255), (232, 159, 0, 255)
    assert np.array_equal(np.asarray(with_palette(pixels).convert("RGB"))[:90], pixels[:90, :, :3])

"""What a report costs: the whole of it, an unchanged one, and one figure beside a plain matplotlib script."""

import tempfile
import time
from itertools import count
from pathlib import Path

from harness import best_seconds, print_table
from matplotlib import rc_context
from matplotlib.figure import Figure

from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.runner import run_experiment
from hashbench.report.figures.charts import Charts
from hashbench.report.figures.drawing import DOTS_PER_INCH, compose, draw
from hashbench.report.publishing import publish
from hashbench.report.scores import Scores
from hashbench.report.terminal import render_terminal

RUNS = {
    "quickstart": ("quickstart", {}),
    "13 methods, 4 lengths, 2 seeds": ("thh-table3-mfeat", {"seeds": [0, 1]}),
    "82 grid points, 2 seeds": ("thh-fig8-mfeat", {"seeds": [0, 1], "bits": [32]}),
}


def plain_script(chart, size, folder):
    """The same curves, size and files, drawn the way that matplotlib's own guide suggests."""
    with rc_context({"pdf.fonttype": 42}):
        figure = Figure(size, layout="constrained")
        grid = figure.subplots(len(chart.panels) // chart.columns, chart.columns, sharey="row", squeeze=False)
        for axes, panel in zip(grid.flat, chart.panels, strict=True):
            for line in panel.lines:
                axes.plot(line.x, line.y, marker=line.style.marker, label=line.label)
            axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
        figure.savefig(folder / "plain.pdf")
        figure.savefig(folder / "plain.png", dpi=DOTS_PER_INCH)


def report_row(name, results, folder):
    numbers = count()
    contenders = {
        "terminal": lambda: render_terminal(results),
        "new": lambda: publish(results, folder / str(next(numbers))),
        "unchanged": lambda: publish(results, folder / "0"),
    }
    return [name, len(results.scores), *best_seconds(contenders, 2, time.process_time).values()]


def figure_row(name, chart, folder):
    size = compose(chart).get_size_inches()
    contenders = {"ours": lambda: draw(chart, folder), "plain": lambda: plain_script(chart, size, folder)}
    ours, plain = best_seconds(contenders, 3, time.process_time).values()
    kilobytes = [(folder / f"{stem}.png").stat().st_size // 1000 for stem in (chart.name, "plain")]
    return [name, len(chart.panels), ours, plain, plain / ours, *kilobytes]


def main():
    reports, figures = [], []
    for name, (config, overrides) in RUNS.items():
        results = run_experiment(load_experiment(config, overrides))
        with tempfile.TemporaryDirectory() as scratch:
            reports.append(report_row(name, results, Path(scratch)))
            charts = (chart for chart in Charts(Scores(results)) if chart.name == "precision-scope")
            figures += [figure_row(name, chart, Path(scratch)) for chart in charts]
    print_table(
        "Reports (processor seconds)", ["Run", "Scores", "Terminal", "Every file", "Unchanged"], reports
    )
    header = ["Run", "Panels", "hashbench (s)", "Plain script (s)", "Ratio", "Our PNG (kB)", "Its PNG (kB)"]
    print_table("Precision against scope, as PDF and PNG", header, figures)


if __name__ == "__main__":
    main()

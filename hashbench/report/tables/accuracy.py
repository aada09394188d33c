"""The tables of scores, and of the paired tests behind their marks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hashbench.report import wording
from hashbench.report.scores import Column, Measure, Sample, Scores
from hashbench.report.statistics import Comparison, compare, describe_test
from hashbench.report.tables.footnotes import cell_notes, row_notes
from hashbench.report.tables.model import MISSING, Cell, Heading, Row, Table, lift_shared_notes

DECIMALS = 4  # as both papers print
_FAMILY = "a column's rows"


def score_cell(sample: Sample | None) -> Cell:
    if sample is None:
        return MISSING
    deviation = round(sample.deviation or 0, DECIMALS)
    aside = f"± {deviation:.{DECIMALS}f}" if deviation else ""
    return Cell(f"{sample.mean:.{DECIMALS}f}", aside, data={"": sample.mean, "deviation": sample.deviation})


def signed(margin: float) -> str:
    return f"{margin:+z.{DECIMALS}f}".replace("-", "−")


def bit_headings(scores: Scores, group: str = "") -> list[Heading]:
    return [Heading(wording.counted(bits, "bit"), group) for bits in scores.bits]


def method_rows(
    scores: Scores,
    measure: Measure,
    *cells_of: Callable[[Column], dict[str, Cell]],
    with_standing: bool = False,
) -> list[Row]:
    """A block for each task. Each function fills one run of columns, a code length at a time."""
    rows = []
    for task in scores.tasks:
        columns = [fill(Column(measure, task, bits)) for fill in cells_of for bits in scores.bits]
        for label in scores.rows:
            shared, cells = lift_shared_notes([column.get(label, MISSING) for column in columns])
            own = row_notes(scores, label) if with_standing else ()
            if own or shared or any(cell != MISSING for cell in cells):
                rows.append(Row(label, cells, task, own + shared))
    return rows


def score_table(scores: Scores, measure: Measure) -> Table:
    rows = method_rows(scores, measure, partial(_score_cells, scores), with_standing=True)
    marked = any(cell.significant for row in rows for cell in row.cells)
    gridded = any(row["grid"] for row in scores.rows.values())
    caption = wording.sentences(
        wording.describe_data(scores),
        wording.describe_measure(measure),
        _describe_misses(scores, measure),
        wording.describe_seeds(scores, "Mean ± sample deviation (none where they agree)"),
        f"† is above every other row ({describe_test(scores, _FAMILY)})." * marked,
        "Every point of a grid is scored on the queries, so the best one is not a tuned result." * gridded,
    )
    title = wording.heading(scores, wording.metric_name(measure.metric), measure.protocol)
    name = wording.file_stem(scores, measure.metric, protocol=measure.protocol)
    return Table(name, title, caption, bit_headings(scores), rows)


def significance_table(scores: Scores, measure: Measure) -> Table:
    caption = (
        f"Each row's {wording.metric_name(measure.metric)} less the best of its column, with the adjusted "
        f"p-value of that gap ({describe_test(scores, _FAMILY)})."
    )
    return Table(
        wording.file_stem(scores, "paired-tests", protocol=measure.protocol),
        wording.heading(scores, "Paired tests", measure.protocol),
        caption,
        bit_headings(scores),
        method_rows(scores, measure, partial(_test_cells, scores)),
    )


def _against_best(scores: Scores, column: Column) -> tuple[str, list[Comparison]]:
    samples = scores.complete_samples(column)
    best = max(samples, key=lambda label: samples[label].mean, default="")
    return best, compare(scores, best, list(samples), [column])


def _score_cells(scores: Scores, column: Column) -> dict[str, Cell]:
    # Ranked as printed, so that two numbers that look equal get the same mark.
    shown = {label: round(sample.mean, DECIMALS) for label, sample in scores.complete_samples(column).items()}
    podium = sorted(set(shown.values()), reverse=True)[: min(2, len(shown) - 1)]
    best, tests = _against_best(scores, column)
    return {
        label: replace(
            score_cell(scores.sample(label, column)),
            rank=podium.index(shown[label]) + 1 if shown.get(label) in podium else 0,
            significant=label == best and bool(tests) and all(test.significant for test in tests),
            notes=cell_notes(scores, label, column),
        )
        for label in scores.rows
    }


def _test_cells(scores: Scores, column: Column) -> dict[str, Cell]:
    best, tests = _against_best(scores, column)
    cells = {best: Cell("best", data={"": 0.0, "p": None})} if tests else {}
    for test in tests:
        p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
        cells[test.rival] = Cell(signed(-test.margin), p_value, data={"": -test.margin, "p": test.p_value})
    return cells


def _describe_misses(scores: Scores, measure: Measure) -> str:
    counts = [
        score.queries_without_hit
        for column in scores.columns(measure)
        for sample in scores.samples(column).values()
        for score in sample.by_seed.values()
        if score.queries_without_hit >= 0
    ]
    if not counts:
        return ""
    most = round(max(counts), 1)
    return f"Queries with no hit: {f'at most {most:g} in a run' if most else 'none'}."

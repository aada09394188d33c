"""The tables of what a method costs, and of how well it uses its bits."""

from collections.abc import Callable
from functools import partial
from statistics import fmean

from hashbench.report import wording
from hashbench.report.scores import Column, Measure, Scores
from hashbench.report.tables.accuracy import bit_headings, method_rows
from hashbench.report.tables.model import Cell, Table


def timing_table(scores: Scores) -> Table:
    split = scores.provenance["split"]
    caption = wording.sentences(
        f"Processor time on one thread, to train on {split['train']:,} items and to encode all "
        f"{split['query']:,} queries.",
        wording.describe_seeds(scores),
        "Times were taken when each trial first ran, and depend on the machine.",
    )
    rows = method_rows(
        scores,
        scores.measures[0],
        partial(_trial_cells, scores, "fit_seconds", 1, "{:,.3f}".format),
        partial(_trial_cells, scores, "encode_seconds", 1000, "{:,.3f}".format),
    )
    headings = bit_headings(scores, "Training (s)") + bit_headings(scores, "Encoding (ms)")
    return Table("timing", f"Time on {wording.dataset_name(scores)}", caption, headings, rows)


def code_table(scores: Scores, measure: Measure) -> Table:
    caption = wording.sentences(
        f"Among the {scores.provenance['split']['database']:,} database items: how many different codes they "
        "have, and how many bits are the same for all of them.",
        wording.describe_seeds(scores),
    )
    rows = method_rows(
        scores,
        measure,
        partial(_trial_cells, scores, "distinct_codes", 1, "{:,.0f}".format),
        partial(_trial_cells, scores, "constant_bits", 1, _one_decimal),
    )
    return Table(
        wording.file_stem(scores, "codes", protocol=measure.protocol),
        wording.heading(scores, "Use of the code space", measure.protocol),
        caption,
        bit_headings(scores, "Distinct codes") + bit_headings(scores, "Constant bits"),
        rows,
    )


def miss_table(scores: Scores, measure: Measure) -> Table:
    """It has no rows if every query had a hit."""
    rows = method_rows(scores, measure, partial(_miss_cells, scores))
    name = wording.metric_name(measure.metric)
    caption = wording.sentences(
        f"How many of the {scores.provenance['split']['query']:,} queries retrieve nothing relevant.",
        "This is the expected number over all orders of ties." * (measure.ties == "expected"),
        wording.describe_seeds(scores),
    )
    return Table(
        wording.file_stem(scores, "no-hit", measure.metric, protocol=measure.protocol),
        wording.heading(scores, f"Queries with no hit for {name}", measure.protocol),
        caption,
        bit_headings(scores),
        rows if any(cell.text not in ("0", "–") for row in rows for cell in row.cells) else [],
    )


def _trial_cells(
    scores: Scores, quantity: str, scale: float, write: Callable[[float], str], column: Column
) -> dict[str, Cell]:
    means = {label: scores.mean_of_trials(label, column, quantity) for label in scores.rows}
    return {
        label: Cell(write(scale * mean), data={"": scale * mean})
        for label, mean in means.items()
        if mean is not None
    }


def _miss_cells(scores: Scores, column: Column) -> dict[str, Cell]:
    means = {
        label: fmean(score.queries_without_hit for score in sample.by_seed.values())
        for label, sample in scores.samples(column).items()
    }
    return {label: Cell(_one_decimal(mean), data={"": mean}) for label, mean in means.items() if mean >= 0}


def _one_decimal(value: float) -> str:
    return f"{round(value, 1):g}"

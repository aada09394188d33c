"""The tables of what a method costs, how it uses its bits, what tuning chose and what its epochs hide."""

from collections.abc import Callable
from functools import partial
from math import floor, log10

import pandas as pd

from hashbench.report import captions
from hashbench.report.scoreboard import Column, Measure, Scoreboard, Spread
from hashbench.report.tables.layouts import method_row, method_rows, stacked
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell

_PROCESSOR = ("", "cpu")


def time_cell(board: Scoreboard, spread: Spread | None, scale: float = 1) -> TableCell:
    """To three figures, with the deviation over seeds."""
    if spread is None:
        return MISSING
    mean, deviation = scale * spread.mean, None if spread.deviation is None else scale * spread.deviation
    decimals = min(4, max(0, 2 - floor(log10(mean)))) if mean > 0 else 0
    aside = f"± {deviation:,.{decimals}f}" if deviation is not None and board.options.deviations else ""
    return TableCell(f"{mean:,.{decimals}f}", aside, data={"": mean, "deviation": deviation})


def device_notes(board: Scoreboard, label: str) -> tuple[str, ...]:
    """Where a row was timed, if not on the processor."""
    return tuple(f"Timed on {device}." for device in board.devices.get(label, []) if device not in _PROCESSOR)


def describe_times(board: Scoreboard) -> str:
    """What the times are of, and where they were taken."""
    platforms = dict.fromkeys(record.get("platform", "") for record in board.datasets.values())
    machine = captions.listed(filter(None, platforms)) or "its machine"
    elsewhere = any(device not in _PROCESSOR for held in board.devices.values() for device in held)
    return captions.joined(
        "Times are of one CPU thread" + (", unless a footnote names a device." if elsewhere else "."),
        f"They were taken when each trial first ran, on {machine}.",
    )


def timing_table(board: Scoreboard) -> Table:
    """Seconds to train, and milliseconds to encode the queries."""
    layout = stacked(board, board.measures[0])

    def times(quantity: str, scale: float, column: Column) -> dict[str, TableCell]:
        spreads = {label: board.trial_spread(label, column, quantity) for label in board.contenders}
        return {label: time_cell(board, spread, scale) for label, spread in spreads.items()}

    rows = method_rows(
        board, layout.blocks, partial(times, "fit_seconds", 1), partial(times, "encode_seconds", 1000)
    )
    sizes = "; ".join(
        f"{name} has {record['split']['train']:,} training items and {record['split']['query']:,} queries"
        for name, record in board.datasets.items()
    )
    return Table(
        "timing",
        captions.title(board, "Time"),
        _twice(layout.headings, "Training (s)", "Encoding (ms)"),
        [method_row(board, row.label, row.cells, row.block, device_notes(board, row.label)) for row in rows],
        captions.joined(
            captions.describe_seeds(board, "Mean ± s.d." if board.options.deviations else "Mean"),
            "Training is that of the last round." if board.streams else "",
            describe_times(board),
        ),
        f"Encoding is of all the queries: {sizes}.",
        captions.caveats(board),
    )


def code_table(board: Scoreboard, measure: Measure) -> Table:
    """The database's distinct codes and constant bits."""

    def counts(quantity: str, write: Callable[[float], str], column: Column) -> dict[str, TableCell]:
        spreads = {label: board.trial_spread(label, column, quantity) for label in board.contenders}
        return {
            label: TableCell(write(found.mean), data={"": found.mean})
            for label, found in spreads.items()
            if found
        }

    layout = stacked(board, measure)
    fillers = (
        partial(counts, "distinct_codes", "{:,.0f}".format),
        partial(counts, "constant_bits", _one_decimal),
    )
    return Table(
        captions.file_stem(board, "codes", protocol=measure.protocol),
        captions.title(board, "Use of the code space", measure.protocol),
        _twice(layout.headings, "Distinct codes", "Constant bits"),
        method_rows(board, layout.blocks, *fillers),
        captions.describe_seeds(board),
        "How many different codes the database items have, and how many bits are the same for all of them.",
        captions.caveats(board),
    )


def miss_table(board: Scoreboard, measure: Measure) -> Table:
    """The queries that retrieve nothing relevant. It has no rows if every query had a hit."""

    def misses(column: Column) -> dict[str, TableCell]:
        means = {
            label: Spread.of([score.queries_without_hit for score in scores.by_seed.values()]).mean
            for label, scores in board.scores(column).items()
        }
        return {
            label: TableCell(_one_decimal(mean), data={"": mean})
            for label, mean in means.items()
            if mean >= 0
        }

    layout = stacked(board, measure)
    rows = method_rows(board, layout.blocks, misses)
    return Table(
        captions.file_stem(board, "no-hit", measure.metric, protocol=measure.protocol),
        captions.title(
            board, f"Queries with no hit for {captions.metric_name(measure.metric)}", measure.protocol
        ),
        layout.headings,
        rows if any(cell.text not in ("0", MISSING.text) for row in rows for cell in row.cells) else [],
        captions.describe_seeds(board),
        "This is the expected number over all orders of ties." if measure.ties == "expected" else "",
        captions.caveats(board),
    )


def tuned_values_table(board: Scoreboard) -> Table:
    """What `tune` chose. A row of it is one fit, and the values are its footnote if they are long."""
    rows, labels = [], captions.tuned_labels(board)
    for dataset in board.datasets:
        for column in board.columns(board.measures[0], dataset):
            for label in labels:
                if chosen := captions.tuned_values(board.trials(label, column)):
                    cell = (
                        TableCell(chosen)
                        if len(chosen) <= 60
                        else TableCell("by seed", notes=(f"{chosen}.",))
                    )
                    rows.append(method_row(board, label, [cell], captions.place(board, column)))
    return Table(
        "tuned-values",
        captions.title(board, "Tuned parameters"),
        [Heading("Chosen", prose=True)],
        rows,
        "Chosen on held-out training items, for each seed.",
        caveats=captions.caveats(board),
    )


def epoch_table(board: Scoreboard) -> Table:
    """How much each score would rise if its epoch were chosen on the queries."""
    # Checkpoints are scored with an encoded database.
    measure = max(board.main_measures, key=lambda measure: measure.protocol == "encoded")
    epochs, decimals = board.results.epochs, board.options.decimals
    epochs = epochs[epochs["metric"] == measure.metric]

    def flattery(column: Column) -> dict[str, TableCell]:
        held = board.selected(epochs, column.dataset, column.condition)
        cells = {}
        for label, fits in held[(held["task"] == column.task) & (held["bits"] == column.bits)].groupby(
            "label"
        ):
            if label in board.complete(column):
                gain = Spread.of([_gain(board, column, label, fit) for _, fit in fits.groupby("seed")]).mean
                cells[label] = TableCell(captions.signed(gain, decimals), data={"": gain})
        return cells

    layout = stacked(board, measure)
    baseline = "reported model" if measure.protocol == "encoded" else "last kept epoch"
    return Table(
        "best-epoch",
        captions.title(
            board, f"What the best test epoch would add to {captions.metric_name(measure.metric)}"
        ),
        layout.headings,
        method_rows(board, layout.blocks, flattery) if len(epochs) else [],
        captions.joined(
            "No other table has this gain: no epoch is chosen on queries.", captions.describe_seeds(board)
        ),
        f"For each fit, the best score of any kept epoch on the queries, less that of the {baseline}.",
        captions.caveats(board),
    )


def _gain(board: Scoreboard, column: Column, label: str, fit: pd.DataFrame) -> float:
    if column.measure.protocol == "encoded":
        reported = board.scores(column)[label].by_seed[fit["seed"].iloc[0]].value
    else:
        reported = fit.loc[fit["epoch"].idxmax(), "value"]
    return max(0.0, float(fit["value"].max() - reported))


def _twice(headings: list[Heading], *groups: str) -> list[Heading]:
    return [Heading(heading.title, group) for group in groups for heading in headings]


def _one_decimal(value: float) -> str:
    return f"{round(value, 1):g}"

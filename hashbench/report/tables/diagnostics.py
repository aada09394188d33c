"""The tables of what a method costs, how it uses its bits, and what its epochs hide."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from math import floor, isnan, log10
from typing import Any

import pandas as pd

from hashbench.report import wording
from hashbench.report.frame import AT_THE_END, PLACE, Frame, records, where
from hashbench.report.tables.layout import by_length, pivot
from hashbench.report.tables.model import MISSING, Table, TableCell
from hashbench.report.verdicts import Tests
from hashbench.results.report_options import Entry

_ON_THE_PROCESSOR = ("", "cpu")


def time_cell(frame: Frame, time: Mapping[str, Any], scale: float = 1) -> TableCell:
    """Show a time to three figures, with its deviation over the seeds."""
    if isnan(mean := scale * time["mean"]):
        return MISSING
    deviation = None if isnan(time["deviation"]) else scale * time["deviation"]
    decimals = min(4, max(0, 2 - floor(log10(mean)))) if mean > 0 else 0
    aside = f"± {deviation:,.{decimals}f}" if deviation is not None and frame.options.deviations else ""
    return TableCell(f"{mean:,.{decimals}f}", aside, data={"": mean, "deviation": deviation})


def device_notes(frame: Frame, label: str) -> tuple[str, ...]:
    """Say where a row was trained, if not on the processor."""
    devices = where(frame.trials, label=label)["device"].unique()
    return tuple(f"Trained on {device}." for device in devices if device not in _ON_THE_PROCESSOR)


def describe_times(frame: Frame) -> str:
    """Say what the times were taken on."""
    processors = wording.listed(filter(None, frame.trials["processor"].unique()))
    elsewhere = not frame.trials["device"].isin(_ON_THE_PROCESSOR).all()
    return (
        f"Times are for one thread of {f'the processor {processors}' if processors else 'a processor'}"
        f"{', unless a footnote names a device' if elsewhere else ''}."
    )


def timing_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of training and encoding times, with methods down and code lengths across."""
    frame = tests.frame
    trials = where(
        frame.numbers,
        step=AT_THE_END,
        protocol=frame.protocols[0],
        quantity=["fit_seconds", "encode_seconds"],
    )
    # A fit across views serves every task, so each seed counts once.
    name = ["quantity", "dataset", "condition", "bits", "label"]
    by_seed = frame.chosen(trials, entry).groupby([*name, "seed"], as_index=False)["value"].mean()
    times = frame.in_order(
        by_seed.groupby(name, as_index=False).agg(mean=("value", "mean"), deviation=("value", "std"))
    )
    parts = []
    for quantity, group, scale in [
        ("fit_seconds", "Training (s)", 1),
        ("encode_seconds", "Encoding (ms)", 1000),
    ]:
        part = by_length(frame, where(times, quantity=quantity), group)
        parts.append(part.assign(cell=[time_cell(frame, time, scale) for time in records(part)]))
    headings, rows = pivot(frame, pd.concat(parts))
    place = wording.on_datasets(frame, times["dataset"])
    yield Table(
        "timing",
        f"Time to train, and to encode all queries, {place}",
        headings,
        [replace(row, notes=device_notes(frame, row.label)) for row in rows],
        caption=wording.joined(
            wording.over_seeds(frame, with_deviation=True),
            "Training is that of the last round." if frame.streams else "",
            describe_times(frame),
        ),
        introduction="gives the time that each method takes to train and to encode the queries",
        block_kind="dataset",
    )


def code_tables(frame: Frame) -> Iterator[Table]:
    """Make the table of the database's distinct codes and constant bits."""
    for protocol in frame.protocols:
        counts = where(frame.means, step=AT_THE_END, protocol=protocol)
        parts = [
            _counts(frame, where(counts, quantity="distinct_codes"), 0, "Distinct codes"),
            _counts(frame, where(counts, quantity="constant_bits"), 1, "Constant bits"),
        ]
        yield Table(
            wording.file_stem(frame, "codes", protocol=protocol),
            f"Use of the code space {wording.on_datasets(frame, frame.runs, protocol)}",
            *pivot(frame, pd.concat(parts)),
            caption="The number of different codes in the database, and of bits that are the same for all "
            f"its items. {wording.over_seeds(frame)}",
        )


def miss_tables(frame: Frame) -> Iterator[Table]:
    """Make a table of the queries that retrieve nothing relevant, for each metric that has any."""
    for metric, protocol in product(frame.metrics, frame.protocols):
        misses = frame.scores(metric, quantity="queries_without_hit", protocol=protocol)
        if (misses["mean"].round(1) > 0).any():
            expected = (
                "The number is expected over all orders of ties." if frame.settings.ties == "expected" else ""
            )
            place = wording.on_datasets(frame, frame.runs, protocol)
            yield Table(
                wording.file_stem(frame, "no-hit", metric, protocol=protocol),
                f"Queries with no hit for {wording.metric_name(metric)} {place}",
                *pivot(frame, _counts(frame, misses, 1)),
                caption=wording.joined(wording.over_seeds(frame), expected),
            )


def _counts(frame: Frame, means: pd.DataFrame, decimals: int, group: str = "") -> pd.DataFrame:
    cells = [TableCell(f"{round(mean, decimals):,.12g}", data={"": mean}) for mean in means["mean"]]
    return by_length(frame, means, group).assign(cell=cells)


def epoch_tables(frame: Frame) -> Iterator[Table]:
    """Make the table of how much each score would rise if its epoch were chosen on the queries."""
    epochs = where(frame.table("epochs"), metric=frame.metric, step=AT_THE_END)
    if epochs.empty:
        return
    fit = [*(name for name in PLACE if name != "protocol"), "label", "seed"]
    gains = (
        epochs.sort_values("epoch")
        .groupby(fit, as_index=False)
        .agg(best=("value", "max"), value=("value", "last"))
    )
    # Checkpoints are scored with an encoded database, so only such a score can stand for the reported model.
    own_codes = {frame.rows[label].protocol("encoded") for label in gains["label"]}
    if has_reported := "encoded" in frame.protocols and own_codes == {"encoded"}:
        reported = where(
            frame.numbers, quantity="score", metric=frame.metric, origin="run", protocol="encoded"
        )
        gains = gains.drop(columns="value").merge(reported[[*fit, "value"]])
    gains["gain"] = (gains["best"] - gains["value"]).clip(lower=0)
    means = frame.in_order(gains.groupby(fit[:-1], as_index=False)["gain"].mean())
    cells = [
        TableCell(wording.signed(gain, frame.options.decimals), data={"": gain}) for gain in means["gain"]
    ]
    place = wording.on_datasets(frame, means["dataset"])
    yield Table(
        "best-epoch",
        f"What the best test epoch would add to {wording.metric_name(frame.metric)} {place}",
        *pivot(frame, by_length(frame, means).assign(cell=cells)),
        caption="The best score of any kept epoch on the queries, less that of the "
        f"{'reported model' if has_reported else 'last kept epoch'}. No other table has this gain, since "
        f"no epoch is chosen on queries. {wording.over_seeds(frame)}",
    )

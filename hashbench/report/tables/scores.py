"""The main tables of scores, and the marks that every table of scores gives its cells."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import pandas as pd

from hashbench.report import footnotes, wording
from hashbench.report.frame import PLACE, Frame, records
from hashbench.report.tables.layout import pivot, score_cell, side_by_side
from hashbench.report.tables.model import Table
from hashbench.report.verdicts import Cell, Tests
from hashbench.results.report_options import Entry


def score_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make a table of each metric under each protocol. One that is too wide goes on in another."""
    frame = tests.frame
    for metric, protocol in product(frame.metrics, frame.protocols):
        scores = frame.chosen(frame.scores(metric, protocol=protocol), entry)
        if scores.empty:
            continue
        name, caption = wording.metric_name(metric), wording.over_seeds(frame, with_deviation=True)
        if metric != frame.metric and any(map(tests.leads, tests.to_best)):
            caption += f" Only {wording.metric_name(frame.metric)} is tested for significance."
        for page in side_by_side(frame, marked(tests, scores)):
            place = wording.on_datasets(frame, page["dataset"], protocol)
            yield Table(
                wording.file_stem(frame, metric, protocol=protocol),
                f"{name} {place}",
                *pivot(frame, page, with_notes=True),
                caption=wording.joined(caption, wording.backbones(frame, page["dataset"])),
                introduction=f"compares the {name} of the methods {place}",
                caveats=caveats(frame, page),
            )


def marked(tests: Tests, scores: pd.DataFrame) -> pd.DataFrame:
    """Give each score its `cell`, with its rank in its column, its † and its footnotes."""
    frame = tests.frame
    ranks = ranks_as_printed(frame, scores, "dense")
    # A row that stands alone is not called the best, nor the worse of two the second best.
    n_ranked = ranks.groupby([scores[name] for name in PLACE]).transform("count")
    ranks = ranks.where((ranks <= 2) & (ranks < n_ranked), 0).astype(int)
    cells = []
    for score, rank, notes in zip(records(scores), ranks, footnotes.cell_notes(frame, scores), strict=True):
        leads = rank == 1 and score["metric"] == frame.metric and tests.leads(Cell.of(score))
        cells.append(replace(score_cell(frame, score), rank=rank, significant=leads, notes=notes))
    return scores.assign(cell=cells)


def ranks_as_printed(frame: Frame, scores: pd.DataFrame, ties: str, by: list[str] = PLACE) -> pd.Series:
    """Rank the complete scores of each place after rounding, so that numbers that look equal tie."""
    has_length = scores["label"].map(lambda label: frame.rows[label].has_length).astype(bool)
    printed = scores["mean"].map(lambda mean: round(mean, frame.options.decimals)).astype(float)
    eligible = printed.where(scores["complete"] & has_length)
    return eligible.groupby([scores[name] for name in by]).rank(ties, ascending=False)


def caveats(frame: Frame, scores: pd.DataFrame) -> list[str]:
    """Say what may inflate these scores."""
    has_grid = any(frame.rows[label].grid for label in scores["label"].unique())
    return wording.kept_copies(frame, scores["dataset"]) + ([wording.GRID_CAVEAT] if has_grid else [])

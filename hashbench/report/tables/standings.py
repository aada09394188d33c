"""The tables that put the best row first: mean ranks over datasets, and the leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from math import inf

import pandas as pd

from hashbench.report import wording
from hashbench.report.frame import PLACE, Frame, records, where
from hashbench.report.tables.diagnostics import describe_times, device_notes, time_cell
from hashbench.report.tables.layout import in_task_blocks, method_row, pivot
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.report.tables.scores import caveats, marked, ranks_as_printed
from hashbench.report.verdicts import COLUMN, Cell, Tests
from hashbench.results.report_options import Entry

_OUTCOMES = {"wins": 1, "ties": 0, "losses": -1}


def summary_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of mean ranks over several datasets, with one row's wins, ties and losses."""
    for protocol, scores in tests.frame.chosen(tests.ranked, entry).groupby("protocol", sort=False):
        if scores["dataset"].nunique() > 1 and scores["label"].nunique() > 1:
            yield _summary_table(tests, scores, protocol)


def _summary_table(tests: Tests, scores: pd.DataFrame, protocol: str) -> Table:
    frame = tests.frame
    scores = scores.assign(rank=ranks_as_printed(frame, scores, "average"))
    ranks = scores.pivot_table("rank", index="label", columns="dataset", sort=False)
    overall = ranks.mean(axis=1).sort_index().sort_values(kind="stable")
    judged = next((label for label in overall.index if label in frame.ours), overall.index[0])
    outcomes, is_tested = _outcomes(tests, scores, judged)
    n_columns, presence = scores.groupby(COLUMN).ngroups, scores["label"].value_counts()

    rows = []
    for label in overall.index:
        cells = [_rank_cell(ranks[dataset], label) for dataset in ranks]
        cells += [_rank_cell(overall, label), *_outcome_cells(outcomes.get(label))]
        partly = f"Ranked in only {presence[label]} of the {n_columns} columns."
        rows.append(method_row(frame, label, cells, notes=(partly,) if presence[label] < n_columns else ()))

    headings = [
        Heading(wording.dataset_name(frame, name), "Mean rank", column=f"Mean rank {name}") for name in ranks
    ]
    headings += [Heading("all", "Mean rank"), *(Heading(title, judged) for title in _OUTCOMES)]
    rule = "a tie is a gap that is not significant" if is_tested else "they compare means, and are untested"
    place = wording.on_datasets(frame, ranks.columns, protocol)
    return Table(
        wording.file_stem(frame, "summary", protocol=protocol),
        f"Mean ranks by {wording.metric_name(frame.metric)} {place}",
        headings,
        rows,
        caption=f"Wins and losses are those of {judged} against each method, over tasks and code lengths; "
        f"{rule}.",
        introduction="ranks the methods over all tasks and code lengths, weighing the datasets equally",
        caveats=wording.kept_copies(frame, ranks.columns),
    )


def _outcomes(tests: Tests, scores: pd.DataFrame, judged: str) -> tuple[dict[str, Counter[int]], bool]:
    """Count the judged row's outcomes against each other row, and say whether they were tested.

    If no pair can be tested, their ranks are compared instead. The two kinds are never mixed.
    """
    own = where(scores, label=judged)[[*COLUMN, "rank"]].rename(columns={"rank": "own_rank"})
    tested: dict[str, Counter[int]] = defaultdict(Counter)
    as_printed: dict[str, Counter[int]] = defaultdict(Counter)
    for pair in records(scores[scores["label"] != judged].merge(own)):
        rival, lead = pair["label"], pair["rank"] - pair["own_rank"]
        as_printed[rival][(lead > 0) - (lead < 0)] += 1
        if gap := tests.against(Cell.of(pair)._replace(label=judged), rival):
            tested[rival][gap.outcome] += 1
    return tested or as_printed, bool(tested)


def _outcome_cells(counts: Counter[int] | None) -> list[TableCell]:
    if counts is None:
        return [MISSING] * len(_OUTCOMES)
    return [TableCell(str(counts[outcome]), data={"": counts[outcome]}) for outcome in _OUTCOMES.values()]


def _rank_cell(ranks: pd.Series, label: str) -> TableCell:
    if pd.isna(rank := ranks[label]):
        return MISSING
    return TableCell(f"{rank:.2f}", rank=int(rank == ranks.min()), data={"": rank})


def leaderboard_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of each row's score beside its training time, best row first."""
    frame, metric = tests.frame, wording.metric_name(tests.frame.metric)
    chosen = frame.at_one_length(frame.at_mildest(frame.chosen(frame.scores(), entry)), entry)
    for protocol, held in chosen.dropna(subset="mean").groupby("protocol", sort=False):
        scores = in_task_blocks(frame, marked(tests, held))
        times = where(frame.means, quantity="fit_seconds").merge(scores[[*PLACE, "label", "block"]])
        times["cell"] = [time_cell(frame, time) for time in records(times)]
        lengths = sorted(scores["bits"].unique())
        cells = [
            _under_heading(frame, part, title, position, with_bits=len(lengths) > 1)
            for position, (title, part) in enumerate({metric: scores, "training (s)": times}.items())
        ]
        headings, rows = pivot(frame, pd.concat(cells), with_notes=True)
        rows = [replace(row, notes=row.notes + device_notes(frame, row.label)) for row in rows]
        place = wording.on_datasets(frame, scores["dataset"], protocol)
        seeds = wording.over_seeds(frame, with_deviation=True)
        yield Table(
            wording.file_stem(frame, "leaderboard", protocol=protocol),
            f"{metric} and training time at {' or '.join(map(str, lengths))} bits {place}",
            headings,
            _best_first(frame, rows, scores),
            caption=f"{seeds} Rows are in order of mean rank. {describe_times(frame)}",
            introduction=f"sets each method's {metric} beside its training time",
            caveats=[*wording.trained_with(frame, scores), *caveats(frame, scores)],
        )


def _under_heading(
    frame: Frame, cells: pd.DataFrame, title: str, position: int, *, with_bits: bool
) -> pd.DataFrame:
    headings = []
    for dataset, bits in zip(cells["dataset"], cells["bits"], strict=True):
        length = wording.counted(bits, "bit") if with_bits else ""
        group = wording.joined(wording.dataset_name(frame, dataset), length, by=", ")
        column = wording.joined(dataset, length, title)
        headings.append(Heading(title, group, position=position, column=column))
    return cells.assign(heading=headings)


def _best_first(frame: Frame, rows: list[TableRow], scores: pd.DataFrame) -> list[TableRow]:
    """Sort each block by mean rank. Rows that have no rank come last."""
    ranks = ranks_as_printed(frame, scores, "average")
    mean_ranks = ranks.groupby([scores["block"], scores["label"]]).mean().fillna(inf)
    blocks = list(scores["block"].unique())
    return sorted(rows, key=lambda row: (blocks.index(row.block), mean_ranks[row.block, row.label]))

"""The tables of scores: side by side, by class, ablated, tuned, ranked, and beside training times."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from hashbench.report import footnotes, wording
from hashbench.report.frame import AT_THE_END, PLACE, Frame, records, where
from hashbench.report.tables.diagnostics import describe_times, device_notes, time_cell
from hashbench.report.tables.layout import (
    by_length,
    in_task_blocks,
    method_row,
    pivot,
    score_cell,
    side_by_side,
)
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.report.verdicts import COLUMN, Cell, Tests
from hashbench.results.provenance import RowInfo, distinct
from hashbench.results.report_options import Entry


def score_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make a table of each metric under each protocol. One that is too wide goes on in another."""
    frame = tests.frame
    for metric, protocol in product(frame.metrics, frame.protocols):
        scores = frame.chosen(frame.scores(metric, protocol=protocol), entry)
        for page in side_by_side(frame, marked(tests, scores)) if len(scores) else []:
            name, place = wording.metric_name(metric), wording.on_datasets(frame, page["dataset"], protocol)
            yield Table(
                wording.file_stem(frame, metric, protocol=protocol),
                f"{name} {place}",
                *pivot(frame, page, with_notes=True),
                caption=wording.joined(
                    wording.over_seeds(frame, with_deviation=True),
                    f"Only {wording.metric_name(frame.metric)} is tested for significance."
                    if metric != frame.metric and any(map(tests.leads, tests.to_best))
                    else "",
                ),
                introduction=f"compares the {name} of the methods {place}",
                caveats=_caveats(frame, page),
            )


def marked(tests: Tests, scores: pd.DataFrame) -> pd.DataFrame:
    """Give each score its `cell`, with its rank in its column, its † and its footnotes."""
    frame = tests.frame
    ranks = _ranks(frame, scores, "dense")
    # A row that stands alone is not called the best, nor the worse of two the second best.
    ranks = ranks.where(ranks < ranks.groupby([scores[name] for name in PLACE]).transform("count"))
    cells = []
    for score, rank, notes in zip(records(scores), ranks, footnotes.cell_notes(frame, scores), strict=True):
        leads = score["metric"] == frame.metric and tests.leads(Cell.of(score))
        place, cell = int(rank) if rank <= 2 else 0, score_cell(frame, score)
        cells.append(replace(cell, rank=place, significant=leads and place == 1, notes=notes))
    return scores.assign(cell=cells)


def _ranks(frame: Frame, scores: pd.DataFrame, ties: str, by: list[str] = PLACE) -> pd.Series:
    """Rank the complete scores of each place as they are printed, so that numbers that look equal tie."""
    has_length = scores["label"].map(lambda label: frame.rows[label].has_length).astype(bool)
    shown = scores["mean"].map(lambda mean: round(mean, frame.options.decimals)).astype(float)
    return (
        shown.where(scores["complete"] & has_length)
        .groupby([scores[name] for name in by])
        .rank(ties, ascending=False)
    )


def _caveats(frame: Frame, scores: pd.DataFrame) -> list[str]:
    has_grid = any(frame.rows[label].grid for label in scores["label"].unique())
    return wording.kept_copies(frame, scores["dataset"]) + ([wording.GRID_CAVEAT] if has_grid else [])


def _first_metric(frame: Frame, entry: Entry, **wanted: Any) -> Iterator[tuple[str, pd.DataFrame]]:
    """The entry's part of the first metric's scores, under each protocol that has any."""
    yield from frame.chosen(frame.scores(**wanted), entry).groupby("protocol", sort=False)


def variants(frame: Frame) -> Iterator[tuple[list[RowInfo], list[str]]]:
    """Yield the rows of each method that was run in several ways, and the parameters that tell them apart."""
    for method in distinct(row.method for row in frame.rows.values()):
        rows = [row for row in frame.rows.values() if row.method == method and row.parameters]
        names = distinct(name for row in rows for name in row.parameters)
        if varied := [name for name in names if len(distinct(row.parameters.get(name) for row in rows)) > 1]:
            yield rows, varied


def ablation_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make a table of each method's variants, with a column for each switch and the scores beside them."""
    frame = tests.frame
    for (rows, names), (protocol, scores) in product(variants(frame), _first_metric(frame, entry)):
        scores = frame.at_mildest(where(scores, label=[row.label for row in rows]))
        shown = [row for row in rows if row.label in set(scores["label"])]
        varied = [name for name in names if len(distinct(row.parameters.get(name) for row in shown)) > 1]
        if not varied:
            continue
        scores = marked(tests, scores)
        n_lengths = scores["bits"].nunique()
        headings = [_ablation_heading(frame, score, n_lengths > 1) for score in records(scores)]
        headings, table_rows = pivot(frame, scores.assign(block="", heading=headings))
        length = f"at {scores['bits'].iloc[0]} bits" if n_lengths == 1 else ""
        title, place = shown[0].title, wording.on_datasets(frame, scores["dataset"], protocol)
        yield Table(
            wording.file_stem(frame, "ablation", protocol=protocol),
            wording.joined(f"Ablation of {title}", length, place),
            [
                *(Heading(wording.name_of(frame, name), centred=True, column=name) for name in varied),
                *headings,
            ],
            [_with_switches(frame, row, varied) for row in table_rows],
            caption=wording.over_seeds(
                frame, with_deviation=True, what=f"Values of {wording.metric_name(frame.metric)}"
            ),
            introduction=f"shows what each part of {title} contributes {place}",
            caveats=wording.kept_copies(frame, scores["dataset"]),
        )


def _ablation_heading(frame: Frame, score: dict[str, Any], with_bits: bool) -> Heading:
    """Each task has its code lengths beneath it. With a single length, each dataset has its tasks."""
    if with_bits:
        group = wording.place_name(frame, {name: score[name] for name in ("dataset", "task")})
        return Heading(wording.counted(score["bits"], "bit"), group, position=score["bits"])
    group = wording.place_name(frame, {"dataset": score["dataset"]})
    return Heading(wording.task_name(frame, score["task"]), group)


def _with_switches(frame: Frame, row: TableRow, names: list[str]) -> TableRow:
    info = frame.rows[row.label]
    values = [info.parameters.get(name) for name in names]
    texts = [
        ("✓" if value else "") if isinstance(value, bool) else wording.setting(value) for value in values
    ]
    switches = [
        TableCell(text, data={"": wording.setting(value)}) for text, value in zip(texts, values, strict=True)
    ]
    name = wording.row_name(frame, row.label, info.group if info.named_by_user else info.title)
    return replace(row, cells=[*switches, *row.cells], name=name, citation="")


def class_scores(frame: Frame, entry: Entry) -> pd.DataFrame:
    """Return the first metric's mean and deviation for each class, by default at the longest codes."""
    classes = where(frame.table("classes"), metric=frame.metric, step=AT_THE_END)
    classes = frame.at_one_length(frame.at_mildest(frame.chosen(classes, entry)), entry)
    means = classes.groupby([*PLACE, "label", "class_name"], sort=False, as_index=False)["value"].agg(
        ["mean", "std"]
    )
    complete = frame.scores(complete=True)[[*PLACE, "label", "complete"]]
    return frame.in_order(means.rename(columns={"std": "deviation"}).merge(complete))


def class_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make a table of each dataset's scores by class, with the methods across."""
    frame = tests.frame
    for (dataset, protocol), scores in class_scores(frame, entry).groupby(
        ["dataset", "protocol"], sort=False
    ):
        ranks = _ranks(frame, scores, "dense", [*PLACE, "class_name"])
        labels = list(scores["label"].unique())
        cells = {
            (score["task"], score["bits"], score["class_name"], score["label"]): replace(
                score_cell(frame, score), rank=int(rank == 1 and len(labels) > 1)
            )
            for score, rank in zip(records(scores), ranks, strict=True)
        }
        rows = [
            TableRow(
                name,
                [cells.get((task, bits, name, label), MISSING) for label in labels],
                f"{wording.task_name(frame, task)}, {wording.counted(bits, 'bit')}",
                name=wording.name_of(frame, name),
            )
            for task, bits, name in dict.fromkeys(key[:3] for key in cells)
        ]
        metric, place = wording.metric_name(frame.metric), wording.on_datasets(frame, [dataset], protocol)
        yield Table(
            wording.file_stem(frame, "by-class", protocol=protocol),
            f"{metric} for the queries of each class {place}",
            [Heading(wording.row_name(frame, label), column=label) for label in labels],
            rows,
            caption=wording.over_seeds(frame, with_deviation=True),
            introduction=f"breaks down the {metric} {place} by the class of the query",
            caveats=wording.kept_copies(frame, [dataset]),
            stub="Class",
            ranked_within="row",
        )


def summary_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of mean ranks over several datasets, with one row's wins, ties and losses."""
    frame = tests.frame
    for protocol, scores in frame.chosen(tests.ranked, entry).groupby("protocol", sort=False):
        ranks = scores.assign(rank=_ranks(frame, scores, "average")).pivot_table(
            "rank", "label", "dataset", sort=False
        )
        if min(ranks.shape) < 2:
            continue
        overall = ranks.mean(axis=1).sort_index().sort_values(kind="stable")
        judged = next((label for label in overall.index if label in frame.ours), overall.index[0])
        outcomes, is_tested = _outcomes(tests, scores, judged)
        by_heading = [ranks[name] for name in ranks] + [overall]
        n_columns, presence = scores.groupby(COLUMN).ngroups, scores["label"].value_counts()
        rows = []
        for label in overall.index:
            counts = outcomes.get(label)
            cells = [_rank_cell(column, label) for column in by_heading]
            cells += [
                TableCell(str(counts[kind]), data={"": counts[kind]}) if counts else MISSING
                for kind in (1, 0, -1)
            ]
            partly = f"Ranked in only {presence[label]} of the {n_columns} columns."
            rows.append(
                method_row(frame, label, cells, notes=(partly,) if presence[label] < n_columns else ())
            )
        headings = [
            Heading(wording.dataset_name(frame, name), "Mean rank", column=f"Mean rank {name}")
            for name in ranks
        ]
        headings += [
            Heading("all", "Mean rank"),
            *(Heading(title, judged) for title in ("wins", "ties", "losses")),
        ]
        rule = (
            "a tie is a gap that is not significant"
            if is_tested
            else "they compare the means, and are untested"
        )
        metric, place = wording.metric_name(frame.metric), wording.on_datasets(frame, ranks.columns, protocol)
        yield Table(
            wording.file_stem(frame, "summary", protocol=protocol),
            f"Mean ranks by {metric} {place}",
            headings,
            rows,
            caption=f"Wins and losses are those of {judged} against each method, over tasks and code "
            f"lengths; {rule}.",
            introduction="ranks the methods over all tasks and code lengths, weighing the datasets equally",
            caveats=wording.kept_copies(frame, ranks.columns),
        )


def _outcomes(tests: Tests, scores: pd.DataFrame, judged: str) -> tuple[dict[str, Counter[int]], bool]:
    """The judged row's outcomes against each other, and whether they are tested or only as printed."""
    own = where(scores, label=judged)[[*COLUMN, "mean"]].rename(columns={"mean": "own"})
    pairs = records(scores[scores["label"] != judged].merge(own))
    gaps = [tests.against(Cell.of(pair | {"label": judged}), pair["label"]) for pair in pairs]
    outcomes: dict[str, Counter[int]] = {}
    for pair, gap in zip(pairs, gaps, strict=True):
        lead = round(pair["own"] - pair["mean"], tests.frame.options.decimals)
        if gap or not any(gaps):
            outcomes.setdefault(pair["label"], Counter())[
                gap.outcome if gap else (lead > 0) - (lead < 0)
            ] += 1
    return outcomes, any(gaps)


def _rank_cell(ranks: pd.Series, label: str) -> TableCell:
    if pd.isna(rank := ranks[label]):
        return MISSING
    return TableCell(f"{rank:.2f}", rank=int(rank == ranks.min()), data={"": rank})


def leaderboard_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of each row's score beside its training time, best row first."""
    frame, metric = tests.frame, wording.metric_name(tests.frame.metric)
    for protocol, scores in _first_metric(frame, entry):
        scores = frame.at_one_length(frame.at_mildest(scores), entry)
        scores = in_task_blocks(frame, marked(tests, scores.dropna(subset="mean")))
        times = where(frame.means, quantity="fit_seconds").merge(scores[[*PLACE, "label", "block"]])
        times["cell"] = [time_cell(frame, time) for time in records(times)]
        lengths = sorted(scores["bits"].unique())
        cells = pd.concat(
            part.assign(
                heading=[
                    _board_heading(frame, row, title, position, len(entry.bits) > 1) for row in records(part)
                ]
            )
            for position, (part, title) in enumerate([(scores, metric), (times, "training (s)")])
        )
        headings, rows = pivot(frame, cells, with_notes=True)
        ranks = (
            scores.assign(rank=_ranks(frame, scores, "average"))
            .groupby(["block", "label"])["rank"]
            .mean()
            .fillna(float("inf"))
        )
        blocks = list(scores["block"].unique())
        rows.sort(key=lambda row: (blocks.index(row.block), ranks[row.block, row.label]))
        place = wording.on_datasets(frame, scores["dataset"], protocol)
        yield Table(
            wording.file_stem(frame, "leaderboard", protocol=protocol),
            f"{metric} and training time at {' or '.join(map(str, lengths))} bits {place}",
            headings,
            [replace(row, notes=row.notes + device_notes(frame, row.label)) for row in rows],
            caption=f"{wording.over_seeds(frame, with_deviation=True)} Rows are in order of mean rank. "
            f"{describe_times(frame)}",
            introduction=f"sets each method's {metric} beside its training time",
            caveats=_caveats(frame, scores),
        )


def _board_heading(frame: Frame, row: dict[str, Any], title: str, position: int, with_bits: bool) -> Heading:
    bits = wording.counted(row["bits"], "bit") if with_bits else ""
    group = wording.joined(wording.dataset_name(frame, row["dataset"]), bits, by=", ")
    return Heading(title, group, position=position, column=wording.joined(row["dataset"], bits, title))


def tuning_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of each tuned row beside the same method's untuned one."""
    frame, decimals = tests.frame, tests.frame.options.decimals
    plain = [row for row in frame.rows.values() if not (row.tuned or row.grid)]
    # Of several untuned rows, the nearest to the method's defaults stands for them.
    defaults = {
        row.label: min(same, key=lambda other: (len(other.defaults), other.label != other.title)).label
        for row in frame.rows.values()
        if row.tuned and (same := [other for other in plain if other.method == row.method])
    }
    for protocol, scores in _first_metric(frame, entry, complete=True) if defaults else []:
        tuned = where(scores, label=list(defaults))
        pairs = scores.merge(
            tuned.assign(label=tuned["label"].map(defaults), tuned=tuned["mean"])[[*PLACE, "label", "tuned"]]
        )
        cells = []
        for pair in records(by_length(frame, pairs)):
            before, after, length = pair["mean"], pair["tuned"], pair["heading"].title
            gain = wording.signed(after - before, decimals)
            cells += [
                pair
                | {
                    "heading": Heading("default", length),
                    "cell": TableCell(f"{before:.{decimals}f}", data={"": before}),
                },
                pair
                | {
                    "heading": Heading("tuned", length),
                    "cell": TableCell(
                        f"{after:.{decimals}f}", gain, data={"": after, "gain": after - before}
                    ),
                },
            ]
        if cells:
            metric, place = (
                wording.metric_name(frame.metric),
                wording.on_datasets(frame, pairs["dataset"], protocol),
            )
            yield Table(
                wording.file_stem(frame, "tuning", protocol=protocol),
                f"{metric} before and after tuning {place}",
                *pivot(frame, pd.DataFrame(cells)),
                caption=f"{wording.over_seeds(frame)} The gain stands after each tuned score.",
                introduction="shows what tuning on held-out training items adds to each method",
                caveats=wording.kept_copies(frame, pairs["dataset"]),
            )

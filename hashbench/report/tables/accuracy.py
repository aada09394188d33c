"""The tables of scores: side by side, summed up over datasets, tested, tuned, and beside training times."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from statistics import fmean

from hashbench.report import captions
from hashbench.report.scoreboard import Column, Measure, Scoreboard, Spread
from hashbench.report.statistics import PairedTest, describe_test, paired_tests
from hashbench.report.tables.diagnostics import describe_times, device_notes, time_cell
from hashbench.report.tables.layouts import method_row, method_rows, side_by_side, stacked, task_line_name
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell

_FAMILY = "a column's rows"


def score_cell(board: Scoreboard, spread: Spread) -> TableCell:
    """With no deviation if it rounds to nothing, or is not wanted."""
    decimals = board.options.decimals
    deviation = round(spread.deviation or 0, decimals) if board.options.deviations else 0
    aside = f"± {deviation:.{decimals}f}" if deviation else ""
    return TableCell(
        f"{spread.mean:.{decimals}f}", aside, data={"": spread.mean, "deviation": spread.deviation}
    )


def score_tables(board: Scoreboard, measure: Measure) -> Iterator[Table]:
    """One measure's scores: one table, unless its columns would not fit a page."""
    for layout in side_by_side(board, measure):
        rows = method_rows(board, layout.blocks, partial(_score_cells, board), with_notes=True)
        marked = any(cell.significant for row in rows for cell in row.cells)
        yield Table(
            captions.file_stem(board, measure.metric, protocol=measure.protocol),
            captions.title(board, captions.metric_name(measure.metric), measure.protocol, layout.datasets),
            layout.headings,
            rows,
            _short_caption(board, layout.datasets),
            captions.joined(
                captions.describe_protocol(board, measure, layout.datasets),
                _describe_misses(board, measure),
                f"† is by a {describe_test(board, _FAMILY)}." if marked else "",
            ),
            _score_caveats(board, layout.datasets),
        )


def _score_caveats(board: Scoreboard, datasets: list[str]) -> list[str]:
    gridded = any(row.grid for row in board.contenders.values())
    return captions.caveats(board, datasets) + ([captions.GRID_CAVEAT] if gridded else [])


def _short_caption(board: Scoreboard, datasets: list[str]) -> str:
    statistic = "Mean ± s.d." if board.options.deviations else "Mean"
    return captions.joined(
        captions.describe_seeds(board, statistic), captions.describe_database(board, datasets)
    )


def _score_cells(board: Scoreboard, column: Column) -> dict[str, TableCell]:
    quoted, ranked = board.quoted(column), board.ranked(column)
    # Ranked as printed, so that two numbers that look equal get the same mark.
    means = quoted | {label: scores.spread.mean for label, scores in ranked.items()}
    shown = {label: round(mean, board.options.decimals) for label, mean in means.items()}
    podium = sorted(set(shown.values()), reverse=True)[: min(2, len(shown) - 1)]
    best, tests = _against_best(board, column)
    spreads = {label: Spread(value, None) for label, value in quoted.items()}
    spreads |= {label: scores.spread for label, scores in board.scores(column).items()}
    cells = {}
    for label in board.contenders:
        rank = podium.index(shown[label]) + 1 if shown.get(label) in podium else 0
        cells[label] = replace(
            score_cell(board, spreads[label]) if label in spreads else MISSING,
            rank=rank,
            significant=label == best and rank == 1 and {test.outcome for test in tests} == {1},
            notes=captions.cell_notes(board, label, column),
        )
    return cells


def _against_best(board: Scoreboard, column: Column) -> tuple[str, list[PairedTest]]:
    ranked = board.ranked(column)
    best = max(ranked, key=lambda label: ranked[label].spread.mean, default="")
    return best, paired_tests(board, best, list(ranked), [column])


def _describe_misses(board: Scoreboard, measure: Measure) -> str:
    scores = board.results.scores
    same = (scores["metric"] == measure.metric) & (scores["protocol"] == measure.protocol)
    if (counts := scores.loc[same, "queries_without_hit"].dropna()).empty:
        return ""
    most = round(counts.max(), 1)
    return f"Queries with no hit: {f'at most {most:g} in a run' if most else 'none'}."


def significance_table(board: Scoreboard, measure: Measure) -> Table:
    """The tests behind the marks. It has no rows if nothing ran twice."""
    layout = stacked(board, measure)
    return Table(
        captions.file_stem(board, "paired-tests", protocol=measure.protocol),
        captions.title(board, "Paired tests", measure.protocol),
        layout.headings,
        method_rows(board, layout.blocks, partial(_test_cells, board)),
        f"Each row's {captions.metric_name(measure.metric)} less the best of its column, with the adjusted "
        "p-value.",
        f"The test is a {describe_test(board, _FAMILY)}.",
        captions.caveats(board),
    )


def _test_cells(board: Scoreboard, column: Column) -> dict[str, TableCell]:
    best, tests = _against_best(board, column)
    cells = {}
    for test in tests:
        if test.p_value is not None:
            p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.3f}"
            gap = captions.signed(-test.margin, board.options.decimals)
            cells[test.rival] = TableCell(gap, p_value, data={"": -test.margin, "p": test.p_value})
            cells[best] = TableCell("best", data={"": 0.0, "p": None})
    return cells


def summary_table(board: Scoreboard, measure: Measure) -> Table:
    """Mean ranks, and one row's wins, ties and losses against each other. It needs several datasets."""
    by_dataset = {dataset: board.columns(measure, dataset) for dataset in board.datasets}
    columns = [column for held in by_dataset.values() for column in held if board.ranked(column)]
    ranks = {dataset: _mean_ranks(board, held) for dataset, held in by_dataset.items()}
    overall = _averaged(list(ranks.values()))
    order = sorted(overall, key=overall.__getitem__) if len(by_dataset) > 1 and len(overall) > 1 else []
    judged = next((label for label in order if label in board.ours), order[0] if order else "")
    families = {label: paired_tests(board, judged, [label], columns) for label in order}
    tested = any(test.p_value is not None for tests in families.values() for test in tests)
    presence = Counter(label for column in columns for label in board.ranked(column))
    rows = []
    for label, tests in families.items():
        outcomes = Counter(test.outcome if tested else _lead_as_printed(board, test) for test in tests)
        cells = [_rank_cell(by_label, label) for by_label in (*ranks.values(), overall)]
        cells += [
            TableCell(str(outcomes[kind]), data={"": outcomes[kind]}) if tests else MISSING
            for kind in (1, 0, -1)
        ]
        partly = f"Ranked in only {presence[label]} of the {len(columns)} columns."
        rows.append(
            method_row(board, label, cells, notes=(partly,) if presence[label] < len(columns) else ())
        )
    headings = [Heading(title, "Mean rank") for title in (*by_dataset, "all")]
    headings += [Heading(title, judged) for title in ("wins", "ties", "losses")]
    rule = "a tie is a gap that is not significant" if tested else "these are untested, from one seed"
    return Table(
        captions.file_stem(board, "summary", protocol=measure.protocol),
        captions.title(board, f"Ranks by {captions.metric_name(measure.metric)}", measure.protocol),
        headings,
        rows,
        captions.joined(
            f"Wins and losses are those of {judged} against each row; {rule}.",
            captions.describe_database(board),
        ),
        captions.joined(
            "Rows are ranked in each task and at each code length, and each dataset weighs the same. Quoted "
            "rows and those with no code length take no part.",
            f"The test is a {describe_test(board, 'the columns of a pair of rows')}." if tested else "",
        ),
        captions.caveats(board),
    )


def _lead_as_printed(board: Scoreboard, test: PairedTest) -> int:
    margin = round(test.margin, board.options.decimals)
    return 1 if margin > 0 else -1 if margin < 0 else 0


def _mean_ranks(board: Scoreboard, columns: list[Column]) -> dict[str, float]:
    """Numbers that print alike share the mean of their ranks."""
    by_column = []
    for column in columns:
        ranked = board.ranked(column)
        shown = {label: round(scores.spread.mean, board.options.decimals) for label, scores in ranked.items()}
        order = sorted(shown.values(), reverse=True)
        by_column.append(
            {label: order.index(mean) + (1 + order.count(mean)) / 2 for label, mean in shown.items()}
        )
    return _averaged(by_column)


def _averaged(parts: list[dict[str, float]]) -> dict[str, float]:
    labels = dict.fromkeys(label for part in parts for label in part)
    return {label: fmean(part[label] for part in parts if label in part) for label in labels}


def _rank_cell(ranks: Mapping[str, float], label: str) -> TableCell:
    if label not in ranks:
        return MISSING
    return TableCell(
        f"{ranks[label]:.2f}", rank=int(ranks[label] == min(ranks.values())), data={"": ranks[label]}
    )


def leaderboard_table(board: Scoreboard, measure: Measure) -> Table:
    """Each row's score beside its training time, at each dataset's longest codes, best row first."""
    metric, rows, lengths = captions.metric_name(measure.metric), [], set()
    for line in board.task_lines:
        columns = {name: board.longest_column(measure, name, task) for name, task in line.items()}
        lengths |= {column.bits for column in columns.values()}
        ranks = _mean_ranks(board, list(columns.values()))
        scores = {name: _score_cells(board, column) for name, column in columns.items()}
        present = [
            label
            for label in board.contenders
            if any(by[label].text != MISSING.text for by in scores.values())
        ]
        for label in sorted(present, key=lambda label: ranks.get(label, float("inf"))):
            cells = []
            for name in board.datasets:
                seconds = board.trial_spread(label, columns[name], "fit_seconds") if name in line else None
                cells += [scores[name][label] if name in line else MISSING, time_cell(board, seconds)]
            notes = captions.row_notes(board, label) + device_notes(board, label)
            rows.append(method_row(board, label, cells, task_line_name(line), notes))
    bits = " or ".join(map(str, sorted(lengths)))
    return Table(
        captions.file_stem(board, "leaderboard", protocol=measure.protocol),
        captions.title(board, f"{metric} and training time at {bits} bits", measure.protocol),
        [Heading(title, name) for name in board.datasets for title in (metric, "training (s)")],
        rows,
        captions.joined(_short_caption(board, list(board.datasets)), "Rows are in order of mean rank."),
        captions.joined(captions.describe_protocol(board, measure), describe_times(board)),
        _score_caveats(board, list(board.datasets)),
    )


def tuning_table(board: Scoreboard, measure: Measure) -> Table:
    """Each tuned row beside the same method's untuned one. It has no rows without such a pair."""
    tuned = captions.tuned_labels(board)
    untuned = defaultdict(list)
    for label, row in board.contenders.items():
        if label not in tuned and not row.grid:
            untuned[row.method].append(label)
    # Of several untuned rows, the one with the method's own name is its default.
    pairs = {
        label: min(untuned[row.method], key=lambda other: other != board.contenders[other].title)
        for label in tuned
        if untuned[(row := board.contenders[label]).method]
    }
    layout, rows = stacked(board, measure), []
    for block, columns in layout.blocks.items():
        for label, default in pairs.items():
            cells = [
                cell for column in columns if column for cell in _tuning_cells(board, column, default, label)
            ]
            if any(cell != MISSING for cell in cells):
                rows.append(method_row(board, default, cells, block))
    return Table(
        captions.file_stem(board, "tuning", protocol=measure.protocol),
        captions.title(
            board, f"{captions.metric_name(measure.metric)} before and after tuning", measure.protocol
        ),
        [Heading(title, length.title) for length in layout.headings for title in ("default", "tuned")],
        rows,
        captions.joined(captions.describe_seeds(board), captions.describe_database(board)),
        "Parameters are tuned on held-out training items. The gain stands after each tuned score.",
        captions.caveats(board),
    )


def _tuning_cells(board: Scoreboard, column: Column, default: str, tuned: str) -> list[TableCell]:
    complete, decimals = board.complete(column), board.options.decimals
    if default not in complete or tuned not in complete:
        return [MISSING, MISSING]
    before, after = complete[default].spread.mean, complete[tuned].spread.mean
    gain = captions.signed(after - before, decimals)
    return [
        TableCell(f"{before:.{decimals}f}", data={"": before}),
        TableCell(f"{after:.{decimals}f}", gain, data={"": after, "gain": after - before}),
    ]

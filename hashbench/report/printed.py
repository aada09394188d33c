"""The numbers that a paper printed, beside ours, with a verdict on each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean, median
from typing import NamedTuple

from hashbench.core.errors import InputError
from hashbench.experiment.config.report_options import PrintedTable, printed_files, read_printed
from hashbench.experiment.results import Record
from hashbench.report import captions
from hashbench.report.scoreboard import Column, Scoreboard
from hashbench.report.tables.accuracy import score_cell
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow, lift_shared_notes

TOLERANCE = 0.01
NEAR = 0.02
NEAR_CHANCE = 0.08  # a printed number so close to chance is easy to meet
SPLIT_SLACK = 0.02  # papers round their shares, and count a few items differently

VERDICTS = ("matches", "differs", "not comparable", "not run")
RULE = (
    f"A cell matches if ours is within {TOLERANCE:g}, or within two deviations over seeds, of the printed "
    "number, and otherwise differs. It is not comparable (n/c) if the data, the protocol or the method is "
    "not the paper's."
)
REBUILT_VERDICTS = (f"within {TOLERANCE:g}", f"within {NEAR:g}", "further", "not comparable", "not run")
REBUILT_RULE = (
    "The features are rebuilt by the recipe of the paper's, and are not the paper's own. So no cell is said "
    "to match: each is placed by the distance of our mean from the printed number."
)
_TONES = {
    "matches": "good",
    "differs": "bad",
    REBUILT_VERDICTS[0]: "good",
    REBUILT_VERDICTS[1]: "good",
    "further": "bad",
}


@dataclass(frozen=True)
class Tally:
    """How the cells of one printed table fared."""

    source: str
    counts: dict[str, int]  # of cells, by verdict
    reasons: list[str]  # why some are not comparable
    rebuilt: bool = False  # whether the verdicts are REBUILT_VERDICTS
    near: int = 0  # cells on rebuilt features within NEAR
    chance: float | None = None
    finding: str = ""  # the distances on rebuilt features, in words


class PrintedComparison(NamedTuple):
    """One printed table beside ours."""

    table: Table
    tally: Tally


@cache
def bundled_tables(name: str) -> dict[str, PrintedTable]:
    """Those of a bundled file, by dataset. Any other name has none."""
    return read_printed(printed_files()[name].read_bytes(), name) if name in printed_files() else {}


def printed_comparisons(board: Scoreboard) -> Iterator[PrintedComparison]:
    """One for each dataset that the config's `printed` has numbers for."""
    if not (name := board.options.printed):
        return
    is_bundled = name in printed_files()
    if not is_bundled and name not in board.results.files:
        raise InputError(
            f"these results hold no {name}, which `report.printed` names. Run their config again."
        )
    tables = bundled_tables(name) if is_bundled else read_printed(board.results.files[name], name)
    for dataset, record in board.datasets.items():
        rebuilt = next(
            (table for table in tables.values() if table.rebuilt and table.rebuilt.name == dataset), None
        )
        if printed := rebuilt or tables.get(record["dataset"]["catalogue_name"]) or tables.get(dataset):
            obstacles = _data_obstacles(printed, record, rebuilt is not None, is_bundled)
            yield _Judge(board, printed, dataset, rebuilt is not None, obstacles).comparison()


def awaiting_data(printed: PrintedTable) -> PrintedComparison:
    """A printed table with nothing to put beside it."""
    rows = [
        TableRow(
            label,
            [cell for value in values for cell in (_printed_cell(value), _not_run(value))],
            captions.arrow(task),
        )
        for task, by_label in printed.values.items()
        for label, values in by_label.items()
    ]
    table = Table(
        "printed",
        f"{printed.source}, printed and ours",
        _headings(printed),
        rows,
        f"{captions.metric_name(printed.metric)}.",
    )
    return PrintedComparison(table, Tally(printed.source, _counts(rows, VERDICTS), []))


@dataclass(frozen=True)
class _Judge:
    board: Scoreboard
    printed: PrintedTable
    dataset: str
    rebuilt: bool
    obstacles: list[str]  # that all cells share

    def comparison(self) -> PrintedComparison:
        printed, rows, chances = self.printed, [], []
        for task, by_label in printed.values.items():
            for label, values in by_label.items():
                cells = [self._cell(label, task, *pair) for pair in zip(printed.bits, values, strict=True)]
                shared, ours = lift_shared_notes(cells)
                pairs = zip(map(_printed_cell, values), ours, strict=True)
                rows.append(
                    TableRow(label, [cell for pair in pairs for cell in pair], captions.arrow(task), shared)
                )
            by_length = [self._chance(task, bits) for bits in printed.bits]
            if any(cell != MISSING for cell in by_length):
                rows.append(
                    TableRow(
                        "Chance", [c for cell in by_length for c in (MISSING, cell)], captions.arrow(task)
                    )
                )
                chances += [float(cell.data[""] or 0) for cell in by_length if cell != MISSING]
        counts = _counts(rows, REBUILT_VERDICTS if self.rebuilt else VERDICTS)
        reasons = dict.fromkeys(
            note for row in rows for note in row.all_notes if note.startswith("Not comparable")
        )
        tally = Tally(
            printed.source, counts, list(reasons), self.rebuilt, chance=fmean(chances) if chances else None
        )
        if self.rebuilt:
            tally = self._with_distances(tally, rows)
        cells_by_verdict = f"Cells: {', '.join(f'{verdict} {n}' for verdict, n in counts.items() if n)}."
        subject = (
            f"{printed.source}, printed and ours on rebuilt features"
            if self.rebuilt
            else f"{printed.source}, printed and ours"
        )
        table = Table(
            "printed-rebuilt" if self.rebuilt else "printed",
            subject,
            _headings(printed),
            rows,
            captions.joined(
                f"{captions.metric_name(printed.metric)}.",
                tally.finding or cells_by_verdict,
                captions.describe_database(self.board, [self.dataset]),
            ),
            REBUILT_RULE if self.rebuilt else RULE,
            captions.caveats(self.board, [self.dataset]),
        )
        return PrintedComparison(table, tally)

    def _with_distances(self, tally: Tally, rows: list[TableRow]) -> Tally:
        placed = [
            (row.label, float(theirs.data[""] or 0), abs(float(ours.data["gap"] or 0)))
            for row in rows
            for theirs, ours in zip(row.cells[::2], row.cells[1::2], strict=True)
            if "gap" in ours.data
        ]
        if not placed:
            return tally
        closest, near = (sum(tally.counts[verdict] for verdict in REBUILT_VERDICTS[:n]) for n in (1, 2))
        parts = [
            f"{near} of the {sum(tally.counts.values())} cells are within {NEAR:g} of the print, and "
            f"{closest} within {TOLERANCE:g}.",
            f"The median distance is {median(gap for *_, gap in placed):.3f}.",
        ]
        if own := [gap for label, _, gap in placed if label == self.printed.proposed]:
            parts.append(f"The largest of {self.printed.proposed}'s is {max(own):.3f}.")
        if tally.chance is not None:
            weak = sum(value - tally.chance <= NEAR_CHANCE for _, value, _ in placed)
            parts.append(
                f"Chance is {tally.chance:.3f}. Agreement is weak evidence in the {weak} cells that were "
                f"printed within {NEAR_CHANCE:g} of it."
            )
        return replace(tally, near=near, finding=" ".join(parts))

    def _column(self, task: str, bits: int) -> Column | None:
        measures = [measure for measure in self.board.measures if measure.metric == self.printed.metric]
        if not measures:
            return None
        measure = max(measures, key=lambda measure: measure.protocol == self.printed.database_codes)
        return Column(measure, self.dataset, self.board.plainest_condition(self.dataset), task, bits)

    def _chance(self, task: str, bits: int) -> TableCell:
        """The score of the run's random codes."""
        column = self._column(task, bits)
        for label, scores in self.board.complete(column).items() if column else []:
            if self.board.contenders[label].method == "random":
                return score_cell(self.board, scores.spread._replace(deviation=None))
        return MISSING

    def _cell(self, label: str, task: str, bits: int, value: float | None) -> TableCell:
        column = self._column(task, bits)
        if value is None or column is None:
            return _not_run(value)
        if label not in (complete := self.board.complete(column)):
            return replace(_not_run(value), notes=captions.absence_notes(self.board, label, column))
        spread = complete[label].spread
        cell, gap = score_cell(self.board, spread), spread.mean - value
        obstacles = self.obstacles + self._protocol_obstacles(column)
        reconstructed = self.board.contenders[label].standing == captions.RECONSTRUCTION
        if reconstructed and not self.rebuilt:
            obstacles.append("our method is a reconstruction")
        if obstacles:
            notes = tuple(f"Not comparable: {obstacle}." for obstacle in obstacles)
            return replace(
                cell, aside="n/c", notes=notes, data={"": spread.mean, "verdict": "not comparable"}
            )
        if not self.rebuilt:
            verdict = "matches" if abs(gap) <= max(TOLERANCE, 2 * (spread.deviation or 0)) else "differs"
            return replace(
                cell, aside=verdict, tone=_TONES[verdict], data={"": spread.mean, "verdict": verdict}
            )
        verdict = REBUILT_VERDICTS[sum(abs(gap) > limit for limit in (TOLERANCE, NEAR))]
        return replace(
            cell,
            aside=captions.signed(gap, 3),
            tone=_TONES[verdict],
            notes=(captions.STANDINGS[captions.RECONSTRUCTION],) if reconstructed else (),
            data={"": spread.mean, "gap": gap, "verdict": verdict},
        )

    def _protocol_obstacles(self, column: Column) -> list[str]:
        measure, record, theirs = (
            column.measure,
            self.board.datasets[self.dataset],
            self.printed.database_codes,
        )
        other_divisor = "@" in measure.metric and measure.ap_divisor != "hits"
        other_ap = (
            other_divisor or measure.empty_queries != "zero" or measure.ties not in ("expected", "index")
        )
        whole = {"train_size": record["split"]["train"], "label_noise": 0, "missing": 0}
        obstacles = {
            f"the paper's database is taken to be {theirs}, not {measure.protocol}": measure.protocol
            != theirs,
            "AP is computed under other conventions": other_ap,
            "relevance is not by labels": self.board.relevance != "labels",
            "training saw other data": self.board.streams or any(whole[n] != v for n, v in column.condition),
            "copies of the queries were kept": (record.get("copies") or {}).get("action") == "kept",
        }
        return [obstacle for obstacle, applies in obstacles.items() if applies]


def _data_obstacles(printed: PrintedTable, record: Record, rebuilt: bool, is_bundled: bool) -> list[str]:
    dataset, split, obstacles = record["dataset"], record["split"], []
    if rebuilt and printed.rebuilt:
        if any(dataset[fact] != expected for fact, expected in printed.rebuilt):
            obstacles.append(f"this data was not made by the recipe for {dataset['name']}")
    elif is_bundled and not dataset["catalogue_name"]:
        obstacles.append(f"this data does not match the catalogue's {dataset['name']}")
    other_views = [
        f"{view} has {size} dimensions in the paper and {dataset['views'].get(view, 'none')} here"
        for view, size in printed.views.items()
        if dataset["views"].get(view) != size and not rebuilt
    ]
    if other_views:
        obstacles.append(f"other features ({'; '.join(other_views)})")
    other_counts = [
        f"{part} {size:,} in the paper and {split[part]:,} here"
        for part, size in printed.split.items()
        if abs(split[part] - size) > SPLIT_SLACK * size
    ]
    if other_counts:
        obstacles.append(f"another split ({'; '.join(other_counts)})")
    return obstacles


def _headings(printed: PrintedTable) -> list[Heading]:
    return [Heading(title, f"{bits} bits") for bits in printed.bits for title in ("printed", "ours")]


def _printed_cell(value: float | None) -> TableCell:
    return MISSING if value is None else TableCell(f"{value:.4f}", data={"": value})


def _not_run(printed: float | None) -> TableCell:
    return (
        MISSING
        if printed is None
        else replace(MISSING, aside="not run", data={"": None, "verdict": "not run"})
    )


def _counts(rows: list[TableRow], verdicts: tuple[str, ...]) -> dict[str, int]:
    found = Counter(cell.data.get("verdict") for row in rows for cell in row.cells)
    return {verdict: found[verdict] for verdict in verdicts}

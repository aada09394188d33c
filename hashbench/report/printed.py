"""The numbers that a paper printed, beside ours, with a verdict on each."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

from pydantic import BaseModel, ConfigDict
from ruamel.yaml import YAML

from hashbench.experiment.config.report_options import printed_files
from hashbench.methods.base import Standing
from hashbench.report import wording
from hashbench.report.scores import Column, Scores
from hashbench.report.tables.accuracy import DECIMALS, score_cell
from hashbench.report.tables.footnotes import absence_notes
from hashbench.report.tables.model import MISSING, Cell, Heading, Row, Table, lift_shared_notes

VERDICTS = ("matches", "differs", "not comparable", "not run")
TOLERANCE = 0.01
SPLIT_SLACK = 0.02  # papers round their shares, and count a few items differently
RULE = (
    f"A cell matches if ours is within {TOLERANCE:g}, or within two deviations over seeds, of the printed "
    "number, and otherwise differs. It is not comparable (n/c) if the data, the protocol or the method is "
    "not the paper's."
)
_TONES = {"matches": "good", "differs": "bad"}


class PrintedTable(BaseModel):
    """What a paper reports on one dataset, and the conditions under which ours is the same experiment."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    source: str
    metric: str
    database_codes: str
    bits: list[int]
    views: dict[str, int] = {}  # dimensions, where the paper gives them
    split: dict[str, int]  # counts of train, query and database
    values: dict[str, dict[str, list[float]]]  # task -> label -> a number for each code length


@dataclass(frozen=True)
class Tally:
    source: str
    counts: dict[str, int]  # of cells, by verdict
    reasons: list[str]  # why some are not comparable


@dataclass(frozen=True)
class PrintedComparison:
    table: Table
    tally: Tally


@cache
def _read(name: str) -> dict[str, PrintedTable]:
    document = YAML(typ="safe").load(printed_files()[name])
    shared = document["shared"]
    return {dataset: PrintedTable(**shared | own) for dataset, own in document["datasets"].items()}


def find_printed(name: str | None, dataset: str) -> PrintedTable | None:
    return _read(name).get(dataset) if name else None


def compare_results(scores: Scores) -> PrintedComparison | None:
    dataset = scores.provenance["dataset"]
    printed = find_printed(scores.options.printed, dataset["catalogue_name"] or dataset["name"])
    return compare_printed(printed, scores) if printed else None


def compare_printed(printed: PrintedTable, scores: Scores | None) -> PrintedComparison:
    """Without scores, every cell is `not run`."""
    rows, judged = [], []
    for task, by_label in printed.values.items():
        for label, values in by_label.items():
            theirs = [Cell(f"{value:.{DECIMALS}f}", data={"": value}) for value in values]
            ours = [
                _judge(printed, scores, label, task, bits, value) if scores else _not_run()
                for bits, value in zip(printed.bits, values, strict=True)
            ]
            judged += ours
            shared, ours = lift_shared_notes(ours)
            rows.append(
                Row(label, [cell for pair in zip(theirs, ours, strict=True) for cell in pair], task, shared)
            )
    tally = Counter(cell.data["verdict"] for cell in judged)
    counts = {verdict: tally[verdict] for verdict in VERDICTS}
    caption = wording.sentences(
        f"{wording.metric_name(printed.metric)}.",
        RULE * bool(scores),
        f"Cells: {', '.join(f'{verdict} {count}' for verdict, count in counts.items() if count)}.",
    )
    headings = [Heading(title, f"{bits} bits") for bits in printed.bits for title in ("printed", "ours")]
    reasons = [note for cell in judged if cell.data["verdict"] == "not comparable" for note in cell.notes]
    table = Table("printed", f"{printed.source}, printed and ours", caption, headings, rows)
    return PrintedComparison(table, Tally(printed.source, counts, list(dict.fromkeys(reasons))))


def _not_run(notes: tuple[str, ...] = ()) -> Cell:
    return replace(MISSING, aside="not run", notes=notes, data={"": None, "verdict": "not run"})


def _judge(printed: PrintedTable, scores: Scores, label: str, task: str, bits: int, value: float) -> Cell:
    measures = [measure for measure in scores.measures if measure.metric == printed.metric]
    if not measures or label not in scores.rows:
        return _not_run()
    measure = max(measures, key=lambda measure: measure.protocol == printed.database_codes)
    column = Column(measure, task, bits)
    sample = scores.complete_samples(column).get(label)
    if sample is None:
        return _not_run(absence_notes(scores, label, column))
    obstacles = _data_obstacles(printed, scores) + _cell_obstacles(printed, scores, label, column)
    close = abs(sample.mean - value) <= max(TOLERANCE, 2 * (sample.deviation or 0))
    verdict = "not comparable" if obstacles else "matches" if close else "differs"
    return replace(
        score_cell(sample),
        aside="n/c" if obstacles else verdict,
        tone=_TONES.get(verdict, ""),
        notes=tuple(f"Not comparable: {obstacle}." for obstacle in obstacles),
        data={"": sample.mean, "verdict": verdict},
    )


def _data_obstacles(printed: PrintedTable, scores: Scores) -> list[str]:
    dataset, split = scores.provenance["dataset"], scores.provenance["split"]
    obstacles = []
    if not dataset["catalogue_name"]:
        obstacles.append(f"this data does not match the catalogue's {dataset['name']}")
    other_views = [
        f"{view} has {size} dimensions in the paper and {dataset['views'].get(view, 'none')} here"
        for view, size in printed.views.items()
        if dataset["views"].get(view) != size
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


def _cell_obstacles(printed: PrintedTable, scores: Scores, label: str, column: Column) -> list[str]:
    measure, obstacles = column.measure, []
    if measure.protocol != printed.database_codes:
        obstacles.append(
            f"the paper's database is taken to be {printed.database_codes}, not {measure.protocol}"
        )
    other_divisor = "@" in measure.metric and measure.ap_divisor != "hits"
    if other_divisor or measure.empty_queries != "zero" or measure.ties not in ("expected", "index"):
        obstacles.append("AP is computed under other conventions")
    if scores.rows[label]["standing"] == Standing.RECONSTRUCTION:
        obstacles.append("our method is a reconstruction")
    return obstacles

"""The table of scores for the queries of each class."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from hashbench.report import wording
from hashbench.report.footnotes import cell_notes
from hashbench.report.frame import AT_THE_END, PLACE, Frame, records, where
from hashbench.report.tables.layout import score_cell
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.report.tables.scores import ranks_as_printed
from hashbench.report.verdicts import Tests
from hashbench.results.report_options import Entry


def class_scores(frame: Frame, entry: Entry) -> pd.DataFrame:
    """Return the first metric's mean and deviation for each class, by default at the longest codes."""
    classes = where(frame.table("classes"), metric=frame.metric, step=AT_THE_END)
    classes = frame.at_one_length(frame.at_mildest(frame.chosen(classes, entry)), entry)
    by_class = classes.groupby([*PLACE, "label", "class_name"], sort=False, as_index=False)
    means = by_class.agg(mean=("value", "mean"), deviation=("value", "std"))
    complete = frame.scores()[[*PLACE, "label", "complete"]]
    return frame.in_order(means.merge(complete))


def class_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make a table of each dataset's scores by class, with the methods across."""
    frame, metric = tests.frame, wording.metric_name(tests.frame.metric)
    by_table = class_scores(frame, entry).groupby(["dataset", "protocol"], sort=False)
    for (dataset, protocol), scores in by_table:
        labels, place = list(scores["label"].unique()), wording.on_datasets(frame, [dataset], protocol)
        yield Table(
            wording.file_stem(frame, "by-class", protocol=protocol),
            f"{metric} for the queries of each class {place}",
            [Heading(wording.row_name(frame, label), column=label) for label in labels],
            list(_class_rows(frame, scores, labels)),
            caption=wording.over_seeds(frame, with_deviation=True),
            introduction=f"breaks down the {metric} {place} by the class of the query",
            caveats=[*wording.trained_with(frame, scores), *wording.kept_copies(frame, [dataset])],
            stub="Class",
            ranked_within="row",
        )


def _class_rows(frame: Frame, scores: pd.DataFrame, labels: list[str]) -> Iterator[TableRow]:
    is_best = (ranks_as_printed(frame, scores, "dense", [*PLACE, "class_name"]) == 1) & (len(labels) > 1)
    by_row: dict[tuple[str, int, str], dict[str, TableCell]] = {}
    for score in records(scores.assign(rank=is_best.astype(int), notes=cell_notes(frame, scores))):
        notes = () if score["complete"] else score["notes"]
        cells = by_row.setdefault((score["task"], score["bits"], score["class_name"]), {})
        cells[score["label"]] = replace(score_cell(frame, score), rank=score["rank"], notes=notes)
    for (task, bits, name), cells in by_row.items():
        block = wording.place_name(frame, {"task": task, "bits": bits})
        in_order = [cells.get(label, MISSING) for label in labels]
        yield TableRow(name, in_order, block, name=wording.name_of(frame, name))

"""The tables of what was run: the datasets, each row's parameters, and what tuning chose."""

import json
from collections.abc import Iterator

from hashbench.report import footnotes, wording
from hashbench.report.frame import AT_THE_END, Frame, records, where
from hashbench.report.tables.layout import method_row
from hashbench.report.tables.model import MISSING, Heading, Table, TableCell, TableRow
from hashbench.report.verdicts import Tests
from hashbench.results.bibliography import dataset_references
from hashbench.results.provenance import distinct
from hashbench.results.report_options import Entry


def dataset_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of each dataset's size, split and features."""
    frame, rows = tests.frame, []
    for name in frame.chosen(frame.trials, entry)["dataset"].unique():
        dataset, split = frame.runs[name].dataset, frame.runs[name].split
        counts = (dataset.items, dataset.classes, split.train, split.query, split.database)
        features = ", ".join(
            f"{wording.name_of(frame, view)} {size:,}" for view, size in dataset.views.items()
        )
        cells = [TableCell(f"{count:,}", data={"": count}) if count else MISSING for count in counts]
        cells.append(TableCell(features))
        citation = ",".join(dataset_references(dataset)) if frame.options.citations else ""
        rows.append(TableRow(name, cells, name=wording.dataset_name(frame, name), citation=citation))
    yield Table(
        "datasets",
        "The datasets and their splits",
        [
            *map(Heading, ("Items", "Classes", "Training", "Queries", "Database")),
            Heading("Dimensions", prose=True),
        ],
        rows,
        introduction="gives the size of each dataset and of its split",
        stub="Dataset",
    )


def parameter_tables(tests: Tests, entry: Entry) -> Iterator[Table]:
    """Make the table of every parameter that each row was run with."""
    frame, by_dataset = tests.frame, {}
    for dataset, labels in frame.chosen(frame.trials, entry).groupby("dataset", sort=False)["label"]:
        by_dataset[dataset] = _parameter_texts(frame, dataset, set(labels))
    if len(alike := distinct(by_dataset.values())) == 1:
        blocks = {"": alike[0]}
    else:
        blocks = {wording.dataset_name(frame, dataset): texts for dataset, texts in by_dataset.items()}
    rows = []
    for block, texts in blocks.items():
        rows += [method_row(frame, label, [TableCell(text)], block) for label, text in texts.items()]
    yield Table(
        "parameters",
        "The parameters of each method",
        [Heading("Parameters", prose=True, wraps=True)],
        rows,
        caption="A parameter that is not listed is unused, or is chosen on the training items.",
        introduction="lists the parameters of each method",
        block_kind="dataset",
    )


def _parameter_texts(frame: Frame, dataset: str, labels: set[str]) -> dict[str, str]:
    texts = {}
    for row in frame.runs[dataset].rows:
        given = {name: value for name, value in row.parameters.items() if value is not None}
        if given and row.label in labels:
            texts[row.label] = wording.settings(frame, given)
    return texts


def tuned_value_tables(frame: Frame) -> Iterator[Table]:
    """Make the table of what `tune` chose for each fit, naming the seeds where they disagree."""
    trials = where(frame.trials, step=AT_THE_END, protocol=frame.protocols[0])
    tuned, rows = frame.in_order(trials[~trials["tuned"].isin(["", "{}"])]), []
    for _, fits in tuned.groupby(["dataset", "condition", "task", "bits", "label"], sort=False):
        seeds = fits.groupby("tuned", sort=False)["seed"].agg(list)
        chosen = "; ".join(
            wording.joined(
                wording.settings(frame, json.loads(values)),
                f"({footnotes.seed_list(held)})" if len(seeds) > 1 else "",
            )
            for values, held in seeds.items()
        )
        first = records(fits)[0]
        rows.append(method_row(frame, first["label"], [TableCell(chosen)], wording.place_name(frame, first)))
    yield Table(
        "tuned-values",
        f"Tuned values {wording.on_datasets(frame, frame.runs)}",
        [Heading("Chosen", prose=True, wraps=True)],
        rows,
        caption="They were chosen on held-out training items, for each seed.",
    )

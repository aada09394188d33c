"""The figures that show items: the photos that a few queries find, and a map of the codes."""

from base64 import b64decode
from collections.abc import Iterator

from hashbench.report import wording
from hashbench.report.figures.layout import rows_legend, shown_rows
from hashbench.report.figures.looks import OTHER_CLASSES, class_looks
from hashbench.report.figures.model import Chart
from hashbench.report.figures.panels import Panel, Series
from hashbench.report.frame import Frame, where
from hashbench.results.report_options import Entry

MOST_PHOTO_ROWS = 8


def top_results(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw each row's first results for a few queries."""
    tables = frame.results.tables
    found = frame.in_order(frame.at_one_length(shown_rows(frame, tables["found"], entry), entry))
    found = found.astype({"relevant": bool})
    for (dataset, task, bits), held in found.groupby(["dataset", "task", "bits"], sort=False):
        stored, labels = where(tables["photos"], dataset=dataset), list(held["label"].unique())
        photos = dict(zip(stored["item"], map(b64decode, stored["jpeg"]), strict=True))
        for start in range(0, len(labels), MOST_PHOTO_ROWS):
            by_query = where(held, label=labels[start : start + MOST_PHOTO_ROWS]).groupby("query", sort=False)
            place = wording.on_datasets(frame, [dataset])
            subject = f"results for {wording.task_name(frame, task)} at {bits} bits {place}"
            yield Chart(
                wording.slug(f"top-results-{dataset}-{task}"),
                f"Top {subject}",
                [Panel("photos", "", results, photos=photos) for _, results in by_query],
                rows_legend(frame),
                caption="Items are shown by their photos, the query first. A tick marks a relevant "
                "result. Ties are broken at random.",
                introduction=f"shows examples of the {subject}",
                caveats=_sampled_condition(frame, dataset),
                across=2,
            )


def code_map(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw a t-SNE map of each row's codes, with the views that share a code space overlaid."""
    maps = shown_rows(frame, frame.results.tables["maps"], entry)
    if not entry.bits:
        maps = maps[maps["bits"] == maps.groupby(["dataset", "label"])["bits"].transform("max")]
    maps = maps.assign(class_name=maps["class_name"].replace("", OTHER_CLASSES))
    for (dataset, items), held in maps.groupby(["dataset", "items"], sort=False):
        looks, lengths = class_looks(list(held["class_name"].unique())), sorted(held["bits"].unique())
        panels = []
        by_panel = frame.in_order(held).groupby(["label", "bits", "space"], sort=False)
        for (label, bits, space), points in by_panel:
            length = wording.counted(bits, "bit") if len(lengths) > 1 else ""
            title = wording.joined(
                wording.row_name(frame, label), wording.name_of(frame, space), length, by=", "
            )
            data = points.rename(columns={"label": "method", "class_name": "label"})
            columns = ["dataset", "view", "method", "bits", "label", "x", "y"]
            panels.append(Panel("cloud", title, data[columns], axis_names=frame.options.names))
        place = wording.on_datasets(frame, [dataset])
        subject = f"the {' or '.join(map(str, lengths))}-bit codes of the {items} {place}"
        yield Chart(
            wording.slug(f"code-map-{dataset}"),
            f"t-SNE of {subject}",
            panels,
            {name: Series(wording.name_of(frame, name), look) for name, look in looks.items()},
            caption="Colour gives the class.",
            introduction=f"visualises {subject} by t-SNE",
            caveats=_sampled_condition(frame, dataset),
        )


def _sampled_condition(frame: Frame, dataset: str) -> list[str]:
    """Items are kept from the first condition that a run lists, which need not be its mildest."""
    return wording.trained_with(frame, where(frame.trials, dataset=dataset).head(1))

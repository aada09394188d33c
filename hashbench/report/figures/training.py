"""The figures of how training went: each method's objective, and the terms that a loss logged."""

from collections.abc import Iterator

import pandas as pd

from hashbench.report import wording
from hashbench.report.figures.layout import shown_rows
from hashbench.report.figures.looks import plain_looks
from hashbench.report.figures.model import Chart
from hashbench.report.figures.panels import Panel, Series
from hashbench.report.frame import AT_THE_END, Frame, records, where
from hashbench.results.report_options import Entry


def convergence(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw each method's objective by iteration."""
    rounds = where(frame.table("objectives"), term="", step=AT_THE_END).assign(term="Objective")
    yield _chart(
        frame, entry, rounds, "Iteration", "Objective", "Convergence of training", "how the objective falls"
    )


def loss_terms(frame: Frame, entry: Entry) -> Iterator[Chart]:
    """Draw the terms of each loss by epoch."""
    rounds = where(frame.table("objectives"), step=AT_THE_END)
    subject = "each term of the loss"
    yield _chart(frame, entry, rounds[rounds["term"] != ""], "Epoch", "Loss", "Terms of the loss", subject)


def _chart(
    frame: Frame, entry: Entry, rounds: pd.DataFrame, x: str, y: str, title: str, subject: str
) -> Chart:
    """A panel for the first seed of each fit: of our rows if they have any, and otherwise of all."""
    rounds = frame.at_mildest(shown_rows(frame, rounds, entry))
    if not entry.rows and rounds["label"].isin(frame.ours).any():
        rounds = where(rounds, label=frame.ours)
    if not entry.bits:
        rounds = rounds[rounds["bits"] == rounds.groupby(["dataset", "label"])["bits"].transform("max")]
    rounds = rounds[rounds["seed"] == rounds.groupby(["dataset", "label"])["seed"].transform("first")]
    panels = []
    for _, fit in frame.in_order(rounds).groupby(["dataset", "label", "bits", "view"], sort=False):
        first = records(fit.head(1))[0]
        place = wording.place_name(frame, {name: first[name] for name in ("dataset", "bits")})
        data = fit[["dataset", "view", "bits", "label", "term", "round", "objective"]].rename(
            columns={"round": x, "objective": y}
        )
        if data[x].nunique() > 1:
            name = wording.joined(first["label"], wording.name_of(frame, first["view"]), place, by=", ")
            panels.append(Panel("plain", name, data, x, y, series="term"))
    looks = plain_looks(list(rounds["term"].unique()))
    return Chart(
        entry.kind,
        f"{title} {wording.on_datasets(frame, rounds['dataset'])}",
        panels,
        {term: Series(wording.name_of(frame, term), look) for term, look in looks.items()},
        caption="Each curve is from the first run.",
        introduction=f"shows {subject} during training",
        caveats=wording.trained_with(frame, rounds),
    )

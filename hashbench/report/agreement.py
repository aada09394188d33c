"""How near a run comes to the numbers that a paper printed: cell by cell, and over the whole table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hashbench.report.frame import AT_THE_END, PLACE, Frame, condition_name, records, where
from hashbench.results.printed_tables import PrintedTable, printed_files
from hashbench.results.provenance import RECONSTRUCTION

TOLERANCE = 0.01
NEAR = 0.02
NEAR_CHANCE = 0.08  # a printed number so close to chance is easy to meet
SPLIT_SLACK = 0.02  # papers round their shares, and count a few items differently
_ROUNDING = 1e-9

VERDICTS = ("matches", "differs", "not comparable", "not run")
REBUILT_VERDICTS = (f"within {TOLERANCE:g}", f"within {NEAR:g}", "further", "not comparable", "not run")


@dataclass(frozen=True)
class NearCells:
    """How many of some cells are within NEAR of the print, and how many the best constant would be."""

    cells: int
    near: int
    by_a_constant: int
    close: int  # within TOLERANCE

    @classmethod
    def of(cls, cells: pd.DataFrame) -> "NearCells":
        """Count them in a frame with `printed` and `gap`."""
        printed = np.sort(cells["printed"].to_numpy())
        # The best constant covers a window that begins at some printed number.
        window_ends = np.searchsorted(printed, printed + 2 * NEAR + _ROUNDING, side="right")
        covered = window_ends - np.arange(len(printed))
        near, close = (int(_is_within(cells, limit).sum()) for limit in (NEAR, TOLERANCE))
        return cls(len(cells), near, int(covered.max(initial=0)), close)


@dataclass(frozen=True)
class Miss:
    """The cells of one row that are further than TOLERANCE from the print. A gap is ours less the print."""

    label: str
    cells: int
    least_gap: float
    greatest_gap: float


@dataclass(frozen=True)
class Agreement:
    """How the cells of one printed table fared. All but `counts` is of the cells that are comparable."""

    source: str
    dataset: str
    rebuilt: bool  # whether the features were made again by the paper's recipe
    counts: dict[str, int]  # of cells, by verdict
    reasons: list[str]  # why some are not comparable
    every_cell: NearCells
    above_chance: NearCells | None  # of the cells printed more than NEAR_CHANCE above it, if chance is known
    misses: list[Miss]
    chance: float | None
    rank_correlation: float | None  # Spearman's

    @classmethod
    def of(cls, printed: PrintedTable, dataset: str, cells: pd.DataFrame) -> "Agreement":
        """Sum up what `judged_cells` gives."""
        rebuilt = _is_rebuilt(printed, dataset)
        compared = cells[~cells["verdict"].isin(["not comparable", "not run"])]
        knows_chance = len(compared) and compared["chance"].notna().all()
        well_above = compared[compared["printed"] > compared["chance"] + NEAR_CHANCE]
        missed = compared[~_is_within(compared, TOLERANCE)].groupby("label", sort=False)["gap"]
        verdicts = REBUILT_VERDICTS if rebuilt else VERDICTS
        return cls(
            source=printed.source,
            dataset=dataset,
            rebuilt=rebuilt,
            counts={name: int((cells["verdict"] == name).sum()) for name in verdicts},
            reasons=list(dict.fromkeys(reason for reasons in cells["obstacles"] for reason in reasons)),
            every_cell=NearCells.of(compared),
            above_chance=NearCells.of(well_above) if knows_chance else None,
            misses=[Miss(str(label), len(gaps), gaps.min(), gaps.max()) for label, gaps in missed],
            chance=float(compared["chance"].mean()) if knows_chance else None,
            rank_correlation=_rank_correlation(compared),
        )


def judged_cells(frame: Frame, dataset: str) -> pd.DataFrame:
    """Return each printed number of a dataset, with our `mean`, the `gap`, `chance`, and a `verdict`."""
    printed, name = frame.printed_tables[dataset], [*PLACE, "label"]
    means = where(frame.means, dataset=dataset, metric=printed.metric, step=AT_THE_END)
    theirs = where(means, origin="printed")[[*name, "mean"]].rename(columns={"mean": "printed"})
    ours = where(means, origin="run", quantity="score", complete=True)[[*name, "mean", "deviation"]]
    chance = where(means, quantity="chance").groupby(PLACE, as_index=False).agg(chance=("mean", "mean"))
    as_printed = pd.DataFrame(printed.cells(), columns=["task", "label", "bits"])
    cells = as_printed.merge(theirs).merge(ours, "left").merge(chance, "left")
    cells["gap"] = cells["mean"] - cells["printed"]
    rebuilt, shared = _is_rebuilt(printed, dataset), _data_obstacles(frame, dataset)
    cells["obstacles"] = [
        () if pd.isna(cell["mean"]) else (*shared, *_cell_obstacles(frame, cell, rebuilt))
        for cell in records(cells)
    ]
    return cells.assign(verdict=[_verdict(cell, rebuilt) for cell in records(cells)])


def _is_within(cells: pd.DataFrame, limit: float) -> pd.Series:
    return cells["gap"].abs() <= limit + _ROUNDING


def _rank_correlation(cells: pd.DataFrame) -> float | None:
    if len(cells) < 3 or cells[["printed", "mean"]].nunique().min() < 2:
        return None
    return float(cells["printed"].rank().corr(cells["mean"].rank()))


def _is_rebuilt(printed: PrintedTable, dataset: str) -> bool:
    return printed.rebuilt is not None and printed.rebuilt.name == dataset


def _verdict(cell: dict[str, Any], rebuilt: bool) -> str:
    if pd.isna(cell["mean"]):
        return "not run"
    if cell["obstacles"]:
        return "not comparable"
    distance = abs(cell["gap"]) - _ROUNDING
    if rebuilt:
        return REBUILT_VERDICTS[(distance > TOLERANCE) + (distance > NEAR)]
    return "matches" if distance <= TOLERANCE or distance <= 2 * cell["deviation"] else "differs"


def _cell_obstacles(frame: Frame, cell: dict[str, Any], rebuilt: bool) -> list[str]:
    printed, settings = frame.printed_tables[cell["dataset"]], frame.settings
    other_ap = (
        ("@" in printed.metric and settings.ap_divisor != "hits")
        or settings.empty_queries != printed.empty_queries
        or settings.ties not in ("expected", "index")
    )
    is_clean = cell["condition"] == condition_name(frame.clean_condition(cell["dataset"]))
    row = frame.rows[cell["label"]]
    their_codes = printed.row_codes.get(row.label, printed.database_codes)
    our_codes = row.protocol(cell["protocol"])
    obstacles = {
        f"the paper's database is taken to be {their_codes}, not {our_codes}": our_codes != their_codes,
        "AP is computed under other conventions": other_ap,
        "relevance is not by labels": settings.relevance != "labels",
        "training saw other data": frame.streams or not is_clean,
        "copies of the queries were kept": frame.runs[cell["dataset"]].copies.action == "kept",
        # On rebuilt features no cell is said to match, and these cells are the evidence on a reconstruction.
        "our method is a reconstruction": row.standing == RECONSTRUCTION and not rebuilt,
    }
    return [obstacle for obstacle, applies in obstacles.items() if applies]


def _data_obstacles(frame: Frame, name: str) -> list[str]:
    printed, dataset, split = frame.printed_tables[name], frame.runs[name].dataset, frame.runs[name].split
    obstacles = [] if printed.protocol_known else ["the paper's protocol is not known"]
    if printed.rebuilt and _is_rebuilt(printed, name):
        if any(getattr(dataset, fact) != expected for fact, expected in printed.rebuilt):
            obstacles.append(f"this data was not made by the recipe for {name}")
    else:
        if frame.options.printed in printed_files() and not dataset.catalogue_name:
            obstacles.append(f"this data does not match the catalogue's {name}")
        other_views = [
            f"{view} has {size} dimensions in the paper and {dataset.views.get(view, 'none')} here"
            for view, size in printed.views.items()
            if dataset.views.get(view) != size
        ]
        if other_views:
            obstacles.append(f"other features ({'; '.join(other_views)})")
    other_counts = [
        f"{part} {size:,} in the paper and {getattr(split, part):,} here"
        for part, size in printed.split.items()
        if abs(getattr(split, part) - size) > SPLIT_SLACK * size
    ]
    if other_counts:
        obstacles.append(f"another split ({'; '.join(other_counts)})")
    return obstacles

"""What moved between two runs: the regression gate for anyone's method."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from hashbench.core.errors import InputError
from hashbench.core.outputs import settled
from hashbench.report import wording
from hashbench.report.escaping import plain
from hashbench.results.io import PROVENANCE_FILE, read_provenance, read_table
from hashbench.results.merge import check_same_test
from hashbench.results.schema import AXES, CLEAN, KEY, TABLES

DEFAULT_TOLERANCE = 0.01
_ROUNDING = 1e-9  # the order of a sum moves a score by less
_NAMES_A_SCORE = (*KEY, "metric", "ties", "ap_divisor", "empty_queries")
_REQUIRED = ("label", "bits", "seed", "task", "metric", "value")
_MOST_LINES = 40
_OTHER_PROCESSOR = (
    "If the base was run on another kind of processor, run it again here: rounding moves scores."
)

Source: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True, repr=False)
class Changes:
    """Each score of either run, under `base` and `new` with their `change`. It prints as a summary."""

    scores: pd.DataFrame
    tolerance: float
    caveats: tuple[str, ...] = ()

    @property
    def moved(self) -> pd.DataFrame:
        """The scores that changed at all, the greatest fall first."""
        return self.scores[self.scores["change"].abs() > _ROUNDING].sort_values("change")

    @property
    def fallen(self) -> pd.DataFrame:
        """Those that fell by more than the tolerance."""
        return self.moved[self.moved["change"] < -self.tolerance - _ROUNDING]

    @property
    def gone(self) -> pd.DataFrame:
        """Those that only the base has."""
        return self.scores[self.scores["new"].isna()]

    @property
    def added(self) -> pd.DataFrame:
        """Those that only the new run has."""
        return self.scores[self.scores["base"].isna()]

    @property
    def passed(self) -> bool:
        """Whether no score fell past the tolerance or is gone."""
        return self.fallen.empty and self.gone.empty

    def __repr__(self) -> str:
        moved, fallen = self.moved, self.fallen
        others = moved.drop(fallen.index).sort_values("change", key=abs, ascending=False)
        sections = {f"Fell by more than {self.tolerance:g}": fallen, "Gone": self.gone, "Also moved": others}
        parts = [f"{title}:\n{self._listing(rows)}\n" for title, rows in sections.items() if len(rows)]
        n_base = len(self.scores) - len(self.added)
        verdict = "Passed" if self.passed else "Failed"
        counts = (
            f"{verdict}. Of {wording.counted(n_base, 'score')}, {len(moved):,} "
            f"moved, {len(fallen):,} fell by more than {self.tolerance:g} and {len(self.gone):,} vanished."
        )
        added = f"The new run adds {len(self.added):,}." if len(self.added) else ""
        advice = [_OTHER_PROCESSOR] if len(fallen) else []
        return "\n".join([*parts, *map(plain, self.caveats), *advice, wording.joined(counts, added)])

    def _listing(self, rows: pd.DataFrame) -> str:
        """Without the columns that say the same of every score."""
        telling = [
            name
            for name in rows
            if name in _REQUIRED or name not in _NAMES_A_SCORE or self.scores[name].nunique(dropna=False) > 1
        ]
        shown = (
            rows[telling]
            .head(_MOST_LINES)
            .map(lambda value: plain(value) if isinstance(value, str) else value)
        )
        text = shown.to_string(index=False, float_format="{:.4f}".format, na_rep="–")
        return f"{text}\nand {len(rows) - _MOST_LINES:,} more" if len(rows) > _MOST_LINES else str(text)


def compare_results(base: Source, new: Source, tolerance: float = DEFAULT_TOLERANCE) -> Changes:
    """Pair the scores of two runs, seed by seed. Each is a results folder, a results.csv or its DataFrame."""
    if not 0 <= tolerance < float("inf"):
        raise InputError(f"the tolerance must be a number of at least 0, not {tolerance}.")
    before, after = _scores(base, "the base"), _scores(new, "the new run")
    if before.empty:
        raise InputError(f"{_name(base, 'the base')} has no scores, so nothing could fail against it.")
    # A run that varies no noise and no absent views had none.
    for axis in CLEAN:
        if axis in before or axis in after:
            before, after = (
                table if axis in table else table.assign(**{axis: 0.0}) for table in (before, after)
            )
    for axis in set(AXES).intersection([*before, *after]):
        before, after = (
            table.assign(**{axis: table.get(axis, float("nan"))}).astype({axis: float})
            for table in (before, after)
        )
    key = [name for name in _NAMES_A_SCORE if name in before and name in after]
    sides = []
    for side, table, source in (("base", before, base), ("new", after, new)):
        if table.duplicated(key).any():
            label = table.loc[table.duplicated(key), "label"].iloc[0]
            raise InputError(f"{_name(source, side)} has a score of {label!r} twice. Give one run's results.")
        sides.append(table[[*key, "value"]].rename(columns={"value": side}))
    paired = sides[0].merge(sides[1], "outer", key)
    return Changes(paired.assign(change=paired["new"] - paired["base"]), tolerance, _caveats(base, new))


def _scores(source: Source, role: str) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        table = source
    else:
        path = Path(source)
        try:
            with settled(path):
                table = read_table(path / TABLES["scores"].file if path.is_dir() else path, "scores")
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot read the scores in {path}: {error}. Give a results folder or its results.csv."
            ) from None
    if absent := [name for name in _REQUIRED if name not in table]:
        raise InputError(
            f"{_name(source, role)} has no column {absent[0]!r}. Give a results folder or its results.csv, "
            "with commas between its columns."
        )
    return table.dropna(subset="value")


def _name(source: Source, role: str) -> str:
    return role if isinstance(source, pd.DataFrame) else str(source)


def _caveats(base: Source, new: Source) -> tuple[str, ...]:
    """Where both have their provenance, the data must be the same. Kept copies are named."""
    before, after = (
        read_provenance(Path(source)).datasets
        if not isinstance(source, pd.DataFrame) and (Path(source) / PROVENANCE_FILE).is_file()
        else {}
        for source in (base, new)
    )
    for name in before.keys() & after.keys():
        try:
            check_same_test(before[name], after[name])
        except InputError as error:
            raise InputError(f"{base} and {new} are not comparable: {error}") from None
    notes = ((name, run.copies.note) for held in (before, after) for name, run in held.items())
    return tuple(dict.fromkeys(f"{name}: {note}" for name, note in notes if note))

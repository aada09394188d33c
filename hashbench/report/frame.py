"""Every number of a run in one long frame. Each table, figure and verdict is a filter and a pivot of it.

A row of `numbers` is one seed's value. Its columns are PLACE, the conditions that the run varies, and:

    label, seed
    quantity   score, chance, queries_without_hit, or a time or count of the trial, such as fit_seconds
    metric     empty for the quantities that no metric changes
    origin     run, quoted or printed
    status     done, skipped or failed
    value      NaN unless the status is done

`means` has a row for all the seeds of each.
"""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import pandas as pd

from hashbench.core.errors import InputError
from hashbench.results.printed_tables import PrintedTable, bundled_tables, printed_files, read_printed
from hashbench.results.provenance import RowInfo
from hashbench.results.report_options import Entry
from hashbench.results.schema import CLEAN, CONDITIONS, Results

# Numbers may be compared with one another only if they have the same place.
PLACE = ["dataset", "condition", "step", "protocol", "task", "bits"]
AT_THE_END = 0  # the step of a number that has seen all its training items, whether or not they streamed

_OF_A_SCORE = {"value": "score", "chance": "chance", "queries_without_hit": "queries_without_hit"}
_OF_A_TRIAL = ["fit_seconds", "encode_seconds", "distinct_codes", "constant_bits"]
_CONDITION_NAMES = {
    "train_size": "{} training items",
    "label_noise": "label noise {}",
    "missing": "missing {}",
    "pair_noise": "pair noise {}",
}


def where(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """Return the rows that have these values. A list allows any of its values."""
    for column, value in wanted.items():
        table = table[table[column].isin(value) if isinstance(value, list) else table[column] == value]
    return table


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each row as a dict. `to_dict` takes several times as long over columns of text."""
    names = list(table.columns)
    return [
        dict(zip(names, row, strict=True))
        for row in zip(*(table[name].tolist() for name in names), strict=True)
    ]


def condition_name(values: dict[str, float]) -> str:
    """Name a setting of the conditions, as in `500 training items, label noise 0.4`."""
    return ", ".join(_CONDITION_NAMES[name].format(f"{value:,.12g}") for name, value in values.items())


class Frame:
    """A run's numbers, and the facts that give them their order and meaning."""

    def __init__(self, results: Results) -> None:
        self.results, self.runs = results, results.provenance.datasets
        self.options, self.settings = results.provenance.report, results.provenance.settings
        self.rows: dict[str, RowInfo] = {}
        for run in self.runs.values():
            self.rows |= {row.label: row for row in run.rows if row.label not in self.rows}
        self.metrics = list(dict.fromkeys(name for run in self.runs.values() for name in run.config.metrics))
        self.metric = self.metrics[0]  # claims, marks and figures use only this one
        self.protocols: list[str] = list(results.cells["protocol"].unique())
        self.conditions = [name for name in CONDITIONS if name in results.axes]
        self.streams = "step" in results.axes

    def table(self, name: str) -> pd.DataFrame:
        """Return a stored table with its `condition` named, and a stream's last step again as AT_THE_END."""
        table = self._with_condition(self.results.tables[name])
        if not self.streams:
            return table.assign(step=AT_THE_END)
        stream = ["dataset", *self.conditions, "seed"]
        last_steps = self.results.cells.groupby(stream, as_index=False)["step"].max()
        return pd.concat([table, table.merge(last_steps).assign(step=AT_THE_END)], ignore_index=True)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The stored cells: a row for each seed of each place and label."""
        return self.table("cells")

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """The long frame."""
        names = [*PLACE, *self.conditions, "label", "seed"]
        scores = self.table("scores").rename(columns=_OF_A_SCORE)
        measured = [
            scores.melt([*names, "metric"], list(_OF_A_SCORE.values()), "quantity"),
            where(self.trials, status="done").melt(names, _OF_A_TRIAL, "quantity").assign(metric=""),
        ]
        asked = pd.DataFrame(
            [(name, metric) for name, run in self.runs.items() for metric in run.config.metrics],
            columns=["dataset", "metric"],
        )
        unscored = self.trials.loc[self.trials["status"] != "done", [*names, "status"]].merge(asked)
        parts = [
            pd.concat(measured).dropna(subset="value").assign(origin="run", status="done"),
            unscored.assign(origin="run", quantity="score", value=float("nan")),
            self._from_papers(self._quoted(), "quoted"),
            self._from_papers(self._printed(), "printed"),
        ]
        return pd.concat([part for part in parts if len(part)], ignore_index=True)

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each number's `mean` and `deviation` over its `seeds`, in the order of the config.

        It is `complete` if no seed is missing. A mean over the survivors may flatter, so is never ranked.
        """
        names = [*PLACE, *self.conditions, "label", "quantity", "metric", "origin"]
        numbers = self.numbers.assign(failed=self.numbers["status"] == "failed")
        means = numbers.groupby(names, sort=False, as_index=False).agg(
            mean=("value", "mean"),
            deviation=("value", "std"),
            seeds=("value", "count"),
            trials=("value", "size"),
            failed=("failed", "any"),
        )
        return self.in_order(means.assign(complete=means["seeds"] == means["trials"]))

    def scores(self, metric: str | None = None, **wanted: Any) -> pd.DataFrame:
        """Return the mean scores that were run or quoted: by default the first metric's, at the end."""
        usual = {"quantity": "score", "origin": ["run", "quoted"], "step": AT_THE_END}
        return where(self.means, metric=metric or self.metric, **usual | wanted)

    def in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """Sort a table by dataset, condition, task, code length and row, as the config lists them."""
        listed: dict[str, Collection[Any]] = {
            "dataset": self.runs,
            "condition": self.trials["condition"].unique(),
            "task": [task for run in self.runs.values() for task in run.config.tasks],
            "label": self.rows,
        }

        def position(column: pd.Series) -> pd.Series:
            if column.name not in listed:
                return column
            return column.map({value: n for n, value in enumerate(dict.fromkeys(listed[column.name]))})

        by = [name for name in ("dataset", "condition", "task", "bits", "label") if name in table]
        return table.sort_values(by, key=position, kind="stable", ignore_index=True)

    def chosen(self, table: pd.DataFrame, entry: Entry) -> pd.DataFrame:
        """Return the part of a table that an entry of `tables` or `figures` asks for."""
        if entry.datasets:
            asked = {name.casefold() for name in entry.datasets}
            names = {name: {name.casefold(), run.dataset.label.casefold()} for name, run in self.runs.items()}
            table = where(table, dataset=[name for name in names if names[name] & asked])
        if entry.tasks and "task" in table:
            table = table[table["task"].str.casefold().isin([task.casefold() for task in entry.tasks])]
        if entry.bits and "bits" in table:
            table = where(table, bits=entry.bits)
        if entry.rows and "label" in table:
            labels = [label for label, row in self.rows.items() if any(map(row.answers_to, entry.rows))]
            table = where(table, label=labels)
        return table

    def at_mildest(self, table: pd.DataFrame) -> pd.DataFrame:
        """Keep each dataset's condition with the least noise and the most training items."""
        return table.merge(self._mildest[["dataset", "condition"]])

    def at_one_length(self, table: pd.DataFrame, entry: Entry) -> pd.DataFrame:
        """Keep the lengths that the entry names, or else the longest of those that most rows can make."""
        if entry.bits:
            return table
        scored = self.chosen(self.scores(), entry).dropna(subset="mean")
        counts = scored.groupby(["dataset", "task", "bits"], as_index=False).size()
        longest = counts.sort_values(["size", "bits"]).drop_duplicates(["dataset", "task"], keep="last")
        return table.merge(
            longest[[name for name in ("dataset", "task", "bits") if name in table]].drop_duplicates()
        )

    @cached_property
    def ours(self) -> list[str]:
        """The labels to emphasise. Of a method's variants, only the nearest to its defaults is ours."""
        names = self.options.ours
        asked = [row for row in self.rows.values() if (any(map(row.answers_to, names)) if names else row.own)]
        by_label = {name.casefold() for name in names}
        found = []
        for row in asked:
            departures = [len(other.defaults) for other in asked if other.method == row.method]
            is_nearest = len(row.defaults) == min(departures)
            is_one_of_many = bool(row.grid) and departures.count(min(departures)) > 1
            if row.label.casefold() in by_label or (is_nearest and not is_one_of_many):
                found.append(row.label)
        return found

    @cached_property
    def task_slots(self) -> dict[tuple[str, str], int]:
        """Which tasks stand side by side, by dataset and task: those of one name, or else of one kind."""
        slots: list[dict[str, str]] = []
        for dataset, run in self.runs.items():
            for task in run.config.tasks:
                free = [slot for slot in slots if dataset not in slot]
                same = [slot for slot in free if task in slot.values()]
                alike = [slot for slot in free if _is_alike(task, run.config.tasks, slot.values())]
                if same or alike:
                    (same or alike)[0][dataset] = task
                else:
                    slots.append({dataset: task})
        return {pair: number for number, slot in enumerate(slots) for pair in slot.items()}

    @cached_property
    def printed_tables(self) -> dict[str, PrintedTable]:
        """The table that the config's `printed` has for each dataset of the run."""
        name = self.options.printed or ""
        if name and name not in printed_files() and name not in self.results.files:
            raise InputError(
                f"these results hold no {name}, which `report.printed` names. Run their config again."
            )
        tables = (
            read_printed(self.results.files[name], name)
            if name in self.results.files
            else bundled_tables(name)
        )
        rebuilt = {table.rebuilt.name: table.on_rebuilt_data() for table in tables.values() if table.rebuilt}
        found = {
            dataset: rebuilt.get(dataset)
            or tables.get(run.dataset.catalogue_name or "")
            or tables.get(dataset)
            for dataset, run in self.runs.items()
        }
        return {dataset: table for dataset, table in found.items() if table}

    def clean_condition(self, dataset: str) -> dict[str, float]:
        """Return the value of each varied condition that leaves training alone."""
        clean = {"train_size": self.runs[dataset].split.train, **CLEAN}
        return {name: clean[name] for name in self.conditions}

    @cached_property
    def _mildest(self) -> pd.DataFrame:
        by = self.conditions[::-1]
        trials = self.trials.sort_values(by, ascending=[name != "train_size" for name in by])
        return trials.drop_duplicates("dataset")[["dataset", "condition", *self.conditions]]

    def _with_condition(self, table: pd.DataFrame) -> pd.DataFrame:
        if not self.conditions:
            return table.assign(condition="")
        settings = table[self.conditions].drop_duplicates()
        names = pd.Series(map(condition_name, records(settings)), settings.index, dtype=str)
        return table.merge(settings.assign(condition=names), "left")

    def _quoted(self) -> list[dict[str, Any]]:
        """A quoted score is of clean training, even if nothing else in the run is."""
        return [
            {"dataset": dataset, "label": row.label, **self.clean_condition(dataset), **quote.model_dump()}
            for dataset, run in self.runs.items()
            for row in run.rows
            for quote in row.quotes
            if quote.task in run.config.tasks and quote.bits in run.config.bits
        ]

    def _printed(self) -> list[dict[str, Any]]:
        """A printed score stands at the run's nearest place. `agreement` says if that is near enough."""
        found = []
        for dataset, table in self.printed_tables.items():
            (mildest,) = records(where(self._mildest, dataset=dataset).drop(columns="condition"))
            protocol = table.database_codes if table.database_codes in self.protocols else self.protocols[0]
            found += [
                mildest | {"protocol": protocol, "metric": table.metric} | cell for cell in table.cells()
            ]
        return found

    def _from_papers(self, rows: list[dict[str, Any]], origin: str) -> pd.DataFrame:
        if not rows:
            return pd.DataFrame()
        table = self._with_condition(pd.DataFrame(rows))
        return table.assign(step=AT_THE_END, seed=0, quantity="score", origin=origin, status="done")


def _is_alike(task: str, siblings: Collection[str], others: Collection[str]) -> bool:
    """Whether a task may stand beside others: they are of its kind, and none is a task of its own dataset."""
    return all(crosses_views(other) == crosses_views(task) and other not in siblings for other in others)


def crosses_views(task: str) -> bool:
    """Whether a task's queries and database are of different views."""
    query, _, database = task.partition("->")
    return query != database

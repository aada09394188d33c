"""The words of a report: names, captions, footnotes, and the protocol that a paper states in its text."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hashbench.experiment.results import Record
from hashbench.metrics.conventions import parse_metric
from hashbench.report.scoreboard import OUTSIDE_STANDING, Column, Condition, Measure, Scoreboard
from hashbench.report.statistics import describe_test

RECONSTRUCTION = "a reconstruction"
# By the value of each of the methods' standings. Those that need no footnote have none.
STANDINGS = {
    "checked against the original code": "",
    "written from the paper": "Written from the paper, with no original code to check it against.",
    RECONSTRUCTION: "A reconstruction, which may differ from the published method.",
    "its original loss on frozen features": "Its original loss on frozen features, not trained end to end.",
    "defined by hashbench": "Defined by hashbench, and not a published method.",
    "supplied by the user": "Supplied by the user.",
    OUTSIDE_STANDING: "Codes made elsewhere.",
}
CONDITION_NAMES = {
    "train_size": "Training items",
    "label_noise": "Share of noisy labels",
    "missing": "Share of items that lack a view",
}
GRID_CAVEAT = "Every point of a grid is scored on the queries, so the best one is not a tuned result."

_CONDITIONS = {"train_size": "{} training items", "label_noise": "label noise {}", "missing": "missing {}"}
_PROTOCOLS = {
    "encoded": "The database is encoded by the hash function of its view.",
    "learned": "Training items in the database keep the codes learned for them.",
}
_OTHER_CODES = {
    "encoded": "The database is encoded here, since there are no learned codes for it.",
    "learned": "The database has learned codes here, and was not encoded.",
    "learned+encoded": "Database items that the method did not train on are encoded.",
}
_DISTANCES = {"euclidean": "Euclidean distance", "inner-product": "inner product"}
_TIES = {
    "expected": "Ties in Hamming distance are averaged over all their orders.",
    "index": "Ties in Hamming distance stay in database order.",
    "optimistic": "Ties in Hamming distance put relevant items first.",
    "pessimistic": "Ties in Hamming distance put relevant items last.",
}
_DIVISORS = {
    "hits": "the relevant items {where}",
    "min": "the smaller of {size} and the number of relevant items",
    "relevant": "the number of relevant items in the database",
}
_EMPTY_QUERIES = {"zero": "scores 0", "skip": "is left out"}
_DEFINITIONS = {
    "hit": "A hit is at least one relevant item.",
    "ndcg": "NDCG has gain 2^s − 1 for s shared labels, a log2 discount, and the database's ideal order.",
    "acg": "ACG is the mean number of labels that a retrieved item shares with the query.",
    "wmap": "Weighted mAP averages, at each relevant item, the mean number of shared labels so far.",
}


def metric_name(metric: str) -> str:
    """As papers print it."""
    return parse_metric(metric).title


def arrow(task: str) -> str:
    """A task, for reading."""
    return task.replace("->", " → ")


def counted(number: int, noun: str) -> str:
    """Such as `1 bit` or `1,024 bits`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """Such as `a, b and c`."""
    *first, last = list(names) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def joined(*parts: str, by: str = " ") -> str:
    """Those of the parts that are not empty."""
    return by.join(part for part in parts if part)


def setting(value: Any) -> str:
    """A parameter's value, without a float's noise."""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def settings(values: Mapping[str, Any]) -> str:
    """Such as `mu = 10, k = 5`."""
    return ", ".join(f"{name} = {setting(value)}" for name, value in values.items())


def signed(margin: float, decimals: int) -> str:
    """A difference, with its sign."""
    return f"{margin:+z.{decimals}f}".replace("-", "−")


def slug(text: str) -> str:
    """Fit for a file's name or a LaTeX label."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower().replace("@", "-at-")).strip("-")


def file_stem(board: Scoreboard, *parts: str, protocol: str) -> str:
    """A table's or figure's name. The protocol is in it only where there are several."""
    return slug("-".join([*parts, protocol] if len(board.protocols) > 1 else parts))


def title(board: Scoreboard, subject: str, protocol: str = "", datasets: Sequence[str] = ()) -> str:
    """Of a table or figure on these datasets, or on all."""
    names = datasets or list(board.datasets)
    kept = any((board.datasets[name].get("copies") or {}).get("action") == "kept" for name in names)
    where = listed(names) if len(names) <= 4 else f"{len(names)} datasets"
    parts = (
        f"{subject} on {where}",
        protocol and f"{protocol} database",
        "copied queries kept" if kept else "",
    )
    return joined(*parts, by=", ")


def row_name(board: Scoreboard, label: str) -> str:
    """A row's label, which says so if the row is ours."""
    return f"{label} (ours)" if label in board.ours and not re.search(r"\bours\b", label, re.I) else label


def condition_name(condition: Condition) -> str:
    """Such as `500 training items, label noise 0.4`."""
    return ", ".join(_CONDITIONS[name].format(f"{value:,.12g}") for name, value in condition)


def place(board: Scoreboard, column: Column, *, with_bits: bool = True) -> str:
    """What tells a column from the others of its run."""
    dataset = column.dataset if len(board.datasets) > 1 else ""
    bits = counted(column.bits, "bit") if with_bits else ""
    return joined(dataset, arrow(column.task), condition_name(column.condition), bits, by=", ")


def caveats(board: Scoreboard, datasets: Iterable[str] = ()) -> list[str]:
    """The counts of duplicated and copied queries, which stand under every table in every format."""
    found = []
    for name in datasets or board.datasets:
        notes = _copy_notes(board.datasets[name])
        found += [f"{name}: {note}" if len(board.datasets) > 1 else note for note in notes]
    return found


def _copy_notes(record: Record) -> list[str]:
    if "copies" not in record:  # version 1 of the format had the counts only among its warnings
        return [warning for warning in record["warnings"] if "have a duplicate in" in warning]
    return [note] if (note := record["copies"]["note"]) else []


def describe_seeds(board: Scoreboard, statistic: str = "Mean") -> str:
    """How many seeds stand behind a number."""
    counts = sorted({len(record["seeds"]) for record in board.datasets.values()})
    if counts == [1]:
        return "One seed."
    return f"{statistic} of {counts[0] if len(counts) == 1 else f'{counts[0]} to {counts[-1]}'} seeds."


def describe_database(board: Scoreboard, datasets: Iterable[str] = ()) -> str:
    """Whether training saw the database: if so, a score also rewards memory."""
    names = list(datasets or board.datasets)
    by_share = defaultdict(list)
    for name in names:
        if (share := board.datasets[name]["split"].get("database_seen")) is None:
            continue
        seen = "the database" if share == 1 else f"{min(max(share, 0.01), 0.99):.0%} of the database"
        if share and "train_size" in board.condition_names:
            seen = f"up to {share:.0%} of the database"
        by_share[f"Training saw {seen}" if share else "Training never saw the database"].append(name)
    return " ".join(
        f"{lead}." if held == names else f"{lead} of {listed(held)}." for lead, held in by_share.items()
    )


def describe_data(board: Scoreboard, datasets: Iterable[str] = ()) -> str:
    """Features, preprocessing and split, for each dataset."""
    several = len(board.datasets) > 1
    names = datasets or board.datasets
    return " ".join(
        joined(f"On {name}:" if several else "", _describe_dataset(board, name)) for name in names
    )


def _describe_dataset(board: Scoreboard, name: str) -> str:
    record = board.datasets[name]
    dataset, split = record["dataset"], record["split"]
    views = listed(f"{view} ({dimensions:,}-d)" for view, dimensions in dataset["views"].items())
    steps = "; ".join(
        f"{view}: {', '.join(settings(step) if isinstance(step, dict) else step for step in chosen)}"
        for view, chosen in (record["config"].get("preprocess") or {}).items()
        if chosen
    )
    origin = "drawn for each seed" if split["drawn"] else f"the stored split “{split['description']}”"
    if split["drawn"]:
        origin = f"{origin} ({split['description']})"
    return joined(
        joined(f"The features are {views}", dataset["variant"], by=": ") + ".",
        steps and f"Preprocessing is fitted on training items ({steps}).",
        f"There are {split['query']:,} queries, {split['train']:,} training items and {split['database']:,} "
        f"database items, {'' if split['drawn'] else 'from '}{origin}.",
    )


def describe_ranking(board: Scoreboard, measure: Measure) -> str:
    """What is searched, and what counts as found."""
    return joined(_PROTOCOLS[measure.protocol], _describe_relevance(board), _TIES.get(measure.ties, ""))


def _describe_relevance(board: Scoreboard) -> str:
    if not isinstance(board.relevance, dict):
        return "Items are relevant if they share a label."
    return (
        f"The relevant items are a query's {board.relevance['neighbours']:,} nearest in the database, by "
        "Euclidean distance in its view, before preprocessing."
    )


def describe_metric(measure: Measure) -> str:
    """Whatever the metric's name leaves open."""
    metric = parse_metric(measure.metric)
    unit, size = metric.cutoff
    parts = [_DEFINITIONS.get(metric.kind, "")]
    if unit == "relevant":
        parts.append("R is each query's number of relevant items.")
    if metric.is_average_precision and measure.ap_divisor:
        if unit == "all":
            scope = "covers the whole ranking"
        elif unit == "relevant":
            scope = "divides by R"
        else:
            where, count = (
                (f"in the top {size}", size) if unit == "items" else ("within the radius", "their count")
            )
            scope = f"divides by {_DIVISORS[measure.ap_divisor].format(where=where, size=count)}"
        parts.append(f"AP {scope}, and a query with no hit {_EMPTY_QUERIES[measure.empty_queries]}.")
    elif unit == "radius":
        parts.append("A query that finds nothing within the radius scores 0.")
    return joined(*parts)


def describe_training(board: Scoreboard) -> str:
    """What conditions and streams do to training."""
    stream = next(iter(board.datasets.values()))["config"].get("stream")
    return joined(
        "Conditions change only what training sees; scoring uses the clean labels."
        if board.condition_names
        else "",
        f"Training items arrive {stream['chunk']:,} to a round; tables show the last round."
        if stream
        else "",
    )


def describe_protocol(board: Scoreboard, measure: Measure, datasets: Iterable[str] = ()) -> str:
    """All that a number depends on, besides its method."""
    return joined(
        describe_data(board, datasets),
        describe_training(board),
        describe_ranking(board, measure),
        describe_metric(measure),
    )


def protocol_paragraphs(board: Scoreboard, cited: Mapping[str, str]) -> dict[str, list[tuple[str, str]]]:
    """For a paper's text, by heading: pieces of text, each with the BibTeX key to cite after it, or "".

    `cited` has the key of each dataset and label that has one.
    """
    data = []
    for name, record in board.datasets.items():
        items, classes = record["dataset"]["items"], record["dataset"]["classes"]
        size = joined(f"{items:,} items", f"{classes:,} classes" if classes else "", by=" in ")
        about = joined(_describe_dataset(board, name), describe_database(board, [name]), *_copy_notes(record))
        data += [(f" The dataset {name}", cited.get(name, "")), (f" has {size}. {about}", "")]

    groups = {row.group: row for row in board.contenders.values() if row.quoted is None}
    methods = [(" We compare", "")]
    for position, (group, row) in enumerate(groups.items()):
        lead = "" if not position else " and" if position == len(groups) - 1 else ","
        methods.append((f"{lead} {group}", cited.get(row.label, "")))
    tuned = listed(dict.fromkeys(board.contenders[label].group for label in tuned_labels(board)))
    quotes = [
        f"The row {row.label} is quoted from {row.source.rstrip('.')}, and was not run."
        for row in board.contenders.values()
        if row.quoted is not None
    ]
    tuning = tuned and f"The parameters of {tuned} are tuned on held-out training items."
    methods.append((joined(".", tuning, describe_training(board), *quotes), ""))

    first, metrics = board.measures[0], {measure.metric: measure for measure in board.measures}
    repeated = any(len(record["seeds"]) > 1 for record in board.datasets.values())
    tests = f"A lead counts as significant by a {describe_test(board, 'the comparisons made')}."
    evaluation = joined(
        f" We report {listed(map(metric_name, metrics))}.",
        *(_PROTOCOLS[protocol] for protocol in board.protocols if len(board.protocols) == 1),
        "The database is searched both as encoded by the hash functions, and with the codes learned for "
        "training items."
        if len(board.protocols) > 1
        else "",
        _describe_relevance(board),
        _TIES.get(first.ties, ""),
        *(_named_if_several(measure, len(metrics)) for measure in metrics.values()),
        describe_seeds(board, "Each score is the mean") if repeated else "Each score is from one seed.",
        tests if repeated else "",
    )
    return {"Datasets": data, "Methods": methods, "Evaluation": [(evaluation, "")]}


def _named_if_several(measure: Measure, n_metrics: int) -> str:
    described = describe_metric(measure)
    several = n_metrics > 1 and described.startswith("AP ")
    return f"For {metric_name(measure.metric)}, {described}" if several else described


def tuned_labels(board: Scoreboard) -> list[str]:
    """The rows for which `tune` chose values."""
    cells = board.results.cells
    return list(cells.loc[~cells["tuned"].isin(["", "{}"]), "label"].unique())


def row_notes(board: Scoreboard, label: str) -> tuple[str, ...]:
    """What a reader must know about a row before trusting its numbers."""
    row = board.contenders[label]
    if row.quoted is not None:
        return (f"Quoted from {row.source.rstrip('.')}: not run here, and in no test.",)
    standing = STANDINGS.get(row.standing, row.standing and _sentence(row.standing.capitalize()))
    trains = row.standing != OUTSIDE_STANDING
    notes = {
        "Supervised: trained with labels.": row.supervised,
        standing: standing and not (row.own and label in board.ours),
        f"Ranked by {_DISTANCES.get(row.distance)}, not by Hamming distance.": row.distance != "hamming",
        "A reference whose size does not follow the code length, so it is not ranked.": not row.has_length,
        "Not online: refitted on all items so far at each round.": board.streams
        and trains
        and not row.online,
    }
    return tuple(note for note, applies in notes.items() if applies)


def absence_notes(board: Scoreboard, label: str, column: Column) -> tuple[str, ...]:
    """Why seeds are missing from a cell."""
    return _by_seeds(board.trials(label, column), _absence)


def cell_notes(board: Scoreboard, label: str, column: Column) -> tuple[str, ...]:
    """What a reader must know about a cell before trusting its number."""
    trials, scores = board.trials(label, column), board.scores(column).get(label)
    notes = _by_seeds(trials, _absence) + _by_seeds(trials, _remarks)
    if scores and len(scores.by_seed) < len(trials):
        notes += (f"From only {len(scores.by_seed)} of {len(trials)} seeds, and so not ranked.",)
    return notes


def tuned_values(trials: Sequence[Any]) -> str:
    """What `tune` chose, naming the seeds if they disagree."""
    seeds = defaultdict(list)
    for trial in trials:
        if chosen := json.loads(trial.tuned or "{}"):
            seeds[settings(chosen)].append(trial.seed)
    return "; ".join(
        f"{values} ({_seed_list(held)})" if len(seeds) > 1 else values for values, held in seeds.items()
    )


def _by_seeds(trials: Sequence[Any], describe: Callable[[Any], list[str]]) -> tuple[str, ...]:
    """Each remark once, naming its seeds unless it holds for all."""
    seeds = defaultdict(list)
    for trial in trials:
        for remark in describe(trial):
            seeds[remark].append(trial.seed)
    return tuple(
        _sentence(remark if len(held) >= len(trials) else f"{remark.rstrip('.')} ({_seed_list(held)})")
        for remark, held in seeds.items()
    )


def _absence(trial: Any) -> list[str]:
    return [] if trial.status == "done" else [f"{trial.status.capitalize()}: {trial.reason}"]


def _remarks(trial: Any) -> list[str]:
    if trial.status != "done":
        return []
    remarks = [] if trial.notes in ("", "[]") else [f"Note: {note}" for note in json.loads(trial.notes)]
    if trial.tuned not in ("", "{}"):
        remarks.append("Tuned on held-out training items.")
    if trial.database_codes != trial.protocol:
        remarks.append(_OTHER_CODES[trial.database_codes])
    if trial.distinct_codes == 1:
        remarks.append("Every database item has the same code.")
    return remarks


def _sentence(text: str) -> str:
    """With a full stop. The first letter is left alone: it may belong to a parameter's name."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _seed_list(seeds: Sequence[int]) -> str:
    return f"seed{'s' if len(seeds) > 1 else ''} {', '.join(map(str, seeds))}"

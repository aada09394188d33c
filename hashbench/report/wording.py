"""The names and sentences that captions share."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from hashbench.report.scores import Measure, Scores

_PROTOCOLS = {
    "encoded": "The database is encoded by the hash function of its view.",
    "learned": "Training items in the database keep the codes learned for them.",
}
_TIES = {
    "expected": "Ties in Hamming distance are averaged over all their orders.",
    "index": "Ties in Hamming distance stay in database order.",
    "optimistic": "Ties in Hamming distance put relevant items first.",
    "pessimistic": "Ties in Hamming distance put relevant items last.",
}
_DIVISORS = {
    "hits": "the relevant items in the top {0}",
    "min": "the smaller of {0} and the number of relevant items",
    "relevant": "the number of relevant items in the database",
}
_EMPTY_QUERIES = {"zero": "scores 0", "skip": "is left out"}


def metric_name(metric: str) -> str:
    return "mAP" + metric.removeprefix("map") if metric.startswith("map") else metric.capitalize()


def arrow(task: str) -> str:
    return task.replace("->", " → ")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(text: str) -> str:
    """With a full stop. The first letter is left alone: it may belong to a parameter's name."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def setting(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def settings(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {setting(value)}" for name, value in values.items())


def seed_list(seeds: Iterable[int]) -> str:
    names = [str(seed) for seed in seeds]
    return f"seed{'s' if len(names) > 1 else ''} {', '.join(names)}"


def dataset_name(scores: Scores) -> str:
    return str(scores.provenance["dataset"]["name"])


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def file_stem(scores: Scores, *parts: str, protocol: str = "") -> str:
    """The protocol is named only where there are several."""
    words = [*parts, protocol] if len(scores.protocols) > 1 else parts
    return slug("-".join(words).replace("@", "-at-"))


def heading(scores: Scores, subject: str, protocol: str) -> str:
    return f"{subject} on {dataset_name(scores)}, {protocol} database"


def describe_data(scores: Scores) -> str:
    dataset, split = scores.provenance["dataset"], scores.provenance["split"]
    views = ", ".join(f"{name} {dimensions}-d" for name, dimensions in dataset["views"].items())
    steps = "; ".join(
        f"{view}: {', '.join(settings(step) if isinstance(step, dict) else step for step in listed)}"
        for view, listed in (scores.provenance["config"].get("preprocess") or {}).items()
        if listed
    )
    return sentences(
        f"Features: {views}{f' ({dataset_variant})' if (dataset_variant := dataset['variant']) else ''}.",
        steps and f"Preprocessing, fitted on training items: {steps}.",
        f"Split: {split['description']} ({split['query']:,} queries, {split['train']:,} training items, "
        f"{split['database']:,} in the database).",
    )


def describe_ranking(measure: Measure) -> str:
    return sentences(
        _PROTOCOLS[measure.protocol], "Items are relevant if they share a label.", _TIES.get(measure.ties, "")
    )


def describe_measure(measure: Measure) -> str:
    if not measure.is_average_precision or not measure.ap_divisor:
        return describe_ranking(measure)
    cut_off = measure.metric.partition("@")[2]
    scope = (
        f"divides by {_DIVISORS[measure.ap_divisor].format(cut_off)}"
        if cut_off
        else "covers the whole ranking"
    )
    empty = _EMPTY_QUERIES[measure.empty_queries]
    return f"{describe_ranking(measure)} AP {scope}, and a query with no hit {empty}."


def describe_seeds(scores: Scores, statistic: str = "Mean") -> str:
    count = len(scores.provenance["seeds"])
    return "One seed." if count == 1 else f"{statistic} over {count} seeds."


def run_facts(scores: Scores) -> dict[str, str]:
    """What it takes to repeat a run."""
    provenance = scores.provenance
    dataset = provenance["dataset"]
    facts = {
        "Dataset": f"{dataset['name']}: {dataset['items']:,} items in {dataset['classes']:,} classes",
        "Source": dataset["source"],
        "Fingerprint": dataset["fingerprint"],
        "Seeds": ", ".join(map(str, provenance["seeds"])),
        "Versions": ", ".join(f"{name} {version}" for name, version in provenance["versions"].items()),
    }
    return {name: fact for name, fact in facts.items() if fact}

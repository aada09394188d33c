"""The runs of the original code that original_scores.yaml records."""

from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

from hashbench.methods.registry import find_method


@dataclass(frozen=True)
class OriginalRun:
    label: str
    method: str
    params: dict
    source: str  # as Markdown
    dataset: str
    bits: int
    seconds: float
    seeds: int
    tolerances: dict  # for each cell, its own least tolerance or None
    scores: dict  # for each cell, the mean and the deviation of one run

    def our_model(self, seed):
        return find_method(self.method)(n_bits=self.bits, seed=seed, **self.params)


def original_runs():
    for entry in YAML(typ="safe").load(Path(__file__).with_suffix(".yaml")):
        source = entry.get("source") or (
            "[{repository}](https://github.com/{repository}/tree/{commit}) at `{commit:.10}`".format(**entry)
        )
        method = entry["label"], entry["method"], entry.get("params", {}), source
        for dataset, runs in entry["datasets"].items():
            for place, (bits, seconds) in enumerate(zip(runs["bits"], runs["seconds"], strict=True)):
                scores = {cell: tuple(values[place]) for cell, values in runs["scores"].items()}
                tolerances = dict.fromkeys(scores, entry.get("tolerance")) | entry.get("cell_tolerances", {})
                yield OriginalRun(*method, dataset, bits, seconds, runs.get("seeds", 3), tolerances, scores)

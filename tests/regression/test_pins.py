"""Every method's mAP is held by the gate that users put on their own: a config, a baseline and `compare`."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from hashbench import compare_results
from hashbench.datasets import save_dataset
from hashbench.datasets.importing.reading import read_sources
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.rows import expand_rows
from hashbench.experiment.runner import RunOptions, run_experiment
from hashbench.methods.registry import BUILT_IN

EXPERIMENT = load_experiment(Path(__file__).with_name("pins.yaml"))
ROWS = expand_rows(EXPERIMENT.config, EXPERIMENT.origins)
PINS = pd.read_csv(Path(__file__).with_name("pins.csv"))

# Another processor rounds differently, which flips a few bits that lie near their thresholds.
TOLERANCE = 0.002
# These amplify rounding by their nature, as docs/methods.md explains.
# Each tolerance is above the method's spread, which benchmarks/studies/rounding.py measures.
WIDER_TOLERANCES = {"prh": 0.0166, "cdh": 0.0166, "hcch": 0.0068, "tdh": 0.0022}


@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.label)
@pytest.mark.parametrize("part", EXPERIMENT.parts, ids=lambda part: part.config.dataset)
def test_map_is_as_pinned(part, row, real_file):
    for package in row.hasher.required_packages:
        pytest.importorskip(package)
    if part.config.dataset == "wiki":
        save_dataset(read_sources([real_file("wiki/wikiData.mat")], "wiki").dataset)
    config = part.config.model_copy(update={"methods": [row.entry.model_copy(update={"label": row.label})]})
    now = run_experiment(replace(EXPERIMENT, parts=[replace(part, config=config)]), RunOptions(jobs=1)).scores
    pinned = PINS[(PINS["dataset"] == part.config.dataset) & (PINS["label"] == row.label)]

    for base, new in [(pinned, now), (now, pinned)]:  # a rise is a change too
        changes = compare_results(base, new, WIDER_TOLERANCES.get(row.method_name, TOLERANCE))
        assert changes.passed, f"{changes}\nIf the change is meant, refresh the pins with `make pins`."


def test_every_method_is_pinned_on_both_datasets():
    pinned = PINS.groupby("dataset")["method"].agg(set).to_dict()
    assert pinned == {"mfeat": set(BUILT_IN), "wiki": set(BUILT_IN)}

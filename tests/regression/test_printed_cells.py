"""Cells that other papers print on Wiki's standard features, trained again and held against the print."""

import pytest

from hashbench.datasets import save_dataset
from hashbench.datasets.importing.reading import read_sources
from hashbench.experiment.config.loading import bundled_configs, load_experiment
from hashbench.experiment.runner import RunOptions, run_experiment
from hashbench.report.agreement import judged_cells
from hashbench.report.frame import Frame


# SCM draws no random numbers. The others are held by one seed, which varies more than a mean of five.
@pytest.mark.parametrize(
    ("config", "row", "tolerance"),
    [
        ("mandal2017-wiki", "SCM", 0.002),
        ("mandal2017-wiki", "CMFH", 0.025),
        ("mandal2017-wiki", "SMFH", 0.025),
        ("mandal2017-wiki", "SePH-rnd", 0.025),
        ("ma2016dash-wiki", "CMFH", 0.025),
        ("ma2017-wiki", "CMFH", 0.025),
    ],
)
def test_a_row_at_32_bits_is_near_the_print(config, row, tolerance, real_file, trained):
    save_dataset(read_sources([real_file("wiki/wikiData.mat")], "wiki").dataset)
    experiment = load_experiment(bundled_configs()[config], {"seeds": [0], "bits": [32]})
    results = run_experiment(experiment, RunOptions(jobs=1, only=(row,)))
    cells = judged_cells(Frame(results), "wiki").dropna(subset="mean")
    assert cells["obstacles"].tolist() == [(), ()]
    assert cells["gap"].abs().max() <= tolerance

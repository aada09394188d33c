"""docs/reproduction.md makes the datasets behind results/ as the catalogue does."""

from pathlib import Path

import pytest

from hashbench.datasets.catalogue import RECIPES
from hashbench.experiment.config.loading import bundled_configs, load_experiment

ROOT = Path(__file__).parents[3]
DATASETS = {
    dataset
    for name, path in bundled_configs().items()
    if (ROOT / "results" / name).is_dir()
    for dataset in load_experiment(path).datasets
}


@pytest.mark.parametrize("dataset", sorted(DATASETS - {"mfeat"}))
def test_the_page_has_the_command_that_makes_a_dataset(dataset):
    page = (ROOT / "docs/reproduction.md").read_text(encoding="utf-8")
    endings = [" ".join(line.split()[2:]) for line in page.replace("\\\n", "").splitlines()]
    options = RECIPES[dataset].options if dataset in RECIPES else ""
    wanted = (f"fetch {dataset}", f"--name {dataset} {options}".strip())
    assert any(ending.endswith(wanted) for ending in endings)

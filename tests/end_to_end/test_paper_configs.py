"""The bundled configs agree with the printed numbers and the claims, and run to the end."""

from dataclasses import replace

import pytest

from hashbench.datasets.catalogue import CATALOGUE
from hashbench.datasets.split_specs import DrawnSplit, PerClass
from hashbench.experiment.config.loading import bundled_configs, load_experiment
from hashbench.experiment.rows import expand_rows
from hashbench.methods.parameters import given_name
from hashbench.report.agreement import SPLIT_SLACK
from hashbench.report.document import Report
from hashbench.results.printed_tables import bundled_tables
from tests.oracles.generated_papers import paper_configs, run_on_generated

EXPERIMENTS = {name: load_experiment(path) for name, path in bundled_configs().items()}
WITHOUT_DATA = ("nus-wide", "mirflickr", "pascal-voc", "xmedia")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_config_has_every_row_and_column_that_it_is_judged_on(name):
    config = EXPERIMENTS[name].config
    rows = {row.label: row for row in expand_rows(config, EXPERIMENTS[name].origins)}
    for claim in config.report.claims:
        assert {claim.better, *claim.than} <= rows.keys()
    tables = bundled_tables(config.report.printed or "")
    rebuilt = {table.rebuilt.name: table.on_rebuilt_data() for table in tables.values() if table.rebuilt}
    if printed := (tables | rebuilt).get(config.dataset):
        assert config.empty_queries == printed.empty_queries
        assert (config.metrics, config.database_codes) == ([printed.metric], [printed.database_codes])
        assert (config.bits, config.tasks) == (printed.bits, list(printed.values))
        for label in {cell["label"] for cell in printed.cells()}:
            codes = printed.row_codes.get(label, printed.database_codes)
            assert rows[label].protocols(config) == (codes,)
        entry = CATALOGUE.get(config.dataset) or printed.rebuilt
        split = getattr(entry, "splits", {}).get(config.split, config.split)
        if isinstance(split, DrawnSplit):  # a stored split is checked when it is run
            assert count(split.query, entry) == pytest.approx(printed.split["query"], rel=SPLIT_SLACK)


@pytest.mark.parametrize("name", [name for name, each in EXPERIMENTS.items() if each.config.report.printed])
def test_a_row_beside_a_print_is_tuned_over_all_that_its_method_declares(name):
    """A range of the config's own could be narrowed until the scores meet the print."""
    for row in expand_rows(EXPERIMENTS[name].config, EXPERIMENTS[name].origins):
        if isinstance(row.entry.tune, dict) and row.entry.tune:
            declared = {
                given_name(row.hasher, key): values for key, values in row.hasher.search_space.items()
            }
            assert row.entry.tune == declared


def count(amount, dataset):
    if isinstance(amount, PerClass):
        return amount.per_class * dataset.classes
    return amount if isinstance(amount, int) else amount * dataset.items


@pytest.mark.parametrize(
    "name", [name for name, e in EXPERIMENTS.items() if e.config.dataset in WITHOUT_DATA]
)
def test_a_config_runs_to_the_end_on_a_little_generated_data(name, tmp_path, trained):
    config, entry = EXPERIMENTS[name].config, paper_configs()[name]
    small = replace(entry, items=200, views={view: min(size, 40) for view, size in entry.views.items()})
    split = {"query": 20, "train": 100, "database": "rest" if name.startswith("thh") else "train"}
    results = run_on_generated(name, small, tmp_path, 1, split=split, seeds=[0], bits=[16])
    assert set(results.cells["status"]) == {"done"}
    assert set(results.scores["dataset"]) == {f"generated-200x{entry.classes}"}
    report = Report(results)
    assert report.agreements == []
    assert [claim.verdict != "not run" for claim in report.findings] == [True] * len(config.report.claims)

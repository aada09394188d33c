import errno
from dataclasses import replace
from pathlib import Path

import pytest

from hashbench.datasets import save_dataset

ROWS = ["ITQ", "CMFH"]


@pytest.fixture
def first(run, trained):
    results = run(methods=ROWS)
    assert trained == ROWS
    trained.clear()
    return results


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"metrics": ["precision@5", "map"]},
        {"ties": "index"},
        {"tasks": ["image->image", "text->image"], "database_codes": "learned"},
        {"methods": [{"name": "itq", "label": "Renamed", "params": {"rounds": 50}}]},
    ],
)
def test_what_leaves_codes_alone_retrains_nothing(run, first, trained, change):
    assert len(run(**{"methods": ROWS} | change).scores)
    assert trained == []


@pytest.mark.parametrize(
    ("change", "retrained"),
    [
        ({"bits": [8, 16]}, ROWS),
        ({"seeds": [0, 1]}, ROWS),
        ({"split": {"query": 30, "database": "train"}}, ROWS),
        ({"preprocess": {"image": "l2"}}, ROWS),
        ({"preprocess": {"text": "l2"}}, ["CMFH"]),
        ({"methods": [{"name": "itq", "params": {"rounds": 49}}, "cmfh"]}, ["ITQ"]),
    ],
)
def test_what_changes_codes_retrains_those_trials_alone(run, first, trained, change, retrained):
    run(**{"methods": ROWS} | change)
    assert trained == retrained


def test_cached_scores_follow_the_conventions_asked_for(run, first):
    lowest, highest = (run(methods=ROWS, ties=ties).scores["value"] for ties in ("pessimistic", "optimistic"))
    assert ((lowest < first.scores["value"]) & (first.scores["value"] < highest)).all()


def test_one_changed_feature_retrains_the_trials_that_saw_it(run, first, trained, toy):
    text = toy.views["text"].copy()
    text.data[-1] += 1
    save_dataset(replace(toy, views=toy.views | {"text": text}), replace=True)
    run(methods=ROWS)
    assert trained == ["CMFH"]


def test_editing_a_plugin_or_its_helper_retrains_its_rows_alone(run, trained, plugin):
    helper = plugin.path.with_name("mine_helper.py")
    helper.write_text("SCALE = 1")
    source = plugin.path.read_text().replace(
        "return self.signal", "from mine_helper import SCALE\n        return SCALE"
    )
    plugin.path.write_text(source)
    methods = ["itq", plugin.name]
    before = run(methods=methods)
    helper.write_text("SCALE = 0")  # as long as before, and within the same second
    after = run(methods=methods)
    plugin.path.write_text(source + "\n# a thought")
    run(methods=methods)

    assert trained == ["ITQ", "Mine", "Mine", "Mine"]
    assert before.cells["distinct_codes"][1] > after.cells["distinct_codes"][1] == 1


def flip_a_bit(content):
    return content[:-9] + bytes([content[-9] ^ 1]) + content[-8:]


@pytest.mark.parametrize("damage", [flip_a_bit, lambda content: content[:-1], lambda content: b""])
def test_a_damaged_entry_is_computed_again(run, first, trained, tmp_path, damage):
    for path in tmp_path.glob("cache/*/itq/*"):
        path.write_bytes(damage(path.read_bytes()))
    assert run(methods=ROWS).scores.equals(first.scores)
    assert trained == ["ITQ"]


def test_an_entry_under_another_name_is_not_believed(run, first, tmp_path):
    (ours,), (theirs,) = (list(tmp_path.glob(f"cache/*/{method}/*.scores")) for method in ("itq", "cmfh"))
    ours.write_bytes(theirs.read_bytes())
    assert run(methods=ROWS).scores.equals(first.scores)


def test_a_full_cache_disk_costs_only_the_cache(run, first, trained, cli, monkeypatch, tmp_path):
    def write_half(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    cli("cache", "clear")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert run(methods=ROWS).scores.equals(first.scores)
    assert trained == ROWS
    assert not list(tmp_path.glob("cache/*/*/*"))


def test_a_failure_is_tried_again(run, trained, plugin):
    for _ in range(2):
        assert run(methods=[{"name": plugin.name, "params": {"fault": "raise"}}], seeds=[0, 1]).failed
    assert [seed for *_, seed in plugin.started()] == [0, 1, 1]


def test_dry_run_and_the_cache_command_show_what_is_kept(cli, first, trained, tmp_path):
    config = tmp_path / "more.yaml"
    config.write_text("{dataset: toy, bits: 8, seeds: [0, 1, 2], tasks: image->image, methods: [itq, cmfh]}")

    def lines(*arguments):
        return [line.split() for line in cli(*arguments).stdout.splitlines()]

    assert lines("run", config, "--dry-run")[1:] == [["ITQ", "2", "1"], ["CMFH", "2", "1"], ["All", "4", "2"]]
    assert [line[:2] for line in lines("cache")[2:]] == [["cmfh", "1"], ["itq", "1"]]
    assert cli("cache", "clear", "ITQ").exit_code == 0
    assert lines("run", config, "--dry-run")[-1] == ["All", "5", "1"]
    assert cli("cache", "clear", "cmhf").exit_code == 2
    assert trained == []

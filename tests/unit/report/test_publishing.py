import json
import shutil
from dataclasses import replace

import pytest
from ruamel.yaml import YAML

from hashbench.core.errors import InputError
from hashbench.core.outputs import MANIFEST
from hashbench.report import publish as publishing
from hashbench.report.publish import check_output_folder, publish
from hashbench.results.io import read_results


@pytest.fixture
def results(make_results):
    return make_results({"A": [0.5, 0.6], "B": [0.3, 0.4]}, report={"figures": []})


@pytest.fixture
def other_results(make_results):
    return make_results({"A": [0.7]}, metrics=["map@10"], report={"figures": []})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "runs" / "out"


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_ino) for path in files}


def fill_the_disk(monkeypatch):
    def refuse(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(publishing.rendering, "write_page", refuse)


def test_the_folder_holds_the_results_their_config_and_each_format(results, out):
    publish(results, out)
    assert read_results(out).scores["value"].tolist() == [0.5, 0.6, 0.3, 0.4]
    assert YAML(typ="safe").load(out / "config.yaml") == results.provenance.configs()[0]
    assert {"index.html", "report.md", "report.tex", "tables/map.tex", "tables/map.csv"} < set(snapshot(out))


def test_unchanged_results_are_not_written_again(results, out):
    publish(results, out)
    before = snapshot(out)
    publish(results, out)
    assert snapshot(out) == before


def test_a_lost_file_changed_results_or_changed_report_code_are_noticed(results, out, monkeypatch):
    publish(results, out)
    (out / "tables/map.md").unlink()
    publish(results, out)
    assert "0.5500" in (out / "tables/map.md").read_text(encoding="utf-8")
    results.scores.loc[0, "value"] = 0.7
    publish(results, out)
    assert "0.6500" in (out / "tables/map.md").read_text(encoding="utf-8")
    before = snapshot(out)
    monkeypatch.setattr(publishing, "_code_digest", lambda: "newer")
    publish(results, out)
    assert snapshot(out)[MANIFEST] != before[MANIFEST]


def test_a_full_disk_leaves_nothing_behind(results, out, monkeypatch):
    fill_the_disk(monkeypatch)
    with pytest.raises(OSError, match="No space"):
        publish(results, out)
    assert not out.parent.exists()


def test_a_full_disk_harms_no_earlier_results(results, other_results, out, monkeypatch):
    publish(results, out)
    before = snapshot(out)
    fill_the_disk(monkeypatch)
    with pytest.raises(OSError, match="No space"):
        publish(other_results, out)
    assert snapshot(out) == before


def test_only_stale_files_that_are_ours_and_untouched_are_removed(results, other_results, out):
    publish(results, out)
    for name in ("notes.txt", "tables/mine.tex", "tables/map.tex"):
        (out / name).write_text("mine")
    publish(other_results, out)
    assert [(out / name).read_text() for name in ("notes.txt", "tables/mine.tex", "tables/map.tex")] == [
        "mine"
    ] * 3
    assert not (out / "tables/map.csv").exists()


def test_edits_to_our_files_are_kept_before_those_are_replaced(results, other_results, out, cli):
    publish(results, out)
    for number in (1, 2):
        (out / "config.yaml").write_text(f"edit {number}")
        cli("report", out)
        publish(other_results if number == 1 else results, out)
    assert [(out / f"earlier-{number}/config.yaml").read_text() for number in (1, 2)] == ["edit 1", "edit 2"]
    assert not (out / "earlier-3").exists()


def test_scores_that_would_vanish_are_kept_and_no_others(make_results, out):
    for values in ({"A": [0.5]}, {"A": [0.5, 0.6], "B": [0.1, 0.2]}, {"A": [0.5, 0.7], "B": [0.1, 0.2]}):
        publish(make_results(values, report={"figures": []}), out)
    (kept,) = out.glob("earlier-*")
    assert read_results(kept).scores["value"].tolist() == [0.5, 0.6, 0.1, 0.2]


def test_a_plugins_file_stays_even_if_the_next_run_does_not_name_it(results, out):
    publish(replace(results, files={"plugins/weights.npy": b"mine"}), out)
    publish(results, out)
    assert (out / "plugins/weights.npy").read_bytes() == b"mine"


def test_a_compact_folder_is_drawn_and_judged_as_the_whole_one(make_results, out, tmp_path, cli):
    report = {"claims": [{"statement": "Best", "better": "A"}], "figures": "precision-scope"}
    publish(make_results({"A": [0.5, 0.6, 0.7], "B": [0.3, 0.41, 0.5]}, report=report), out, compact=True)
    kept = shutil.copytree(
        out, tmp_path / "kept", ignore=shutil.ignore_patterns("*.npz", "tables", "figures", "*.md", ".*")
    )
    assert cli("report", kept, "--out", tmp_path / "again").exit_code == 0
    assert (tmp_path / "again/report.md").read_bytes() == (out / "report.md").read_bytes()


def test_scores_and_provenance_alone_still_give_their_tables(results, out, tmp_path, cli):
    publish(results, out)
    (tmp_path / "few").mkdir()
    for name in ("results.csv", "provenance.json"):
        shutil.copy(out / name, tmp_path / "few")
    assert "0.5500 ± 0.0707" in cli("report", tmp_path / "few").stdout


def test_a_repeated_score_is_refused(results, out, cli):
    publish(results, out)
    lines = (out / "results.csv").read_text().splitlines(keepends=True)
    (out / "results.csv").write_text("".join([*lines, lines[1]]))
    assert "line 6: this score of 'A' is repeated" in cli("report", out).stderr


def test_a_manifest_cannot_reach_outside_its_folder(results, other_results, out):
    publish(results, out)
    manifest = json.loads((out / MANIFEST).read_text())
    (out.parent / "copy.csv").write_bytes((out / "results.csv").read_bytes())
    manifest["files"]["../copy.csv"] = manifest["files"]["results.csv"]
    (out / MANIFEST).write_text(json.dumps(manifest))
    publish(other_results, out)
    assert (out.parent / "copy.csv").exists()


@pytest.mark.parametrize("name", ["config.yaml", "index.html", "results.csv", "provenance.json", "tables"])
def test_a_users_own_file_is_refused_before_training(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} was not written by hashbench"):
        check_output_folder(tmp_path)


def test_a_users_file_with_the_name_of_a_table_is_never_overwritten(results, other_results, out):
    publish(results, out)
    (out / "tables/map-at-10.tex").write_text("mine")
    before = snapshot(out)
    with pytest.raises(InputError, match=r"map-at-10\.tex"):
        publish(other_results, out)
    assert snapshot(out) == before


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is not a folder"):
        check_output_folder(tmp_path / "file" / "out")


def test_a_results_folder_copied_without_its_hidden_manifest_is_still_ours(results, other_results, out):
    publish(results, out)
    (out / MANIFEST).unlink()
    publish(other_results, out)
    assert read_results(out).scores["value"].tolist() == [0.7]


def test_report_redraws_and_leaves_the_stored_files_as_they_are(results, out, cli):
    publish(results, out)
    table = (out / "tables/map.tex").read_bytes()
    (out / "tables/map.tex").unlink()
    with (out / "config.yaml").open("a") as file:
        file.write("# my remark\n")
    done = cli("report", out)
    assert (done.exit_code, (out / "tables/map.tex").read_bytes()) == (0, table)
    assert "0.5500 ± 0.0707" in done.stdout
    assert "# my remark" in (out / "config.yaml").read_text()


def test_report_refuses_a_folder_without_results(cli, tmp_path):
    done = cli("report", tmp_path)
    assert done.exit_code == 2
    assert "hashbench run" in done.stderr

"""An index that release 0.2.0 made with a plugin gives the answers that it gave then.

version2-plugin.zip holds the index of mfeat, the plugin with two helpers and a data file, and the answers.
"""

import json
import zipfile
from pathlib import Path


def test_it_answers_until_a_helper_is_edited(cli, tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats/version2-plugin.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    search = ["search", "i.h5", "--features", "q.npy", "--top", 3, "--json", "--method", "m/mine.py:Mine"]
    assert json.loads(cli(*search).stdout) == json.loads(Path("answers.json").read_text())
    Path("m/late.py").write_text("SCALE = -2")
    assert "late.py has changed" in cli(*search).stderr

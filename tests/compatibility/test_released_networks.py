"""A neural index that release 0.2.0 wrote gives the answers that it gave then.

version2-neural.zip holds an index of each built-in neural method, and of the two plugins in its networks.py,
with some queries and that release's answers. All its data is generated.
"""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.methods.registry import find_method

ARCHIVE = Path(__file__).parents[1] / "formats/version2-neural.zip"
ANSWERS = json.loads(zipfile.Path(ARCHIVE, "answers.json").read_text())
PLUGINS = ["DefaultHead", "OwnHead"]

SEARCH_WITHOUT_PYTORCH = """
import json, sys
import numpy as np
import hashbench

queries, found = np.load("queries.npz"), {}
for name in sys.argv[1:]:
    index = hashbench.load_index(name)
    found[name] = {}
    for view in index.hasher.dimensions_:
        nearest, codes = index.search(queries[view], view, top=5), index.encode(queries[view], view)
        found[name][view] = {"rows": nearest.rows, "distances": nearest.distances, "codes": codes}
assert "torch" not in sys.modules
print(json.dumps(found, default=np.ndarray.tolist))
"""


@pytest.fixture
def files(tmp_path):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_built_in_networks_answer_alike_without_pytorch(files):
    expected = {name: answers for name, answers in ANSWERS.items() if Path(name).stem not in PLUGINS}
    command = [sys.executable, "-c", SEARCH_WITHOUT_PYTORCH, *expected]
    assert json.loads(subprocess.check_output(command, cwd=files)) == expected
    assert len(expected) == 12


@pytest.mark.parametrize("name", PLUGINS)
def test_a_plugins_network_answers_alike_and_the_plugin_still_trains(files, name):
    pytest.importorskip("torch")
    plugin, queries = find_method(f"{files / 'networks.py'}:{name}"), dict(np.load(files / "queries.npz"))
    index = hashbench.load_index(files / f"{name}.h5", plugin)
    for view, expected in ANSWERS[f"{name}.h5"].items():
        assert index.encode(queries[view], view).tolist() == expected["codes"]
        assert index.search(queries[view], view, top=5).rows.tolist() == expected["rows"]
    losses = plugin(n_bits=16, epochs=10).fit(queries, np.arange(10) % 4).objective_
    assert losses[-1] < losses[0]

"""Fine-tuned rows in runs, tables and indexes."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.datasets.split_specs import DrawnSplit
from hashbench.datasets.splits import resolve_split
from hashbench.methods.neural.raw_inputs import RawInputs
from hashbench.retrieval.queries import photo_query, text_query

pytest.importorskip("torch")

EXAMPLES = Path(__file__).parents[3] / "examples"
TUNED = {"name": "csq", "label": "CSQ-tuned", "params": {"fine_tune": True, "epochs": 2}}


def words(path):
    return " ".join(path.read_text().split())


def test_one_table_has_shallow_frozen_and_fine_tuned_rows(config, tmp_path, trained):
    methods = ["itq", {"name": "csq", "params": {"epochs": 2}, "label": "CSQ"}, TUNED]
    scores = hashbench.run(config | {"methods": methods, "preprocess": {"image": ["l2"]}}, tmp_path / "out")
    report, protocol = words(tmp_path / "out/report.md"), words(next(tmp_path.rglob("protocol.tex")))

    assert set(scores["label"]) == {"ITQ", "CSQ", "CSQ-tuned"}
    assert "Fine-tuned end to end, on resnet (revision" in report
    assert "except in the rows that are noted as fine-tuned" in report
    assert "does not apply to a view that it fine-tunes" in report
    assert "With epochs = 2 (default 10)." in report
    assert "We fine-tune CSQ-tuned end to end for 2 epochs, in batches of 64." in protocol
    assert "backbone at a learning rate of 0.0003, and the hashing layers at 0.001." in protocol
    assert "flipped and cropped at random" in protocol
    assert "features are centred over each batch" in protocol
    lines = (tmp_path / "out/tables/parameters.csv").read_text().splitlines()
    assert [line.startswith("CSQ-tuned") for line in lines if "random_flips" in line] == [True]
    switches = (tmp_path / "out/tables/ablation.csv").read_text().splitlines()[0]
    assert "fine_tune" in switches
    assert "random_flips" not in switches
    hashbench.run(tmp_path / "out/config.yaml")
    assert len(trained) == 3


def test_only_a_frozen_row_is_noted_as_frozen(config, tmp_path, trained):
    hashbench.run(config | {"methods": [TUNED]}, tmp_path / "out")
    assert "on frozen features" not in words(tmp_path / "out/report.md")


def test_a_fixed_backbone_without_augmentation_scores_as_the_frozen_row(config, trained):
    fixed = {"fine_tune": True, "backbone_rate": 0, "random_flips": False, "random_crops": False}
    methods = [{"name": "csq", "params": {"epochs": 5} | params} for params in ({}, fixed)]
    plain, through = (
        rows["value"].tolist() for _, rows in hashbench.run(config | {"methods": methods}).groupby("label")
    )
    assert (plain, len(trained)) == (through, 2)


@pytest.mark.parametrize("order", [[False, True], [True, False]])
def test_a_grid_over_fine_tuning_gives_each_row_its_defaults_also_when_it_is_repeated(
    config, tmp_path, trained, order
):
    method = {"name": "dpsh", "params": {"epochs": 1}, "grid": {"fine_tune": order}}
    hashbench.run(config | {"methods": [method]}, tmp_path / "out")
    lines = (tmp_path / "out/tables/parameters.csv").read_text().splitlines()[1:]
    assert ["random_flips = true" in line for line in lines] == order
    assert ["weight_decay = 0.01," in line for line in lines] == order
    hashbench.run(tmp_path / "out/config.yaml")
    assert len(trained) == 2


def test_training_is_given_only_training_items_with_their_wrong_pairs(
    config, models, frozen, trained, monkeypatch
):
    given, start = [], RawInputs.__init__
    monkeypatch.setattr(
        RawInputs, "__init__", lambda self, raw, *rest: given.append(raw.rows) or start(self, raw, *rest)
    )
    config |= {"views": ["image", "text"], "backbone": models, "conditions": {"pair_noise": [0.5]}}
    config |= {"database_codes": ["encoded", "fused"], "methods": [TUNED | {"name": "dsph"}]}
    assert hashbench.run(config)["value"].notna().all()
    photos, texts = given
    train = resolve_split(frozen, DrawnSplit(**config["split"]), 0).train
    np.testing.assert_array_equal(photos, train)
    assert set(texts) <= set(train)
    assert np.mean(texts != photos) == 0.5


def test_a_fine_tuned_row_can_be_tuned(config, tmp_path, trained):
    method = TUNED | {"tune": {"backbone_rate": [1e-4, 1e-3]}}
    assert hashbench.run(config | {"methods": [method]}, tmp_path / "out")["value"].notna().all()
    assert "unless tuning chooses otherwise" in words(next(tmp_path.rglob("protocol.tex")))


def test_a_run_that_cannot_fine_tune_says_what_to_do(config, monkeypatch):
    with pytest.raises(hashbench.InputError, match=r"methods\[0\].*--image-features raw"):
        hashbench.run({"dataset": "mfeat", "views": ["pix"], "methods": [TUNED]})
    with pytest.raises(hashbench.InputError, match="Put fine_tune in `grid`"):
        hashbench.run(config | {"methods": [{"name": "csq", "tune": {"fine_tune": [False, True]}}]})
    with pytest.raises(hashbench.InputError, match="hf download nobody/nothing"):
        hashbench.run(config | {"methods": [TUNED], "backbone": {"image": "nobody/nothing"}})
    monkeypatch.delitem(sys.modules, "hashbench.datasets.extractors.pretrained")
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(hashbench.InputError, match=r'pip install "\.\[neural\]"'):
        hashbench.run(config | {"methods": [TUNED]})


@pytest.fixture
def indexed(home, cli, tmp_path):
    """Makes a fine-tuned index, and then removes the backbones that it started from."""

    def make(*method):
        models = {"image": "resnet", "text": "bert"}
        backbones = [
            f"--backbone={view}={shutil.copytree(home / name, tmp_path / name)}"
            for view, name in models.items()
        ]
        settings = ["--param", "fine_tune=true", "--param", "epochs=2", "--bits", 16]
        made = cli("index", home / "stripes.h5", *method, *settings, *backbones, "-o", tmp_path / "i.h5")
        assert made.exit_code == 0, made.stderr
        for name in [*models.values(), "cache"]:
            shutil.rmtree(tmp_path / name)
        return tmp_path / "i.h5"

    return make


def test_an_index_holds_its_backbones_as_safetensors(indexed, home, cli, tmp_path):
    index = hashbench.load_index(path := indexed("--method", "dsph"))
    for view, query in [
        ("image", photo_query(index, home / "photos/4.png")),
        ("text", text_query(index, "blue sky")),
    ]:
        np.testing.assert_array_equal(index.encode(query.features, view)[0], index.codes[view][4])
        files = index.hasher.functions_[view].steps[0].steps[0].files
        assert {Path(name).suffix for name in files} == {".json", ".safetensors"}
    short, long = (text_query(index, "sea sky sea" + more).features for more in ("", " red red red"))
    assert not np.allclose(*map(index.hasher.functions_["text"], (short, long)))
    assert cli("search", path, "--text", "red sea", "--among", "image").exit_code == 0
    np.save(tmp_path / "features.npy", np.ones((1, 12)))
    assert "--image or --text" in cli("search", path, "--features", tmp_path / "features.npy").stderr


def test_a_users_network_is_indexed_and_searched(indexed, home, cli):
    method = ["--method", f"{EXAMPLES}/my_network.py:MyNetwork"]
    found = cli("search", indexed(*method), *method, "--image", home / "photos/4.png", "--top", 96, "--json")
    assert {row["id"]: row["distance"] for row in json.loads(found.stdout)}["4.png"] == 0


@pytest.mark.parametrize("name", ["modeling.py", "pytorch_model.bin", "../config.json"])
def test_a_stored_backbone_may_hold_nothing_but_settings_and_weights(name, raw):
    sound = raw["image"].snapshot(raw["image"].load_backbone())
    with pytest.raises(hashbench.InputError, match="which no model has"):
        replace(sound, files=sound.files | {name: np.zeros(1, np.uint8)})(raw["image"])


def test_a_stored_backbone_cannot_name_a_kernel_to_fetch(raw):
    sound = raw["text"].snapshot(raw["text"].load_backbone())
    settings = json.loads(sound.files["config.json"].tobytes()) | {"attn_implementation": "nobody/nothing"}
    changed = {"config.json": np.frombuffer(json.dumps(settings).encode(), np.uint8)}
    with pytest.raises(hashbench.InputError, match="the kernel 'nobody/nothing'"):
        replace(sound, files=sound.files | changed)(raw["text"])


def test_a_stored_backbone_cannot_name_a_class_to_import(raw):
    sound = raw["text"].snapshot(raw["text"].load_backbone())
    modules = json.loads(sound.files["modules.json"].tobytes())
    modules[-1]["type"] = "this.Anything"
    changed = {"modules.json": np.frombuffer(json.dumps(modules).encode(), np.uint8)}
    with pytest.raises(hashbench.InputError, match="never runs"):
        replace(sound, files=sound.files | changed)(raw["text"])
    assert "this" not in sys.modules

"""A backbone gives every method its frozen features. Tiny random models stand in for real ones."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hashbench
from hashbench.core.errors import InputError
from hashbench.datasets.backbones import with_backbones
from hashbench.datasets.extractors.batches import Batches
from hashbench.datasets.library import save_dataset
from hashbench.retrieval.queries import photo_query, text_query
from tests.support.tiny_models import DEVIATION, MEAN, save_bert, save_resnet

torch = pytest.importorskip("torch")
tf = pytest.importorskip("transformers")

EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.fixture
def models(tmp_path):
    return {"image": save_resnet(tmp_path / "resnet", seed=0), "text": save_bert(tmp_path / "bert")}


@pytest.fixture
def raw(extract, album):
    return extract(album, "--image-features", "raw", "--image-size", 24, "--text-features", "raw")


def test_features_are_the_models_own_for_the_stored_items(raw, models, extract, album, monkeypatch):
    monkeypatch.setattr("hashbench.datasets.extractors.batches.BATCH", 5)
    frozen = with_backbones(raw, models, ["image", "text"])

    pixels = (raw.views["image"][:].reshape(16, 24, 24, 3) / 255 - MEAN) / DEVIATION
    with torch.inference_mode():
        output = tf.AutoModel.from_pretrained(models["image"])(
            torch.tensor(pixels).float().permute(0, 3, 1, 2)
        )
    np.testing.assert_allclose(frozen.views["image"], output.pooler_output.flatten(1), atol=1e-4)
    assert frozen.fingerprint == raw.fingerprint
    assert frozen.identities is raw.identities
    extracted = extract(album, "--image-features", "edge-histogram", "--text-features", models["text"])
    np.testing.assert_allclose(frozen.views["text"], extracted.views["text"], atol=1e-4)


def test_features_are_computed_again_only_if_they_must_be(raw, models, monkeypatch, tmp_path, cli):
    passes, extract = [], Batches.extract
    monkeypatch.setattr(Batches, "extract", lambda *given: passes.append(1) or extract(*given))

    def features(dataset=raw):
        return with_backbones(dataset, models, ["image"]).views["image"]

    first = features()
    np.testing.assert_array_equal(features(), first)
    assert len(passes) == 1
    (entry,) = (tmp_path / "cache/backbones").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    np.testing.assert_array_equal(features(), first)
    assert len(passes) == 2
    reversed_photos = replace(raw, views=raw.views | {"image": raw.views["image"][:][::-1]})
    np.testing.assert_allclose(features(reversed_photos), first[::-1], atol=1e-4)
    save_resnet(models["image"], seed=1)
    assert not np.allclose(features(), first)
    assert cli("cache", "clear", "backbones").exit_code == 0
    assert not entry.parent.exists()


def test_a_run_scores_as_on_the_features_and_names_its_backbone(raw, models, tmp_path, cli, trained):
    config = {"split": {"query": 4, "database": "train"}, "views": ["image"], "bits": 4, "methods": ["itq"]}
    (tmp_path / "c.yaml").write_text(
        json.dumps(config | {"dataset": "made", "backbone": {"image": "resnet"}})
    )
    scores = hashbench.run(tmp_path / "c.yaml", tmp_path / "out")["value"].tolist()

    views = {"image": with_backbones(raw, models, ["image"]).views["image"], "text": raw.views["text"][:]}
    save_dataset(replace(raw, name="plain", views=views, attachments={}))
    assert hashbench.run(config | {"dataset": "plain"})["value"].tolist() == scores
    assert "../resnet" in (tmp_path / "out/config.yaml").read_text()
    assert hashbench.run(tmp_path / "out/config.yaml")["value"].tolist() == scores
    report = " ".join((tmp_path / "out/report.md").read_text().split())
    assert "Frozen backbone: resnet (revision" in report
    assert "come from the frozen backbone resnet" in " ".join(
        next(tmp_path.rglob("protocol.tex")).read_text().split()
    )

    save_resnet(models["image"], seed=1)
    (tmp_path / "c.yaml").write_text((tmp_path / "c.yaml").read_text().replace('"itq"', '"itq", "lsh"'))
    refused = cli("run", tmp_path / "c.yaml", "--out", tmp_path / "out", "--only", "lsh")
    assert "differ in the backbones" in refused.stderr


def test_an_index_makes_a_querys_features_as_it_made_the_items(raw, models, album, cli, tmp_path):
    backbones = [f"--backbone={view}={model}" for view, model in models.items()]
    assert (
        cli("index", "made", "--method", "cvh", "--bits", 2, *backbones, "-o", tmp_path / "i.h5").exit_code
        == 0
    )
    index, frozen = hashbench.load_index(tmp_path / "i.h5"), with_backbones(raw, models, list(models)).views
    np.testing.assert_allclose(
        photo_query(index, album / "img/2.png").features, frozen["image"][[2]], atol=1e-4
    )
    np.testing.assert_allclose(text_query(index, "blue sea and sky").features, frozen["text"][[1]], atol=1e-4)
    found = json.loads(
        cli("search", tmp_path / "i.h5", "--image", album / "img/2.png", "--top", 16, "--json").stdout
    )
    assert {row["id"]: row["distance"] for row in found}["img/2.png"] == 0
    shutil.rmtree(models["image"])
    assert "changed or moved" in cli("search", tmp_path / "i.h5", "--image", album / "img/2.png").stderr


def test_the_index_of_a_users_method_outlives_the_cache(raw, models, album, cli, tmp_path):
    method, index = ["--method", f"{EXAMPLES}/my_method.py:MyHasher"], tmp_path / "i.h5"
    backbones = [f"--backbone={view}={model}" for view, model in models.items()]
    made = cli("index", "made", *method, "--bits", 2, *backbones, "-o", index)
    assert made.exit_code == 0, made.stderr
    shutil.rmtree(tmp_path / "cache")
    assert cli("search", index, *method, "--image", album / "img/2.png").exit_code == 0


def test_a_wrong_or_absent_model_is_refused(raw, models):
    with pytest.raises(InputError, match="is not a model of images"):
        with_backbones(raw, {"image": models["text"]}, ["image"])
    with pytest.raises(InputError, match="hf download nobody/nothing"):
        with_backbones(raw, {"image": "nobody/nothing"}, ["image"])


def test_an_interrupted_backbone_goes_on_from_its_last_batch(raw, models, monkeypatch):
    from hashbench.datasets.extractors.pretrained import ImageBackbone

    sizes, combine = [], ImageBackbone.combine

    def interrupted_once(self, prepared):
        if len(prepared) > 1:  # one blank photo checks the model as it is loaded
            sizes.append(len(prepared))
            if len(sizes) == 2:
                raise KeyboardInterrupt
        return combine(self, prepared)

    monkeypatch.setattr("hashbench.datasets.extractors.batches.BATCH", 10)
    monkeypatch.setattr(ImageBackbone, "combine", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        with_backbones(raw, models, ["image"])
    assert with_backbones(raw, models, ["image"]).views["image"].shape == (16, 12)
    assert sizes == [10, 6, 6]

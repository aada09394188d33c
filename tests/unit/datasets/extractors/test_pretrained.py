"""Pretrained extractors give the library's own features. Tiny random models stand in for real ones."""

import json
import os
import shutil
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import hashbench
from hashbench.retrieval.queries import photo_query, text_query

SMALL = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
VISION = SMALL | {"image_size": 32, "patch_size": 8}
TEXT = SMALL | {"vocab_size": 9, "max_position_embeddings": 6}
TEXTS = ["red sea", "sky", "", "red red sea sky sky sea red sea"]
EDGES = ["--image-features", "edge-histogram"]

needs_extra = pytest.mark.skipif(not find_spec("transformers"), reason="needs the `neural` extra")
needs_hub = pytest.mark.skipif(
    os.environ.get("HASHBENCH_TEST_MODELS") != "1", reason="downloads models; set HASHBENCH_TEST_MODELS=1"
)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    import transformers as tf

    folder = tmp_path_factory.mktemp("models")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "sea", "sky"]
    tokenizer = tf.BertTokenizer(vocab={token: number for number, token in enumerate(tokens)})
    squares = tf.ViTImageProcessorPil(size={"height": 32, "width": 32})
    clip = tf.CLIPConfig(
        text_config=TEXT | {"eos_token_id": 3, "bos_token_id": 2}, vision_config=VISION, projection_dim=5
    )
    for name, parts in {
        "classifier": [tf.ViTForImageClassification(tf.ViTConfig(**VISION)), squares],
        "bert": [tf.BertModel(tf.BertConfig(**TEXT)), tokenizer],
        "t5": [
            tf.T5EncoderModel(tf.T5Config(vocab_size=9, d_model=8, d_kv=4, d_ff=8, num_layers=1)),
            tokenizer,
        ],
        "siglip": [
            tf.SiglipModel(tf.SiglipConfig(text_config=TEXT, vision_config=VISION)),
            squares,
            tokenizer,
        ],
        "clip": [tf.CLIPModel(clip), squares, tokenizer],
    }.items():
        for part in parts:
            part.save_pretrained(folder / name)
    return folder


def library_output(model, inputs, method="forward", **options):
    import torch
    from transformers import AutoModel

    with torch.inference_mode():
        return getattr(AutoModel.from_pretrained(model), method)(**inputs, **options)


def pixels(model, album, count, **options):
    from transformers import AutoImageProcessor

    photos = [Image.open(album / f"img/{number}.png").convert("RGB") for number in range(count)]
    return AutoImageProcessor.from_pretrained(model, **options)(photos, return_tensors="pt")


def tokens(model, text, **options):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(model)(text, return_tensors="pt", truncation=True, **options)


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, np.asarray(theirs), atol=1e-4)


@needs_extra
def test_features_are_the_librarys_own_and_a_query_gets_the_same(extract, list_items, album, models):
    vit, bert = models / "classifier", models / "bert"
    dataset = extract(list_items(text=TEXTS), "--image-features", vit, "--text-features", bert)

    # A classifier's checkpoint has no pooler, so the library's pooled output would be random.
    assert_close(dataset.views["image"], library_output(vit, pixels(vit, album, 4)).last_hidden_state[:, 0])
    for row, text in zip(dataset.views["text"], TEXTS, strict=True):
        assert_close(row, library_output(bert, tokens(bert, text, max_length=6)).last_hidden_state[0].mean(0))
    index = hashbench.build_index(dataset, hashbench.make_hasher("cvh", n_bits=2))
    assert_close(photo_query(index, album / "img/2.png").features, dataset.views["image"][[2]])
    assert_close(text_query(index, "sky").features, dataset.views["text"][[1]])


@needs_extra
def test_a_joint_model_gives_its_shared_space_at_any_size(extract, list_items, album, models):
    clip = models / "clip"
    dataset = extract(
        list_items(text=TEXTS), "--image-features", clip, "--text-features", clip, "--image-size", 48
    )
    inputs = pixels(clip, album, 4, size={"height": 48, "width": 48})
    images = library_output(clip, inputs, "get_image_features", interpolate_pos_encoding=True)
    assert_close(dataset.views["image"], images.pooler_output)
    assert_close(
        dataset.views["text"][:1],
        library_output(clip, tokens(clip, TEXTS[0]), "get_text_features").pooler_output,
    )


def sentence_model(models, folder, network, pooling, *, dense=False, limit=None, **settings):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    layers = [modules.Transformer(str(models / network), max_seq_length=limit), modules.Pooling(8, pooling)]
    layers += [modules.Dense(8, 3), modules.Normalize()] if dense else []
    SentenceTransformer(modules=layers, **settings).save(str(folder), create_model_card=False)
    return SentenceTransformer(str(folder))


@needs_extra
@pytest.mark.parametrize(
    ("network", "pooling", "settings"),
    [
        ("bert", "cls", {}),
        ("bert", "lasttoken", {"limit": 4}),
        ("bert", "max", {"dense": True}),
        ("bert", "mean", {"prompts": {"topic": "sky "}, "default_prompt_name": "topic"}),
        ("t5", "mean", {}),
    ],
)
def test_a_text_model_gives_its_librarys_vectors(
    extract, list_items, models, tmp_path, network, pooling, settings
):
    model = sentence_model(models, tmp_path / "model", network, pooling, **settings)
    dataset = extract(list_items(text=TEXTS), *EDGES, "--text-features", tmp_path / "model")
    assert_close(dataset.views["text"], model.encode(TEXTS))


@needs_extra
def test_a_prompt_reaches_queries_and_a_changed_layer_is_refused(extract, list_items, models, tmp_path):
    model = sentence_model(models, tmp_path / "model", "bert", "mean", dense=True)
    dataset = extract(
        list_items(text=TEXTS), *EDGES, "--text-features", tmp_path / "model", "--text-prompt", "sea "
    )
    index = hashbench.build_index(dataset, hashbench.make_hasher("lsh"), views=["text"])
    assert_close(text_query(index, "sky").features, model.encode(["sea sky"]))

    shutil.copy(models / "bert/model.safetensors", tmp_path / "model/2_Dense")
    with pytest.raises(hashbench.InputError, match="has changed or moved"):
        text_query(index, "sky")


@needs_extra
def test_siglip_is_padded_as_in_its_training(extract, list_items, models):
    siglip = models / "siglip"
    dataset = extract(list_items(text=TEXTS[:2]), *EDGES, "--text-features", siglip)
    inputs = tokens(siglip, TEXTS[:2], padding="max_length", max_length=6)
    assert_close(dataset.views["text"], library_output(siglip, inputs, "get_text_features").pooler_output)


@needs_extra
@pytest.mark.skipif(not find_spec("timm"), reason="needs timm")
def test_a_model_of_timm_takes_another_size(extract, list_items, tmp_path):
    import timm

    timm.models.save_for_hf(timm.create_model("test_resnet"), tmp_path / "net", safe_serialization=True)
    options = list_items(text=TEXTS), "--image-features", tmp_path / "net", "--image-size"
    at_own_size = extract(*options[:-1]).views["image"]
    assert_close(extract(*options, 160).views["image"], at_own_size)
    assert not np.allclose(extract(*options, 64).views["image"], at_own_size)


@needs_extra
def test_a_model_that_cannot_be_used_gets_the_way_out(cli, album, models, tmp_path):
    def message(model):
        result = cli("data", "extract", album, "--name", "made", "--image-features", model)
        assert result.exit_code == 2
        return result.stderr

    assert "hf download someone/absent" in message("someone/absent")
    assert "is not a model of images" in message(models / "bert")
    custom = shutil.copytree(models / "classifier", tmp_path / "custom")
    shutil.copy(models / "bert/model.safetensors", custom)
    assert "would be random" in message(custom)
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (custom / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (custom / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "which hashbench never runs" in message(custom)
    assert not (tmp_path / "ran").exists()


def test_without_the_extra_the_message_says_what_to_install(cli, album, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "hashbench.datasets.extractors.pretrained", raising=False)
    result = cli("data", "extract", album, "--name", "made", "--image-features", "facebook/dinov2-small")
    assert 'pip install ".[neural]"' in result.stderr


@needs_extra
@needs_hub
def test_real_models_give_the_librarys_features_and_record_their_revisions(
    extract, list_items, album, monkeypatch
):
    monkeypatch.setenv("HASHBENCH_OFFLINE", "0")
    dino, mini = "facebook/dinov2-small", "sentence-transformers/all-MiniLM-L6-v2"
    dataset = extract(list_items(text=TEXTS[:2]), "--image-features", dino, "--text-features", mini)

    assert_close(dataset.views["image"], library_output(dino, pixels(dino, album, 2)).pooler_output)
    mean = library_output(mini, tokens(mini, TEXTS[1])).last_hidden_state[0].mean(0)
    assert_close(dataset.views["text"][1], mean / mean.norm())
    assert len(json.loads(dataset.attachments["image/extractor"][0])["revision"]) == 40

"""Generated photos of stripes, with texts, and tiny random backbones for both."""

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import hashbench
from hashbench.cli import main
from hashbench.datasets.backbones import with_backbones
from hashbench.datasets.fine_tuning import raw_views
from tests.support.tiny_models import save_bert, save_resnet

N_ITEMS, SIDE = 96, 16
TEXTS = ["red sea", "blue sky", "sea sky sea"]


def stripes(kind, rng):
    """Across, down or both, in a random colour and phase. So no mean of pixels tells the class."""
    across, down = np.meshgrid(*(np.sin(np.pi / 2 * np.arange(SIDE) + rng.uniform(0, 7)) for _ in range(2)))
    pattern = [across, down, across * down * 1.4][kind]
    photo = rng.uniform(70, 185, 3) + 45 * pattern[:, :, None] + rng.normal(0, 6, (SIDE, SIDE, 3))
    return Image.fromarray(photo.clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A folder with the photos, the dataset `stripes.h5`, and the models `resnet` and `bert`."""
    pytest.importorskip("sentence_transformers")
    folder, rng, lines = tmp_path_factory.mktemp("stripes"), np.random.default_rng(0), ["image,text,labels"]
    (folder / "photos").mkdir()
    for n in range(N_ITEMS):
        stripes(n % 3, rng).save(folder / f"photos/{n}.png")
        lines.append(f"{n}.png,{TEXTS[n % 3]},kind{n % 3}")
    (folder / "photos/items.csv").write_text("\n".join(lines))
    raw = ["--image-features", "raw", "--image-size", str(SIDE), "--text-features", "raw"]
    made = CliRunner(env={"HASHBENCH_DATA": str(folder)}).invoke(
        main, ["data", "extract", str(folder / "photos"), "--name", "stripes", *raw]
    )
    assert made.exit_code == 0, made.stderr
    save_resnet(folder / "resnet")
    save_bert(folder / "bert")
    return folder


@pytest.fixture(scope="session")
def models(home):
    return {"image": str(home / "resnet"), "text": str(home / "bert")}


@pytest.fixture(scope="session")
def frozen(home, models):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HASHBENCH_CACHE", str(home / "cache"))
        return with_backbones(hashbench.load_dataset(str(home / "stripes.h5")), models, list(models))


@pytest.fixture(scope="session")
def raw(frozen):
    return raw_views(frozen)


@pytest.fixture
def tune(frozen, raw):
    """Fine-tunes a method, given by its name or its class, on the first 72 items."""

    def fit(method, checkpoint=None, tuned=("image", "text"), **params):
        params = {"fine_tune": True, "n_bits": 8, "epochs": 2, "device": "cpu"} | params
        model = hashbench.make_hasher(method, **params) if isinstance(method, str) else method(**params)
        features = {view: rows[:72] for view, rows in frozen.views.items()}
        items = {view: raw[view][:72] for view in tuned}
        return model.fit_end_to_end(features, frozen.labels[:72], {}, items, checkpoint)

    return fit


@pytest.fixture
def config(home, models):
    return {
        "dataset": str(home / "stripes.h5"),
        "split": {"query": 12, "train": 60, "database": "rest"},
        "views": ["image"],
        "backbone": {"image": models["image"]},
        "bits": 8,
        "seeds": [0],
    }

import h5py
import numpy as np
import pytest

import hashbench
from hashbench.methods.registry import BUILT_IN
from tests.oracles.generated import generated_counts, generated_labels, generated_tags
from tests.support.quick import quick_params


@pytest.fixture(scope="module")
def items():
    rng = np.random.default_rng(0)
    labels = generated_labels(90, 4, rng, extra_labels=0.3)
    return {"image": generated_counts(labels, 20, rng), "text": generated_tags(labels, 30, rng)}, labels


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_reloaded_model_gives_the_same_codes(name, items, tmp_path):
    views, labels = items
    model = hashbench.make_hasher(name, n_bits=12, seed=5, **quick_params(name))
    model.fit({view: rows[:60] for view, rows in views.items()}, labels[:60])
    hashbench.save_model(model, tmp_path / "model.h5")
    loaded = hashbench.load_model(tmp_path / "model.h5")

    assert (type(loaded), loaded.get_params()) == (type(model), model.get_params())
    for view in model.dimensions_:
        np.testing.assert_array_equal(loaded.encode(view, views[view]), model.encode(view, views[view]))
        if model.learns_codes:
            np.testing.assert_array_equal(loaded.learned_codes(view), model.learned_codes(view))


class Own(hashbench.Hasher):
    level: float = 0.0

    def _fit(self, views, labels, rng):
        self.level += 40  # fitting may change a parameter
        self.planes = rng.standard_normal((views[self.view_].shape[1], self.n_bits))

    def _project(self, view, features):
        return features @ self.planes - self.level


def test_a_class_of_ones_own_loads_only_when_it_is_named(items, tmp_path):
    views, _ = items
    model = Own().fit(views)
    hashbench.save_model(model, tmp_path / "model.h5")
    with pytest.raises(hashbench.InputError, match="your own class Own"):
        hashbench.load_model(tmp_path / "model.h5")
    loaded = hashbench.load_model(tmp_path / "model.h5", Own)
    np.testing.assert_array_equal(
        loaded.encode("image", views["image"]), model.encode("image", views["image"])
    )


def test_state_that_would_need_pickle_is_refused_and_nothing_is_written(items, tmp_path):
    model = Own().fit(items[0])
    model.extra_ = object()
    with pytest.raises(hashbench.InputError, match="extra_ holds a object"):
        hashbench.save_model(model, tmp_path / "model.h5")
    assert not list(tmp_path.iterdir())


def test_a_file_cannot_name_code_to_run(items, tmp_path):
    hashbench.save_model(Own().fit(items[0]), tmp_path / "model.h5")
    (tmp_path / "other.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with h5py.File(tmp_path / "model.h5", "r+") as file:
        file["model"].attrs["method"] = f"{tmp_path}/other.py:Own"
    with pytest.raises(hashbench.InputError, match="never brings code"):
        hashbench.load_model(tmp_path / "model.h5")
    assert not (tmp_path / "ran").exists()


def test_a_newer_format_is_refused(items, tmp_path):
    hashbench.save_model(hashbench.make_hasher("lsh").fit(items[0]), tmp_path / "model.h5")
    with h5py.File(tmp_path / "model.h5", "r+") as file:
        file.attrs["format_version"] = 4
    with pytest.raises(hashbench.InputError, match="format version 4"):
        hashbench.load_model(tmp_path / "model.h5")

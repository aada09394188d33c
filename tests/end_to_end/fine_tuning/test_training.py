"""One fit through its backbones: what moves, what it is given, and how it encodes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashbench
from hashbench.core.errors import Unsupported
from hashbench.core.progress import listening_to_steps
from hashbench.datasets.backbones import with_backbones
from hashbench.datasets.fine_tuning import raw_views
from hashbench.experiment.tuning import auto_candidates
from hashbench.methods.neural import METHODS
from hashbench.methods.neural.fine_tuning import RATE_WITH_BATCH_NORM, RATE_WITHOUT, step_bytes
from hashbench.methods.neural.networks import NetworkInput
from hashbench.methods.neural.raw_inputs import Augmentation, Centring
from tests.support.tiny_models import save_vit

torch = pytest.importorskip("torch")
safetensors = pytest.importorskip("safetensors.numpy")

HELD_FIXED = {"backbone_rate": 0, "random_flips": False, "random_crops": False}


class Mine(hashbench.NeuralHasher):
    supervised = True

    def _loss(self, outputs, batch):
        targets = 2 * batch.labels.repeat(1, 3)[:, : self.n_bits] - 1
        return (outputs[0] - targets).square().mean()


def weights(model, view):
    return safetensors.load(model.functions_[view].steps[0].steps[0].files["model.safetensors"].tobytes())


def moved(model, view, home):
    """The names of the backbone's tensors that are not the pretrained ones."""
    before = safetensors.load_file(home / {"image": "resnet", "text": "bert"}[view] / "model.safetensors")
    return {name for name, tensor in weights(model, view).items() if not np.array_equal(tensor, before[name])}


@pytest.mark.parametrize("view", ["image", "text"])
def test_before_training_a_backbone_gives_the_frozen_features(view, raw, frozen):
    untrained = raw[view].snapshot(raw[view].load_backbone())
    np.testing.assert_allclose(untrained(raw[view]), frozen.views[view], atol=1e-4)


def test_a_transformer_is_tuned_at_another_size_than_its_own_and_at_a_lower_rate(frozen, raw, tmp_path):
    with_vit = with_backbones(frozen.raw, {"image": save_vit(tmp_path / "vit")}, ["image"])
    photos, model = raw_views(with_vit)["image"], Mine(fine_tune=True, n_bits=8, epochs=1)
    np.testing.assert_allclose(
        photos.snapshot(photos.load_backbone())(photos), with_vit.views["image"], atol=1e-4
    )
    assert model.rate_for(photos.load_backbone()) == RATE_WITHOUT
    assert model.rate_for(raw["image"].load_backbone()) == RATE_WITH_BATCH_NORM


@pytest.mark.parametrize("name", METHODS)
def test_every_method_trains_the_backbone_of_each_view_that_it_hashes(name, tune, raw, home):
    model = tune(name)
    assert set(model.raw_views_) == ({"image", "text"} if model.cross_modal else {"image"})
    for view in model.raw_views_:
        assert any(name.endswith(("convolution.weight", "query.weight")) for name in moved(model, view, home))
    assert model.encode("image", raw["image"]).shape == (96, 8)


def test_fine_tuning_learns_what_the_frozen_features_do_not_hold(tune, frozen, raw):
    def score(codes):
        labels = {"query_labels": frozen.labels[72:84], "database_labels": frozen.labels[84:]}
        return hashbench.evaluate(codes[72:84], codes[84:], **labels, warn=False)["map"]

    settings = {"epochs": 25, "batch_size": 12}
    fixed, tuned = (tune(Mine, **settings, backbone_rate=rate) for rate in (0, 0.01))
    assert score(tuned.encode("image", raw["image"])) > 0.95
    assert score(fixed.encode("image", raw["image"])) < 0.8


@pytest.mark.parametrize("name", ["csq", "dpsh", "dcmh", "djsrh"])
def test_a_fixed_backbone_without_augmentation_trains_as_on_frozen_features(name, tune, frozen, raw, home):
    through = tune(name, **HELD_FIXED, epochs=3)
    plain = hashbench.make_hasher(name, n_bits=8, epochs=3, device="cpu")
    plain.fit({view: rows[:72] for view, rows in frozen.views.items()}, frozen.labels[:72])
    np.testing.assert_allclose(through.objective_, plain.objective_, rtol=1e-4)
    for view in plain.dimensions_:
        np.testing.assert_array_equal(through.encode(view, raw[view]), plain.encode(view, frozen.views[view]))
        assert not moved(through, view, home)


def test_a_view_of_features_stays_one_beside_a_view_that_is_tuned(tune, frozen, raw):
    model = tune("dsph", tuned=["image"])
    assert model.encode("text", frozen.views["text"]).shape == (96, 8)
    assert model.encode_fused({"image": raw["image"], "text": frozen.views["text"]}).shape == (96, 8)
    with pytest.raises(hashbench.InputError, match="takes raw rows of uint8"):
        model.encode("image", frozen.views["image"])
    with pytest.raises(hashbench.InputError, match="16 × 16 × 3 bytes"):
        model.encode("image", np.zeros((1, 12), np.uint8))


def test_batch_normalisation_trains_unless_it_is_frozen(tune, home):
    trained, fixed = (moved(tune(Mine, freeze_batch_norm=freeze), "image", home) for freeze in (False, True))
    assert {name.rpartition(".")[2] for name in trained if "normalization" in name} >= {"running_var", "bias"}
    assert fixed == {name for name in trained if "normalization" not in name}


def test_a_users_class_may_freeze_layers_and_keep_the_backbone(tune, home):
    class Partly(Mine):
        def _prepare(self, training):
            self.backbone = training.backbones[0]
            self.backbone.model.embedder.requires_grad_(False).eval()

    assert {name.partition(".")[0] for name in moved(tune(Partly), "image", home)} == {"encoder"}

    class Keeping(Mine):
        def _prepare(self, training):
            self.backbone = training.backbones[0]

    assert tune(Keeping).objective_ == tune(Mine).objective_  # it is not handed to the heads' optimiser too


def test_a_backbone_that_cannot_be_saved_as_it_was_trained_gives_no_score(tune):
    class Adapting(Mine):
        def _prepare(self, training):
            model = training.backbones[0].model
            model.pooler = torch.nn.Sequential(torch.nn.Conv2d(12, 12, 1), model.pooler)

    with pytest.raises(ValueError, match=r"other features once it is saved.*`_head`"):
        tune(Adapting)


def test_dcmh_is_not_said_to_have_its_releases_optimiser_when_the_recipe_replaces_it(tune):
    tuned, fixed = (tune("dcmh", tuned=["image"], epochs=1, backbone_rate=rate) for rate in (None, 0))
    assert not tuned.notes_
    assert "its release's optimiser" in fixed.notes_[0]


def test_a_backbone_that_diverges_is_named(tune):
    with pytest.raises(FloatingPointError, match=r"or a lower `backbone_rate`"):
        tune(Mine, backbone_rate=1e30, batch_size=8)


def test_a_fixed_backbone_runs_in_single_precision_on_any_device(tune, monkeypatch):
    monkeypatch.setattr("hashbench.methods.neural.fine_tuning._suits_mixed_precision", lambda device: True)
    assert not tune(Mine, **HELD_FIXED).notes_
    assert "mixed precision" in tune(Mine).notes_[0]


def test_a_seed_decides_the_fit_and_augmentation_changes_it(tune):
    first = tune(Mine).objective_
    assert tune(Mine).objective_ == first
    assert tune(Mine, random_flips=False).objective_ != first != tune(Mine, random_crops=False).objective_


def test_photos_that_are_read_by_the_batch_train_the_same_network(tune, monkeypatch):
    held = tune(Mine).objective_
    monkeypatch.setattr("hashbench.methods.neural.raw_inputs._HELD_SHARE", 0)
    assert tune(Mine).objective_ == held


def test_an_items_outputs_depend_neither_on_its_batch_nor_on_chance(tune, raw):
    model = tune("orthohash", batch_size=16), tune("dsph", batch_size=16)
    for function, items in [
        (model[0].functions_["image"], raw["image"]),
        (model[1].functions_["text"], raw["text"]),
    ]:
        alone = np.vstack([function(items[[row]]) for row in range(4)])
        np.testing.assert_allclose(alone, function(items)[:4], atol=1e-4)


@given(st.integers(2, 20), st.integers(0, 99), st.booleans(), st.booleans())
def test_an_augmented_photo_is_a_crop_of_the_padded_photo_or_of_its_mirror_image(side, seed, flips, crops):
    rng = np.random.default_rng(seed)
    photos = rng.integers(256, size=(3, side, side, 3), dtype=np.uint8)
    found = Augmentation(flips, crops)(torch.from_numpy(photos.reshape(3, -1)), side, rng).numpy()
    reach = round(side / 8) if crops else 0
    for photo, row in zip(photos, found, strict=True):
        padded = np.pad(photo, [(reach, reach), (reach, reach), (0, 0)], mode="reflect")
        corners = np.ndindex(2 * reach + 1, 2 * reach + 1)
        allowed = [padded[top : top + side, left : left + side] for top, left in corners]
        allowed += [crop[:, ::-1] for crop in allowed] if flips else []
        assert row.tobytes() in {crop.tobytes() for crop in allowed}


@pytest.mark.parametrize(("own_means", "own_scale"), [(True, True), (True, False), (False, False)])
def test_centring_uses_a_batchs_own_statistics_and_encodes_with_their_running_averages(own_means, own_scale):
    rng = np.random.default_rng(0)
    frozen = NetworkInput(rng.normal(size=4).astype(np.float32), 2.0)
    centring = Centring(frozen, torch.device("cpu"), own_means=own_means, own_scale=own_scale)
    means, scales = [frozen.means], [frozen.scale]
    for step in range(5):
        batch = rng.normal(step, 1 + step, (6, 4)).astype(np.float32)
        means.append(batch.mean(axis=0) if own_means else frozen.means)
        scales.append(np.sqrt(batch.var(axis=0).mean()) if own_scale else frozen.scale)
        np.testing.assert_allclose(centring(torch.tensor(batch)), (batch - means[-1]) / scales[-1], atol=1e-4)
    shares = np.array([0.9**5, *(0.1 * 0.9**age for age in range(4, -1, -1))])
    wanted = (batch - shares @ means) / (shares @ scales)
    np.testing.assert_allclose(centring.for_encoding()(batch), wanted, atol=1e-4)


def test_a_batch_of_equal_features_has_finite_gradients():
    frozen, equal = NetworkInput(np.zeros(4, np.float32), 1.0), torch.ones(3, 4, requires_grad=True)
    Centring(frozen, torch.device("cpu"), own_means=True, own_scale=True)(equal)[0].sum().backward()
    assert equal.grad.isfinite().all()


def test_every_flip_and_crop_occurs():
    photo = torch.arange(8 * 8 * 3, dtype=torch.uint8).repeat(500, 1)
    assert len(Augmentation(True, True)(photo, 8, np.random.default_rng(0)).unique(dim=0)) == 2 * 3 * 3


@pytest.mark.parametrize("epochs", [2, 10])
def test_the_rates_rise_and_fall_once_however_many_epochs_there_are(epochs, tune, monkeypatch):
    rates, step = [], torch.optim.AdamW.step
    monkeypatch.setattr(
        torch.optim.AdamW, "step", lambda self: rates.append(self.param_groups[0]["lr"]) or step(self)
    )
    model = tune("dpsh", epochs=epochs, batch_size=4)  # whose own optimiser is SGD
    done = (np.arange(18 * epochs) + 0.5) / (18 * epochs)
    wanted = np.where(done < 0.1, done * 10, np.cos((done - 0.1) / 0.9 * np.pi / 2) ** 2)
    np.testing.assert_allclose(rates[::2], model.rate * wanted)
    np.testing.assert_allclose(rates[1::2], RATE_WITH_BATCH_NORM * wanted)


def test_the_recipe_replaces_only_hashbenchs_defaults():
    class Own(type(hashbench.make_hasher("dpsh"))):
        optimiser = torch.optim.RMSprop
        rate: float = 0.5

    built_in, own = hashbench.make_hasher("dpsh", fine_tune=True, epochs=3), Own(fine_tune=True)
    assert (built_in.epochs, built_in.rate, built_in.batch_size) == (3, 1e-3, 64)
    assert (own.epochs, own.rate, own.batch_size) == (10, 0.5, 64)
    assert type(own._optimiser([torch.zeros(1)])) is torch.optim.RMSprop
    switched = hashbench.make_hasher("dpsh", epochs=3).set_params(fine_tune=True)
    assert switched.get_params() == built_in.get_params()
    assert (
        switched.set_params(fine_tune=False).get_params()
        == hashbench.make_hasher("dpsh", epochs=3).get_params()
    )


def test_tuning_tries_the_backbones_rate_and_not_the_rates_of_another_optimiser():
    dpsh = type(hashbench.make_hasher("dpsh"))
    frozen, tuned = (auto_candidates(dpsh, {"fine_tune": choice}, 4) for choice in (False, True))
    assert {name for candidate in frozen for name in candidate} == {"rate", "lambda"}
    assert {name for candidate in tuned for name in candidate} == {"backbone_rate", "lambda"}


def test_the_epoch_is_chosen_on_held_out_photos_with_that_epochs_backbone(tune, raw, monkeypatch):
    scores, score = iter([0.1, 0.9, 0.2]), hashbench.methods.neural.held_out.HeldOut.score
    monkeypatch.setattr(
        "hashbench.methods.neural.held_out.HeldOut.score", lambda *given: score(*given) * 0 + next(scores)
    )
    model = tune(Mine, epochs=3, held_out=0.25, checkpoint_every=1)
    chosen, second, last = (
        each.functions_["image"](raw["image"]) for each in (model, *map(model.at_epoch, (2, 3)))
    )
    assert (model.epoch_, len(model.trained_rows_)) == (2, 54)
    np.testing.assert_array_equal(chosen, second)
    assert not np.allclose(chosen, last)


def test_mixed_precision_trains_alike_and_keeps_single_precision_weights(tune):
    mixed, single = (tune("dsph", mixed_precision=choice) for choice in (True, None))
    assert mixed.objective_ != single.objective_
    np.testing.assert_allclose(mixed.objective_, single.objective_, rtol=0.05)
    assert weights(mixed, "image")["embedder.embedder.convolution.weight"].dtype == np.float32
    assert any("mixed precision" in note for note in mixed.notes_)


def test_progress_is_reported_within_an_epoch(tune):
    steps = []
    with listening_to_steps(steps.append):
        tune(Mine, batch_size=36)
    assert sorted({step.number for step in steps}) == [0.5, 1, 1.5, 2]


def test_the_estimate_of_memory_grows_with_the_batch(raw):
    small, middle, large = (step_bytes(raw["image"].load_backbone(), raw["image"], n) for n in (2, 4, 6))
    assert large - middle == middle - small > 2 * 16 * 16 * 3 * 4


def test_what_cannot_be_fine_tuned_is_refused(frozen, raw):
    with pytest.raises(Unsupported, match="no raw view"):
        Mine(fine_tune=True).fit(frozen.views, frozen.labels)
    with pytest.raises(hashbench.InputError, match=r"backbone_rate acts only.*`fine_tune: true`"):
        Mine(backbone_rate=1e-4)
    lenient = type("Lenient", (Mine,), {"accepts_missing": True, "cross_modal": True})(fine_tune=True)
    with pytest.raises(Unsupported, match="some of its training items lack"):
        lenient.fit_end_to_end(frozen.views, frozen.labels, {"image": np.arange(96) > 3}, raw)


def test_a_class_that_fine_tunes_by_default_can_be_checked():
    class Tuned(Mine):
        fine_tune: bool = True

    assert hashbench.check_hasher(Tuned, n_bits=8, epochs=3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_on_a_gpu_both_backbones_train_and_a_saved_model_encodes_alike(tune, raw, tmp_path):
    model = tune("dsph", device="cuda")
    hashbench.save_model(model, tmp_path / "model.h5")
    for view, function in hashbench.load_model(tmp_path / "model.h5").functions_.items():
        np.testing.assert_allclose(function(raw[view]), model.functions_[view](raw[view]), atol=0.02)

import numpy as np
import pytest
from scipy import sparse

from hashbench.core.arrays import unit_rows
from hashbench.methods.prh.tdh import TDH, best_visual_weight, distil
from hashbench.methods.prh.topics import quantiser
from hashbench.methods.unimodal.itq import ITQ
from hashbench.metrics import evaluate


def pictures(clutter, n_items=400):
    """Classes, images that also vary by `clutter` in ways that mean nothing, and words for the classes."""
    rng = np.random.default_rng(0)
    classes = np.arange(n_items) % 5
    images = rng.standard_normal((5, 24))[classes] + 0.7 * rng.standard_normal((n_items, 24))
    images += clutter * rng.standard_normal((n_items, 6)) @ rng.standard_normal((6, 24))
    words = rng.random((n_items, 60)) < np.where(np.arange(60) % 5 == classes[:, None], 0.3, 0.02)
    return classes, images, words.astype(float)


def new_item_map(hasher, classes, images, words):
    codes = hasher.fit({"image": images[:250], "text": words[:250]}).encode("image", images[250:])
    return evaluate(codes[:50], codes[50:], classes[250:300], classes[300:], warn=False, copies=None)["map"]


def test_text_teaches_which_of_an_image_s_differences_matter():
    data = pictures(clutter=1.5)
    assert new_item_map(TDH(n_bits=16), *data) > new_item_map(ITQ(n_bits=16), *data) + 0.2


@pytest.mark.parametrize("density", [0, 0.1])
def test_images_speak_for_themselves_when_the_text_says_nothing(density):
    classes, images, words = pictures(clutter=0)
    data = classes, images, np.random.default_rng(1).random(words.shape) < density
    assert new_item_map(TDH(n_bits=16), *data) > new_item_map(ITQ(n_bits=16), *data) - 0.03


def test_the_visual_part_counts_for_more_when_it_finds_the_texts_neighbours():
    _, images, words = pictures(clutter=1.5)
    rng = np.random.default_rng(0)
    lesson = distil(images, [words], None, 0)
    noise = unit_rows(rng.standard_normal(lesson.topics.shape))
    telling, silent = (lesson.expected._replace(values=part) for part in (unit_rows(lesson.topics), noise))
    assert best_visual_weight(lesson._replace(expected=telling, visual=silent), rng) == 0.25
    assert best_visual_weight(lesson._replace(expected=silent, visual=telling), rng) == 2


def test_the_folded_function_is_the_projected_description():
    _, images, words = pictures(clutter=1, n_items=100)
    lesson = distil(images, [words], None, 0)
    similarities = lesson.fit.kernel(lesson.fit.scaling(images))
    description = np.hstack([lesson.expected.linear(similarities), 0.5 * lesson.visual.linear(similarities)])
    projection = quantiser(lesson.descriptions(0.5), 12, np.random.default_rng(0))
    assert projection.T @ projection == pytest.approx(np.eye(12), abs=1e-4)
    assert lesson.function(0.5, projection)(images) == pytest.approx(description @ projection)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("anchors", [None, 1])
@pytest.mark.parametrize(
    ("images", "texts"),
    [
        pytest.param([[0.0], [1.0]], [[1.0], [0.0]], id="two items"),
        pytest.param(np.ones((9, 3)), np.eye(9), id="constant images"),
        pytest.param(np.eye(9), np.ones((9, 3)), id="constant texts"),
        pytest.param(np.zeros((9, 3)), sparse.csr_array((9, 50)), id="nothing at all"),
        pytest.param(np.eye(30), sparse.eye_array(30, format="csr") * -1e200, id="huge, signed and sparse"),
    ],
)
def test_degenerate_training_sets_give_codes(anchors, images, texts):
    hasher = TDH(n_bits=128, anchors=anchors).fit({"image": images, "text": texts})
    assert hasher.encode("image", images).shape == (len(images), 128)

from itertools import permutations

import numpy as np
import pytest
from scipy import sparse, special

from hashbench import InputError
from hashbench.core.arrays import unit_rows
from hashbench.methods.blocks.sharing import SharedWork
from hashbench.methods.crossmodal.cmfh import CMFH
from hashbench.methods.prh.cdh import CDH, Lesson, find_themes, shared_topics
from hashbench.metrics import evaluate

N_ITEMS, N_TRAIN = 600, 300
CLASSES = np.arange(N_ITEMS) % 6


def view_of(clutter, seed):
    """Rows that show their class, and also vary by `clutter` in ways that no other view shares."""
    rng = np.random.default_rng(seed)
    rows = rng.standard_normal((6, 30))[CLASSES] + 0.8 * rng.standard_normal((N_ITEMS, 30))
    return rows + clutter * rng.standard_normal((N_ITEMS, 12)) @ rng.standard_normal((12, 30))


def fitted(hasher, views):
    return hasher.fit({name: view[:N_TRAIN] for name, view in views.items()})


def new_item_map(hasher, views, roles=("query", "database")):
    scores = []
    for asking, searched in permutations(views, 2):
        queries = hasher.encode(asking, views[asking][N_TRAIN:400], roles[0])
        items = hasher.encode(searched, views[searched][400:], roles[1])
        scores.append(
            evaluate(queries, items, CLASSES[N_TRAIN:400], CLASSES[400:], warn=False, copies=None)["map"]
        )
    return np.mean(scores)


@pytest.mark.parametrize("clean", ["a", "b"])
def test_the_view_with_less_clutter_teaches_more_and_that_helps(clean):
    views = {name: view_of(0 if name == clean else 1.5, seed) for seed, name in enumerate("ab")}
    [cluttered] = views.keys() - {clean}
    with SharedWork().active():
        hasher, misled = (fitted(CDH(n_bits=16, teacher=teacher), views) for teacher in (None, cluttered))
    assert hasher.teaching_[clean] > 0.8
    assert sum(hasher.teaching_.values()) == pytest.approx(1)
    assert new_item_map(hasher, views) > new_item_map(misled, views)
    rival = new_item_map(fitted(CMFH(n_bits=64), views), views)
    assert min(new_item_map(hasher, views), new_item_map(hasher, views, (None, None))) > rival + 0.1


def test_a_view_of_noise_teaches_nothing_and_spoils_nothing():
    views = {"a": view_of(0.3, 0), "b": view_of(0.3, 1)}
    noise = {"noise": np.random.default_rng(2).standard_normal((N_ITEMS, 30))}
    hasher = fitted(CDH(n_bits=16), views | noise)
    assert hasher.teaching_["noise"] < 0.01
    assert new_item_map(hasher, views) > new_item_map(fitted(CDH(n_bits=16), views), views) - 0.03


def test_what_is_predictable_is_measured_on_rows_that_were_left_out():
    rng = np.random.default_rng(0)
    first, second = rng.standard_normal((2, 200, 5))
    assert shared_topics({"a": first, "b": second}, None, 0)["a"].predictable < 0.02
    assert shared_topics({"a": first, "b": first}, None, 0)["a"].predictable > 0.9


@pytest.mark.parametrize("breadth", [0.05, 0.2, 0.6])
def test_an_item_spreads_over_the_asked_share_of_the_themes(breadth):
    directions = unit_rows(np.random.default_rng(0).standard_normal((400, 8)))
    memberships = special.softmax(directions @ find_themes(directions, breadth), axis=1)
    assert np.mean(1 / np.square(memberships).sum(axis=1)) == pytest.approx(400 * breadth, rel=0.01)


def test_relevance_is_the_chance_of_a_shared_theme_over_its_size():
    rng = np.random.default_rng(0)
    memberships = rng.dirichlet(np.ones(5), 7)
    sizes = memberships.mean(axis=0)
    vectors = Lesson({}, {}, np.eye(5), sizes).relevance_vectors(memberships - sizes)
    naive = [[sum(one * other / sizes) / 5 for other in memberships] for one in memberships]
    assert vectors @ vectors.T == pytest.approx(np.array(naive))


def test_with_no_updates_roles_are_ignored():
    views = {"a": view_of(0, 0), "b": view_of(0, 1)}
    hasher = fitted(CDH(updates=0), views)
    assert np.array_equal(hasher.encode("a", views["a"], "query"), hasher.encode("a", views["a"]))


def test_a_teacher_must_be_one_of_the_views():
    with pytest.raises(InputError, match=r"no view 'txet'\. Did you mean 'text'"):
        CDH(teacher="txet").fit({"image": np.eye(4), "text": np.eye(4)})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("anchors", [None, 1])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param([[0.0], [1.0]], [[1.0], [0.0]], id="two items"),
        pytest.param(np.ones((9, 3)), np.eye(9), id="one constant view"),
        pytest.param(np.zeros((9, 3)), sparse.csr_array((9, 50)), id="nothing at all"),
        pytest.param(np.eye(30), sparse.eye_array(30, format="csr") * -1e200, id="huge, signed and sparse"),
    ],
)
def test_degenerate_training_sets_give_codes(anchors, first, second):
    hasher = CDH(n_bits=128, anchors=anchors).fit({"a": first, "b": second})
    for role in None, "query", "database":
        assert hasher.encode("a", first, role).shape == (len(first), 128)

"""What `evaluate` takes, refuses and warns of."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from hashbench.core.errors import InputError
from hashbench.metrics import evaluate, parse_metric
from hashbench.metrics.hamming import codes as codes_module
from hashbench.metrics.hamming import pack_codes

METRICS = ["map", "map@10", "recall@5"]
CLASSES = np.arange(200) % 4


def draw(n_bits, n_items=200):
    return np.random.default_rng(n_bits).random((n_items, n_bits)) < 0.5


def score(codes, labels=CLASSES, metrics=METRICS, **options):
    return evaluate(codes[:20], codes[20:], labels[:20], labels[20:], metrics, **options)


FORMS = {
    "0/1": lambda bits: (bits.astype(np.uint8), {}),
    "signs": lambda bits: (2 * bits.astype(np.int8) - 1, {}),
    "float signs": lambda bits: (np.where(bits, 1.0, -1.0), {}),
    "half precision": lambda bits: (bits.astype(np.float16), {}),
    "big-endian": lambda bits: (bits.astype(">f4"), {}),
    "column-major": lambda bits: (np.asfortranarray(bits), {}),
    "lists": lambda bits: (bits.astype(int).tolist(), {}),
    "sparse": lambda bits: (sparse.csr_array(bits), {}),
    "real values": lambda bits: (np.where(bits, 0.51, 0.5), {"threshold": 0.5}),
    "packed": lambda bits: (np.packbits(bits, axis=1), {"packed_bits": bits.shape[1]}),
    "packed, signed": lambda bits: (np.packbits(bits, axis=1).view(np.int8), {"packed_bits": bits.shape[1]}),
    "packed, as doubles": lambda bits: (np.packbits(bits, axis=1) * 1.0, {"packed_bits": bits.shape[1]}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_codes_gives_the_same_scores(form):
    for n_bits in (8, 24, 100, 128, 1024):
        codes, options = FORMS[form](draw(n_bits))
        assert dict(score(codes, **options)) == dict(score(draw(n_bits)))


@pytest.mark.parametrize(
    "labels", [CLASSES + 1, CLASSES[:, None], np.array(list("wxyz"))[CLASSES], np.eye(4)[CLASSES]]
)
def test_every_form_of_labels_gives_the_same_scores(labels):
    assert dict(score(draw(16), labels)) == dict(score(draw(16)))


def test_shared_labels_do_not_wrap_round_in_a_narrow_type():
    assert score(draw(16), np.ones((200, 256), dtype=np.uint8))["map"] == pytest.approx(1)


def test_items_without_labels_are_not_relevant_to_each_other():
    with pytest.warns(UserWarning, match="1 of 1 queries and 2 of 3 database items have no label"):
        result = evaluate([[0]], [[0], [0], [1]], [[0, 0]], [[0, 0], [0, 0], [0, 1]])
    assert (result["map"], result.queries_without_hit["map"]) == (0, 1)


def test_a_class_that_the_database_lacks_draws_a_warning():
    with pytest.warns(UserWarning, match="5 of 20 queries share no label"):
        evaluate(draw(8, 20), draw(16)[:, 8:], CLASSES[:20], CLASSES % 3)


def test_classes_named_differently_on_each_side():
    codes = draw(64)[:20], draw(64)[20:]
    with pytest.raises(InputError, match="from 0 to 3 and the database's from 1 to 4"):
        evaluate(*codes, CLASSES[:20], CLASSES[20:] + 1)
    names = np.array(["caf\u00e9", "sea", "sky", "sun"]), np.array(["cafe\u0301", "sea", "sky", "sun"])
    assert evaluate(*codes, names[0][CLASSES[:20]], names[1][CLASSES[20:]], METRICS) == score(draw(64))
    with pytest.raises(InputError, match="Spell them alike"):
        evaluate(*codes, names[0][CLASSES[:20]], np.char.title(names[0])[CLASSES[20:]])


def test_equal_codes_score_at_chance_even_in_a_sorted_file():
    labels = np.concatenate([CLASSES[:20], np.sort(CLASSES[20:])])
    with pytest.warns(UserWarning, match="one distinct code"):
        result = score(np.ones((200, 16)), labels, ["map", "precision@10"])
    harmonic = (1 / np.arange(1, 181)).sum()
    assert result["map"] == pytest.approx((44 * 180 + 135 * harmonic) / (179 * 180))
    assert result["precision@10"] == pytest.approx(1 / 4)
    assert (result.distinct_codes, result.constant_bits) == (1, 16)


@given(st.integers(1, 300), st.integers(1, 40), st.integers(0, 2**32))
def test_distinct_codes_and_constant_bits(n_bits, n_kinds, seed):
    rng = np.random.default_rng(seed)
    bits = ((rng.random((n_kinds, n_bits)) < 0.02) ^ (rng.random(n_bits) < 0.5))[
        rng.integers(n_kinds, size=50)
    ]
    packed = pack_codes(bits, bits)[0]
    assert packed.distinct == len({row.tobytes() for row in bits})
    assert packed.constant_bits == (bits == bits[0]).all(axis=0).sum()


def test_distinct_codes_when_hashes_collide(monkeypatch):
    monkeypatch.setattr(codes_module, "_MIXER", np.uint64(0))
    bits = np.hstack([draw(64), np.zeros((200, 64), dtype=bool)])
    assert pack_codes(bits, bits)[0].distinct == 200


def spoilt(value, count=3):
    codes = np.where(draw(16), 1.0, -1.0)
    codes[-count:, 0] = value
    return codes


@pytest.mark.parametrize(
    ("codes", "options", "message"),
    [
        (spoilt(0), {}, "database_codes mixes -1, 0 and 1: 3 of 2,880 entries are 0"),
        (spoilt(np.nan), {}, "3 of 2,880 entries are NaN"),
        (spoilt(np.nan), {"threshold": 0}, "3 of 2,880 entries are NaN"),
        (spoilt(-0.3), {}, "3 of 2,880 entries are not 0, 1 or -1, such as -0.3.*--threshold 0 "),
        (draw(16) * 0.9, {}, "--threshold 0.5"),
        (np.packbits(draw(16), axis=1), {}, "--packed-bits 16"),
        (np.packbits(draw(16), axis=1), {"packed_bits": 32}, "needs 4 bytes"),
        (np.packbits(draw(12), axis=1, bitorder="little"), {"packed_bits": 12}, "bits set past the 12"),
        (np.full((200, 2), 256), {"packed_bits": 16}, "not bytes"),
        (draw(16), {"packed_bits": 16, "threshold": 0}, "only one"),
        (np.full((200, 1), 2.0**60), {"packed_bits": 64}, "not words"),
        (np.full((200, 1), 2**20 - 1, np.uint32), {"packed_bits": 18}, "use 20 bits"),
        (draw(16), {"distance": "manhattan"}, "Choose from: hamming"),
        (draw(16), {"distance": "euclidean", "threshold": 0}, "binary codes"),
        (draw(16), {"distance": "euclidean", "metrics": "map@radius2"}, "no Hamming radius"),
        (spoilt(np.inf), {"distance": "euclidean"}, "database_codes: row 177"),
        (draw(16), {"neighbours": [[0]] * 20}, "in place of both"),
        (draw(16), {"copies": "leave"}, "copies must be"),
        (draw(16), {"threshold": np.nan}, "finite"),
        (np.zeros(200), {}, r"shape \(20,\)"),
        (np.zeros((200, 0)), {}, "not empty"),
        (np.zeros((200, 4097)), {}, "past the limit"),
        (np.full((200, 2), "1"), {}, "type <U1"),
        ([[0], [0, 1]] * 100, {}, "unequal lengths"),
        (draw(16, 199), {}, r"\(179, 16\) and database_labels \(180,\)"),
        (draw(16), {"ties": "expcted"}, "Did you mean 'expected'"),
        (draw(16), {"ap_divisor": "all"}, "Choose from: hits, min, relevant"),
        (draw(16), {"scopes": [0]}, "scopes must"),
        (draw(16), {"threads": 0}, "threads must"),
    ],
)
def test_bad_input(codes, options, message):
    with pytest.raises(InputError, match=message):
        score(codes, **options)


@pytest.mark.parametrize(
    ("row", "message"),
    [([0, 180], "such as 180"), ([-1, 2], "such as -1"), ([0.5, 2], "such as 0.5"), ([3, 3], "twice")],
)
def test_bad_neighbours(row, message):
    with pytest.raises(InputError, match=message):
        evaluate(draw(16)[:20], draw(16)[20:], neighbours=[row] * 20)


def test_codes_as_numbers_and_sparse_labels_of_many_classes():
    bits, labels = (
        draw(48),
        sparse.csr_array((np.ones(200, bool), (np.arange(200), CLASSES * 3000)), (200, 10_000)),
    )
    assert dict(score(bits @ 2 ** np.arange(48), labels, packed_bits=48)) == dict(score(bits))


def test_queries_in_the_database_are_refused_or_marked():
    codes = draw(64)
    with pytest.raises(InputError, match="20 in the database"):
        evaluate(codes[:20], codes, CLASSES[:20], CLASSES)
    with pytest.warns(UserWarning, match="copies were kept"):
        assert evaluate(codes[:20], codes, CLASSES[:20], CLASSES, "hit@1", copies="keep")["hit@1"] == 1


def test_equal_vectors_tie_exactly_wherever_they_are():
    rng = np.random.default_rng(0)
    queries, kinds = rng.normal(size=(9, 333)), rng.normal(size=(3, 333)).astype(np.float32)
    order, labels = rng.integers(3, size=1001), rng.integers(2, size=1001)
    result = evaluate(queries, kinds[order], [1] * 9, labels, "precision@1", distance="inner-product")
    shares = np.array([labels[order == kind].mean() for kind in range(3)])
    np.testing.assert_allclose(result.per_query["precision@1"], shares[(queries @ kinds.T).argmax(axis=1)])


def test_a_change_from_zeros_to_minus_ones_far_down_is_seen():
    codes = np.zeros((100_000, 8), dtype=np.int8)
    codes[50_000:] = -1
    with pytest.raises(InputError, match="mixes"):
        pack_codes(codes, codes)


def test_different_code_lengths():
    with pytest.raises(InputError, match=r"\(200, 16\) and database_codes \(200, 24\)"):
        evaluate(draw(16), draw(24), CLASSES, CLASSES)


@pytest.mark.parametrize(
    ("given", "name"), [("mAP", "map"), ("MAP@all", "map"), (" Recall @ 050", "recall@50")]
)
def test_metric_names(given, name):
    assert str(parse_metric(given)) == name


@pytest.mark.parametrize(
    "name", ["precision", "map@0", "map@-1", "map@1.5", "hit", "mrr", "map@radius", "map@hits3", "", 100]
)
def test_bad_metric_names(name):
    with pytest.raises(InputError, match="unknown metric"):
        parse_metric(name)


def test_the_result_is_a_mapping():
    result = pickle.loads(pickle.dumps(score(draw(16), metrics=["mAP@999", "map"])))
    assert list(result) == ["map@999", "map"]
    assert result["mAP@999"] == result["map"]
    assert "ndcg" not in result


def test_importing_does_not_load_numba():
    program = "import sys, hashbench.metrics; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0

"""Exact fractions, found by enumerating every order of the tied items."""

from fractions import Fraction

import numpy as np
import pytest

from hashbench.metrics import evaluate

COLUMNS = [
    ("map", "hits"),
    ("map@4", "hits"),
    ("map@4", "min"),
    ("map@4", "relevant"),
    ("precision@4", "hits"),
    ("recall@4", "hits"),
]

# The queries and the database as code:classes, and for each tie rule the values of COLUMNS.
EXAMPLES = {
    "hits at ranks 1, 3 and 6": (
        "000000:a",
        "000000:a 100000:b 110000:a 111000:b 111100:b 111110:a",
        {
            "expected index optimistic pessimistic": "13/18 5/6 5/9 5/9 1/2 2/3",
        },
    ),
    "more relevant items than the cut-off": (
        "00000000:a",
        "00000000:b 10000000:a 11000000:a 11100000:b 11110000:b 11111000:a 11111100:a 11111110:a",
        {
            "expected index optimistic pessimistic": "481/840 7/12 7/24 7/30 1/2 2/5",
        },
    ),
    "one hit, in last place": (
        "00000:a",
        "00000:b 10000:b 11000:b 11100:b 11110:a",
        {
            "expected index optimistic pessimistic": "1/5 0 0 0 0 0",
        },
    ),
    "constant codes, relevant items first in the file": (
        "0000:a",
        "0000:a 0000:a 0000:b 0000:b 0000:b",
        {
            "expected": "237/400 37/60 41/80 41/80 2/5 4/5",
            "index optimistic": "1 1 1 1 1/2 1",
            "pessimistic": "13/40 1/4 1/8 1/8 1/4 1/2",
        },
    ),
    "constant codes, shuffled": (
        "0000:a",
        "0000:b 0000:b 0000:a 0000:b 0000:a",
        {
            "expected": "237/400 37/60 41/80 41/80 2/5 4/5",
            "index": "11/30 1/3 1/6 1/6 1/4 1/2",
            "optimistic": "1 1 1 1 1/2 1",
            "pessimistic": "13/40 1/4 1/8 1/8 1/4 1/2",
        },
    ),
    "a query with nothing relevant": (
        "00000:a 00000:c",
        "00000:a 10000:b 11000:b 11100:b 11110:b",
        {
            "expected index optimistic pessimistic": "1/2 1/2 1/2 1/2 1/8 1/2",
        },
    ),
    "several labels, first draw": (
        "110:ac 101:c 101:c",
        "000:b 100:bc 000:bc 010: 110:ab 000:c 101:ac 110:b 010:a 111:a 011:c",
        {
            "expected": "4059343/5544000 89/108 37/72 529/1440 5/8 7/16",
            "index": "2436397/3326400 17/18 17/36 121/360 1/2 7/20",
            "optimistic": "63899/75600 95/108 95/144 673/1440 3/4 21/40",
            "pessimistic": "417689/665280 13/18 13/36 19/72 1/2 7/20",
        },
    ),
    "several labels, second draw": (
        "011:ac 001:abc 111:",
        "001:ac 000:b 001:a 100:ac 101:c 011:b 111:abc 010:a 001: 011:b 001:a",
        {
            "expected": "780743/1663200 175/432 457/1728 3481/30240 7/18 113/630",
            "index": "401179/831600 4/9 43/144 331/2520 5/12 41/210",
            "optimistic": "2899993/5821200 17/36 23/72 44/315 5/12 41/210",
            "pessimistic": "2541613/5821200 8/27 13/72 191/2520 1/3 31/210",
        },
    ),
    "several labels, third draw": (
        "110:b 111: 001:abc",
        "010:a 001:b 000: 100: 101:b 100:b 010:c 010:bc 101:ab 001:ac 100:ab",
        {
            "expected": "11107819/22453200 119/216 187/480 431/2160 4/9 19/81",
            "index": "5872/13365 5/12 37/144 13/108 1/3 1/6",
            "optimistic": "78367/136080 2/3 7/12 17/54 7/12 17/54",
            "pessimistic": "319799/748440 7/18 1/4 25/216 1/3 1/6",
        },
    ),
}


def items(text):
    codes, classes = zip(*(item.split(":") for item in text.split()), strict=True)
    return [[int(bit) for bit in code] for code in codes], [
        [name in own for name in "abc"] for own in classes
    ]


def score(queries, database, *arguments, **settings):
    (query_codes, query_labels), (codes, labels) = items(queries), items(database)
    return evaluate(query_codes, codes, query_labels, labels, *arguments, copies=None, warn=False, **settings)


@pytest.mark.parametrize("name", EXAMPLES)
def test_enumerated_values(name):
    queries, database, answers = EXAMPLES[name]
    for rules, fractions in answers.items():
        for ties in rules.split():
            for (metric, divisor), fraction in zip(COLUMNS, fractions.split(), strict=True):
                value = score(queries, database, metric, ties=ties, ap_divisor=divisor)[metric]
                assert abs(value - Fraction(fraction)) < 1e-14, (ties, metric, divisor)


def test_a_query_without_a_hit_scores_zero_or_is_left_out():
    example = "00:a 00:b", "00:a 01:c 11:b", "map@2"
    zero, skip = score(*example), score(*example, empty_queries="skip")
    assert (zero["map@2"], skip["map@2"]) == (0.5, 1.0)
    assert zero.queries_without_hit == skip.queries_without_hit == {"map@2": 1}
    np.testing.assert_array_equal(zero.per_query["map@2"], [1, 0])
    np.testing.assert_array_equal(skip.per_query["map@2"], [1, np.nan])


def test_radius_curve():
    curve = score("000:a 111:b", "000:a 001:b 001:a 011:a").radius_curve
    np.testing.assert_array_equal(curve.at, [0, 1, 2, 3])
    np.testing.assert_allclose(curve.answered, [1 / 2, 1, 1, 1])
    np.testing.assert_allclose(
        curve.precision, [1, (2 / 3 + 0) / 2, (3 / 4 + 1 / 3) / 2, (3 / 4 + 1 / 4) / 2]
    )
    np.testing.assert_allclose(curve.recall, [1 / 6, 1 / 3, 1, 1])


def test_graded_and_radius_metrics():
    names = ["map@radius2", "precision@radius2", "ndcg@3", "hit@1", "map@r", "acg@3", "wmap@3"]
    labels = [1, 0, 1, 0, 0, 1, 1, 1]
    result = evaluate([[0] * 7], np.tri(8, 7, -1), [1], labels, names)
    assert list(result.values()) == pytest.approx([5 / 6, 2 / 3, 0.7039, 1, 1 / 3, 2 / 3, 5 / 6], abs=5e-5)
    result = score("00:ab", "00:a 01:c 11:ab", ["acg@3", "wmap", "ndcg"])
    assert list(result.values()) == pytest.approx([1, 1, (1 + 3 / 2) / (3 + 1 / np.log2(3))])

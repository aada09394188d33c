import json
from itertools import product

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import hashbench
from hashbench.core.errors import InputError
from hashbench.metrics import evaluate
from hashbench.metrics.audit import ClaimedScore

CLASSES = np.concatenate([np.arange(30) % 10, np.arange(200) // 20])  # the database is sorted by class
BITS = np.random.default_rng(0).random((230, 6)) < 0.5


def variables(codes):
    return {
        "query_codes": codes[:30],
        "database_codes": codes[30:],
        "query_labels": CLASSES[:30],
        "database_labels": CLASSES[30:],
    }


@pytest.fixture
def audit(cli, tmp_path):
    def run(codes, *options):
        np.savez(tmp_path / "codes.npz", **variables(codes))
        result = cli("audit", tmp_path / "codes.npz", *options)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout) if "--json" in options else result

    return run


def test_every_convention_is_listed_once_with_the_scorers_value(audit):
    seen = []
    for row in audit(BITS, "--json", "-m", "map", "-m", "map@5")["conventions"]:
        for divisor, empty in product(row["ap_divisor"], row["empty_queries"]):
            settings = {
                "metrics": row["metric"],
                "ap_divisor": divisor,
                "empty_queries": empty,
                "warn": False,
            }
            chance = evaluate(**variables(BITS * 0), **settings)
            assert row["chance"] == pytest.approx(chance[row["metric"]], abs=1e-12)
            for ties, value in row["values"].items():
                assert value == pytest.approx(
                    evaluate(**variables(BITS), ties=ties, **settings)[row["metric"]], abs=1e-12
                )
                seen.append((row["metric"], divisor, empty, ties))
    assert len(seen) == len(set(seen)) == 2 * 3 * 2 * 4


def test_a_claim_is_traced_to_its_convention(audit):
    value = evaluate(**variables(BITS), metrics="map@50", ties="index", ap_divisor="min")["map@50"]
    matches = audit(BITS, "--json", "--claimed", f"{100 * value:.4f}%")["claimed"]["matches"]
    assert {(each["metric"], each["ties"], *each["ap_divisor"]) for each in matches} == {
        ("map@50", "index", "min", "relevant")
    }
    assert f"{value:.4f}*" in audit(BITS, "--claimed", f"{value:.5f}").stdout


def test_a_claim_that_nothing_gives(audit):
    printed = audit(BITS, "--claimed", "0.99").stdout
    assert "No convention above gives the claimed 0.99" in printed
    assert "Another order" not in printed
    assert "Another order of tied items" in audit(BITS * 0, "--claimed", "0.77").stdout


def test_other_metrics_have_one_row(audit):
    assert len(audit(BITS, "--json", "-m", "precision@3")["conventions"]) == 1


def test_flags(audit):
    assert audit(BITS).stderr == ""
    assert "share 10 distinct codes" in audit(np.eye(10)[CLASSES]).stderr
    assert "one distinct code" in audit(BITS * 0).stderr
    assert "2 of 8 bits are constant" in audit(np.pad(BITS, ((0, 0), (0, 2)))).stderr


@pytest.mark.parametrize(
    ("text", "value", "tolerance"),
    [("0.83", 0.83, 5e-3), (".830", 0.83, 5e-4), ("83", 0.83, 5e-3), ("0.9%", 0.009, 5e-4), ("1", 1, 5e-3)],
)
def test_a_claim_is_as_precise_as_its_digits(text, value, tolerance):
    claim = ClaimedScore.parse(text)
    assert (claim.value, claim.tolerance) == pytest.approx((value, tolerance))


@pytest.mark.parametrize("text", ["high", "nan", "inf", "-0.1", "101", "0,83", ""])
def test_bad_claims(text):
    with pytest.raises(InputError, match="not a score"):
        ClaimedScore.parse(text)


def test_a_claim_is_traced_to_an_unusual_cutoff(audit):
    value = evaluate(**variables(BITS), metrics="map@70")["map@70"]
    assert "map@70, ap_divisor: hits" in audit(BITS, "--claimed", f"{value:.6f}").stdout
    assert "map@20" in {row["metric"] for row in audit(BITS, "--json")["conventions"]}  # the size of a class


def test_the_other_forms_of_published_code(audit):
    distances, relevant = (BITS[:30, None] != BITS[30:]).sum(axis=2), CLASSES[:30, None] == CLASSES[30:]
    by_length, first_hits, *areas = audit(BITS, "--json", "-m", "map@7", "-m", "map")["other_forms"]
    for ties, second in {"index": 0 * relevant, "optimistic": ~relevant, "pessimistic": relevant}.items():
        ranked = np.take_along_axis(relevant, np.lexsort((second, distances)), axis=1)
        precisions = ranked.cumsum(axis=1) / np.arange(1, 201)
        assert by_length["values"][ties] == pytest.approx((precisions * ranked)[:, :7].mean())
        assert first_hits["values"][ties] == pytest.approx(precisions[ranked].reshape(30, 20)[:, :7].mean())

    within = distances <= np.arange(7)[:, None, None]
    items, hits = within.sum(axis=2), (within & relevant).sum(axis=2)
    precision, recall = hits / np.maximum(items, 1), hits.mean(axis=1) / 20
    assert [area["values"]["expected"] for area in areas] == pytest.approx(
        [
            np.trapezoid(precision.sum(axis=1) / (items > 0).sum(axis=1), recall),
            np.trapezoid(precision.mean(axis=1), recall),
            np.trapezoid(hits.sum(axis=1) / items.sum(axis=1), recall),
            np.mean([average_precision_score(*each) for each in zip(relevant, -distances, strict=True)]),
        ]
    )


def test_audit_in_python_says_that_copies_were_kept():
    rng = np.random.default_rng(0)
    codes, labels = rng.choice([-1, 1], (200, 32)), rng.integers(4, size=200)
    found = hashbench.audit(codes[:50], codes, labels[:50], labels, "map", copies="keep")
    with pytest.warns(UserWarning, match="50") as warned:
        hashbench.evaluate(codes[:50], codes, labels[:50], labels, copies="keep")
    assert found.warnings == [str(each.message) for each in warned]

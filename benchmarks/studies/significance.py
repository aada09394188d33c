"""How often the test of significance is wrong, and how often it finds a true lead.

False positives: each of many fresh datasets of Wiki's size is scored with real Hamming rankings, for two
methods that are exactly equal in the population. They code the first and the second half of the features,
which are exchangeable. Methods with no random start are the hardest case, since seeds then share the most.

Power: a claim against twelve rivals at four code lengths, all of which are truly behind by the same lead. The
noise is that of results/thh-table3-wiki: its seeds and its groups are mixed with Gaussian weights.

    python -m benchmarks.studies.significance [DATASETS]
"""

import sys
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

from hashbench import evaluate, load_report
from hashbench.metrics.jackknife import WITHOUT_GROUPS, Groups, deal_groups
from hashbench.report.frame import where
from hashbench.report.statistics import LEVEL, Gap, decide

N_ITEMS, N_CLASSES, N_BITS = 2866, 10, 16
# Name -> queries, database items, whether each seed draws its split, and the numbers of seeds to judge.
DESIGNS = {
    "Wiki's unseen-database": (400, 966, True, (5,)),
    "5% queries": (143, 2723, True, (10, 3)),
    "Stored split, random start": (693, 2173, False, (3,)),
}
WIKI = Path(__file__).parents[2] / "results" / "thh-table3-wiki"


def differences(number, design):
    """Return seeds x (1 + groups): the two methods' difference in mAP, and that without each group."""
    n_queries, n_database, is_drawn, seed_counts = DESIGNS[design]
    rng = np.random.default_rng([1, number])
    labels, dealt = rng.integers(N_CLASSES, size=N_ITEMS), deal_groups(N_ITEMS)
    centres = 0.6 * np.random.default_rng(0).normal(size=(N_CLASSES, N_BITS))
    halves = [centres[labels] + rng.normal(size=(N_ITEMS, N_BITS)) for _ in range(2)]
    found = []
    for _ in range(max(seed_counts)):
        order = rng.permutation(N_ITEMS) if is_drawn else np.arange(N_ITEMS)
        query, database = order[:n_queries], order[n_queries : n_queries + n_database]
        scores = []
        for features in halves:
            codes = (features if is_drawn else features @ stats.ortho_group.rvs(N_BITS, random_state=rng)) > 0
            sides = codes[query], codes[database], labels[query], labels[database]
            scored = evaluate(*sides, groups=Groups(dealt[query], dealt[database]), copies=None, threads=1)
            scores.append([scored["map"], *scored.without_groups])
        found.append(np.subtract(*scores))
    return np.array(found)


def false_positives(n_datasets):
    print(f"False positives at a nominal {LEVEL:.0%}, on {n_datasets:,} datasets\n")
    print(
        "| Design | Seeds | A t-test over seeds | This test | Its 95% interval |\n|---|---:|---:|---:|---:|"
    )
    for design, (*_, seed_counts) in DESIGNS.items():
        runs = Parallel(-1)(delayed(differences)(number, design) for number in range(n_datasets))
        for n_seeds in seed_counts:
            plain = sum(stats.ttest_1samp(run[:n_seeds, 0], 0).pvalue < LEVEL for run in runs)
            ours = sum(Gap.of(run[:n_seeds, 0], run[:n_seeds, 1:]).outcome != 0 for run in runs)
            low, high = stats.binomtest(ours, n_datasets).proportion_ci()
            rates = f"{plain / n_datasets:.1%} | {ours / n_datasets:.1%} | {low:.1%} to {high:.1%}"
            print(f"| {design} | {n_seeds} | {rates} |")


def wiki_noise():
    """Return rivals x lengths x seeds x (1 + groups): THH's lead on Wiki, less its mean."""
    frame = load_report(WIKI).frame
    table = frame.table("scores")[["label", "bits", "seed", "value"]].merge(frame.table("jackknife"))
    by_row = {
        label: where(table, label=label).sort_values(["bits", "seed"])[["value", *WITHOUT_GROUPS]].to_numpy()
        for label in frame.rows
    }
    shape = len(by_row) - 1, table["bits"].nunique(), table["seed"].nunique(), -1
    leads = np.array([by_row["THH"] - scores for label, scores in by_row.items() if label != "THH"]).reshape(
        shape
    )
    return leads - leads[..., :1].mean(axis=2, keepdims=True)


def simulated_verdict(noise, lead, n_seeds, rng):
    """One run. What all seeds share moves them together, and the rest is Gaussian with Wiki's covariance."""
    n_real, n_groups = noise.shape[2], noise.shape[3] - 1
    influence = noise[..., 1:] - noise[..., 1:].mean(axis=3, keepdims=True)
    common = influence.mean(axis=2)  # of a group, in every seed
    private = influence - common[:, :, None]
    # The mean over ten seeds still holds a tenth of the private variance, which is taken out.
    excess = (private**2).sum(axis=(2, 3)) / (n_real * (n_real - 1))
    common *= np.sqrt(np.clip(1 - excess / (common**2).sum(axis=2), 0, 1))[..., None]
    mixing = rng.normal(size=(n_seeds, n_real)) / np.sqrt(n_real - 1)
    # New groups with the same covariance, so that the jackknife's estimate has its 19 degrees of freedom.
    seen = common @ rng.normal(size=(n_groups, n_groups)) / np.sqrt(n_groups)
    pool = np.sqrt((n_groups - 1) / n_groups) * (common * rng.normal(size=n_groups)).sum(axis=2)
    scores = lead + pool[..., None] + np.einsum("sr,ijr->ijs", mixing, noise[..., 0])
    without = scores[..., None] + seen[:, :, None] + np.einsum("sr,ijrg->ijsg", mixing, private)
    rivals = [Gap.of(own.mean(axis=0), rest.mean(axis=0)) for own, rest in zip(scores, without, strict=True)]
    cells = [Gap.of(scores[place], without[place]) for place in np.ndindex(scores.shape[:2])]
    return decide(rivals, 0.01, cells)


def power(n_runs=2000):
    noise, rng, seed_counts = wiki_noise(), np.random.default_rng(0), (3, 5, 10)
    print(f"\nHow often a claim over {len(noise)} rivals holds, in {n_runs:,} runs\n")
    print("| True lead | " + " | ".join(f"{n} seeds" for n in seed_counts) + " |\n|---|---:|---:|---:|")
    for lead in (0, 0.01, 0.02, 0.03):
        shares = [
            np.mean([simulated_verdict(noise, lead, n, rng) == "holds" for _ in range(n_runs)])
            for n in seed_counts
        ]
        print(f"| {lead:g} | " + " | ".join(f"{share:.0%}" for share in shares) + " |")


if __name__ == "__main__":
    false_positives(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
    power()

"""Scores every method that has original code beside that code, and writes docs/originals.md.

Needs wiki/wikiData.mat under HASHBENCH_TEST_DATA. Exits with 1 if a miss has no explanation.
"""

import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from statistics import mean

from threadpoolctl import threadpool_limits
from tqdm import tqdm

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks.harness import real_file  # noqa: E402
from tests.oracles.original_scores import OriginalRun, original_runs  # noqa: E402
from tests.oracles.problems import WIKI_FILE, digits, wiki  # noqa: E402

DETERMINISTIC_UNI_MODAL = {"pcah", "sph", "lsi", "sth"}
SLOW_SECONDS = 5

# For a label, the code lengths and cells that an explanation covers, and the explanation.
EXPLANATIONS = {
    "CVH": (
        {(bits, f"{task} encoded map") for bits in (16, 32, 64) for task in ("image->text", "text->image")},
        "Wiki's centred text has rank 9, so there are only 9 canonical correlations. The original fills the "
        "other bits with its eigensolver's rounding noise, and its scores fall as they are added. Ours are "
        "constant, so the scores stay at their 9-bit values. Only the 8-bit column tests the method.",
    ),
    "SCRATCH": (
        {(8, "text->image learned map")},
        "At 8 bits the score depends much on the seed, and our first three are lucky. Over 30 seeds ours "
        "has a mean of 0.700, inside the tolerance, and a deviation of 0.014.",
    ),
    "AMSH": (
        {(16, "text->image encoded map")},
        "Ours is higher, and not by luck: over 10 seeds its mean is 0.398, with a deviation of 0.009. The "
        "cause is not known. It is not the start, since the original's sampled start gives 0.395 (5 seeds).",
    ),
    "HCCH": (
        {(32, "image->text learned map")},
        "Our first three seeds are low. Over 6 seeds the mean is 0.349, inside the tolerance, with a "
        "deviation of 0.013.",
    ),
    "SePH": (
        {(16, "text->image encoded map")},
        "Ours is higher. Over 10 seeds its mean is 0.404, just inside the tolerance, with a deviation of "
        "0.013. The gap that remains probably comes from the hash functions: ours are solved to convergence, "
        "and the original's stop after 500 steps of L-BFGS. With SciPy's L-BFGS stopped there, a bit's loss "
        "stays about 5% above its minimum and this score falls to 0.33 (2 seeds).",
    ),
}

INTRODUCTION = """\
# Scores beside the original code

Is a baseline here as good as its authors' code? This page sets the two side by side, on the same data and split.
**{matched} of {total} scores are within tolerance.** Each miss is in bold, and what is known of it is under its table.

A cell such as `0.353 / 0.349 ± 0.020` gives our mean, the original's mean and the tolerance. To compute the page again:

```console
HASHBENCH_TEST_DATA=FOLDER python scripts/check_against_originals.py
```

`FOLDER` must hold `wiki/wikiData.mat`. The originals are not run: their scores are recorded in
`benchmarks/original_scores.yaml`. [Methods](methods.md) says where ours depart from them, and which have no code to
compare with.

## How they are compared

| | |
|---|---|
| Wiki | 128-d images and 10-d texts as distributed. 2,173 training pairs are the database, and 693 are queries. |
| digits | scikit-learn's 64-d pixels. The 300 rows whose index divides by 6 are queries, and the other 1,497 are training set and database. |
| Scoring | Hamming ranking with `ties: index`. Items of one class are relevant to each other. |
| Parameters | The defaults, except where a heading names one |
| Database | `learned` searches the codes that training gave the items, and `encoded` hashes them anew. |
| Online methods | The training rows come in file order, and the score is taken after the last chunk. OCMFH's original was given the ridge that its objective has, since it collapses at 64 bits without it. |
| Seeds | 3 or 5 for the originals. Ours have as many, but 3 where the original takes over 5 s, and 10 for random unsupervised uni-modal methods. The random streams differ. |

| Methods | Tolerance |
|---|---|
| PCAH, SPH, LSI, STH | 0.003 |
| LSH, SKLSH, AGH, ITQ | Two deviations of one run of the original, and at least 0.003. On digits the deviation comes from 30 seeds, except at s = 5. |
| KSH | Two such deviations, and at least 0.01 |
| All others | Two such deviations, and at least 0.02; 0.04 for HCCH's encoded text->image, which varies that much between runs |

Wiki's images alone cannot certify a uni-modal method: chance is 0.145 mAP@100, and Euclidean ranking without hashing
reaches 0.187. That is why digits is here. Several originals are third parties' copies of the authors' code.

Wiki has one label for each item, so it tests little of how supervised methods learn codes. The test suite also checks
the updates and objectives of the methods from KSH onwards against their formulas, on multi-label data.
"""  # noqa: E501


@dataclass(frozen=True)
class Comparison:
    run: OriginalRun
    cell: str
    ours: list[float]  # for each seed

    @property
    def tolerance(self):
        if self.run.method in DETERMINISTIC_UNI_MODAL:
            return 0.003
        least = self.run.tolerances[self.cell] or (0.02 if self.run.our_model(0).cross_modal else 0.003)
        return max(2 * self.run.scores[self.cell][1], least)

    @property
    def missed(self):
        return abs(mean(self.ours) - self.run.scores[self.cell][0]) > self.tolerance

    @property
    def explained(self):
        return (self.run.bits, self.cell) in EXPLANATIONS.get(self.run.label, [()])[0]

    def __str__(self):
        text = f"{mean(self.ours):.3f} / {self.run.scores[self.cell][0]:.3f} ± {self.tolerance:.3f}"
        return f"**{text}**" if self.missed else text


def count_seeds(run):
    model = run.our_model(0)
    if not model.cross_modal and not model.supervised:
        return 1 if run.method in DETERMINISTIC_UNI_MODAL else 10
    return 3 if run.seconds > SLOW_SECONDS else run.seeds


def compare(run, problem):
    seeds = range(count_seeds(run))
    models = [problem.fit(run.our_model(seed)) for seed in seeds]
    return [
        Comparison(run, cell, [problem.score(model, cell, "index") for model in models])
        for cell in run.scores
    ]


def section(comparisons):
    run, lengths = comparisons[0].run, sorted({one.run.bits for one in comparisons})
    rows = {}
    for one in comparisons:
        rows.setdefault((one.run.dataset, *one.cell.split()), {})[one.run.bits] = str(one)
    table = [["Data", "Task", "Database", "Metric", *(f"{bits} bits" for bits in lengths)]]
    table += [["---"] * len(table[0])]
    table += [[*key, *(cells.get(bits, "") for bits in lengths)] for key, cells in rows.items()]
    parts = [
        f"## {run.label}",
        f"Original: {run.source}.",
        "\n".join(f"| {' | '.join(row)} |" for row in table),
    ]
    misses = [one for one in comparisons if one.missed]
    if any(one.explained for one in misses):
        parts.append(EXPLANATIONS[run.label][1])
    parts += [
        f"Not explained: {one.run.dataset}, {one.cell}, {one.run.bits} bits."
        for one in misses
        if not one.explained
    ]
    return "\n\n".join(parts) + "\n"


def main():
    path = real_file(WIKI_FILE)
    if path is None:
        return 2
    problems = {"wiki": wiki(path), "digits": digits()}
    with threadpool_limits(1):
        runs = tqdm(list(original_runs()), disable=None)
        comparisons = [one for run in runs for one in compare(run, problems[run.dataset])]
    misses = [one for one in comparisons if one.missed]
    sections = [section(list(group)) for _, group in groupby(comparisons, lambda one: one.run.label)]
    introduction = INTRODUCTION.format(matched=len(comparisons) - len(misses), total=len(comparisons))
    (ROOT / "docs/originals.md").write_text("\n".join([introduction, *sections]), encoding="utf-8")
    unexplained = sum(not one.explained for one in misses)
    print(
        f"{len(comparisons)} scores, {len(misses)} misses, {unexplained} not explained: see docs/originals.md"
    )
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())

"""Scores every shallow method that has original code beside that code.

It writes the scores to results/notes/original-scores.csv, and their summary into originals.md beside it.
Needs wiki/wikiData.mat under HASHBENCH_TEST_DATA. Exits with 1 if that page does not discuss a miss.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks.harness import real_file  # noqa: E402
from tests.oracles.original_scores import OriginalRun, original_runs  # noqa: E402
from tests.oracles.problems import WIKI_FILE, digits, wiki  # noqa: E402

DETERMINISTIC_UNI_MODAL = {"pcah", "sph", "lsi", "sth"}
SLOW_SECONDS = 5

PAGE = ROOT / "results/notes/originals.md"
SCORES = PAGE.with_name("original-scores.csv")
START, END = "<!-- generated: shallow -->\n\n", "\n<!-- end: shallow -->"

# The misses that the page discusses, by label, code length and cell.
KNOWN_MISSES = {
    *(("CVH", bits, "image->text encoded map") for bits in (32, 64)),
    *(("CVH", bits, "text->image encoded map") for bits in (16, 32, 64)),
    ("SCRATCH", 8, "text->image learned map"),
    ("AMSH", 16, "text->image encoded map"),
    ("HCCH", 32, "image->text learned map"),
    ("SePH", 16, "text->image encoded map"),
}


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

    def row(self):
        return {
            "method": self.run.label,
            "dataset": self.run.dataset,
            "bits": self.run.bits,
            "cell": self.cell,
            "ours": mean(self.ours),
            "original": self.run.scores[self.cell][0],
            "tolerance": self.tolerance,
            "within": not self.missed,
        }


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


def write_summary(scores):
    """Put the count and a row for each method between the page's two markers."""
    sources = {run.label: run.source for run in original_runs()}
    lines = [
        f"**{scores['within'].sum()} of {len(scores)} scores are within tolerance.**",
        "",
        "| Method | Within tolerance | Original code |",
        "| --- | --- | --- |",
    ]
    for label, within in scores.groupby("method", sort=False)["within"]:
        lines.append(f"| {label} | {within.sum()} of {len(within)} | {sources[label]} |")
    page = PAGE.read_text(encoding="utf-8")
    before, after = page[: page.index(START)], page[page.index(END) :]
    PAGE.write_text(before + START + "\n".join(lines) + "\n" + after, encoding="utf-8")


def main():
    path = real_file(WIKI_FILE)
    if path is None:
        return 2
    problems = {"wiki": wiki(path), "digits": digits()}
    with threadpool_limits(1):
        runs = tqdm(list(original_runs()), disable=None)
        comparisons = [one for run in runs for one in compare(run, problems[run.dataset])]
    scores = pd.DataFrame(one.row() for one in comparisons)
    scores.to_csv(SCORES, index=False, float_format="%.3f")
    write_summary(scores)
    misses = {(one.run.label, one.run.bits, one.cell) for one in comparisons if one.missed}
    print(f"{len(scores)} scores, {len(misses)} misses: see {SCORES.relative_to(ROOT)}")
    for label, bits, cell in sorted(misses - KNOWN_MISSES):
        print(f"Not explained: {label}, {bits} bits, {cell}")
    return 1 if misses - KNOWN_MISSES else 0


if __name__ == "__main__":
    sys.exit(main())

"""How much of the gap from the closest rival to its ceiling PRH closes, in stored runs. Nothing is trained.

A share is a ratio of two gaps. Its interval is that of the reports' test, by the delta method.
`python -m benchmarks.studies.gap_shares [FOLDER...]`
"""

import sys
from pathlib import Path

from benchmarks.harness import print_table
from hashbench import load_report
from hashbench.metrics.jackknife import WITHOUT_GROUPS
from hashbench.report.statistics import Gap

FUSED = [Path(__file__).parents[2] / "results" / name for name in ("prh-fused", "prh-fused-mirflickr")]
OURS, CEILING = "PRH", "Posterior"


def gap(differences):
    return Gap.of(differences[:, 0], differences[:, 1:])


def compared(scores, bits):
    """The closest rival, the share that is closed, and the gap that is left."""
    by_seed = {
        row: each.sort_values("seed")[["value", *WITHOUT_GROUPS]].to_numpy()
        for row, each in scores.groupby(["label", "bits"])
    }
    ours, ceiling = by_seed[OURS, bits], by_seed[CEILING, bits]
    # As in the reports, a row that lacks a seed is not ranked.
    rivals = [
        row for row, each in by_seed.items() if row[0] not in (OURS, CEILING) and len(each) == len(ours)
    ]
    closest = max(rivals, key=lambda row: by_seed[row][:, 0].mean())
    rival = by_seed[closest]
    whole, left = gap(ceiling - rival).mean, gap(ceiling - ours)
    share = 1 - left.mean / whole
    low, high = gap((ours - rival - share * (ceiling - rival)) / whole).interval
    closed = f"{share:.0%} ({share + low:.0%} to {share + high:.0%})"
    return closest[0], closed, "{:.3f} ({:.3f} to {:.3f})".format(left.mean, *left.interval)


def main(folders):
    frame = load_report(*folders).frame
    scores = frame.table("scores").merge(frame.table("jackknife"))
    rows = [
        (*place, bits, *compared(column, bits))
        for place, column in scores.groupby(["dataset", "protocol", "task"], sort=False)
        for bits in column.loc[column["label"] == OURS, "bits"].unique()
    ]
    header = ["Dataset", "Database", "Task", "Bits", "Rival", "Share closed", "Below the ceiling"]
    print_table("PRH between the closest rival and its ceiling, with 95% intervals", header, rows)


if __name__ == "__main__":
    main(sys.argv[1:] or FUSED)

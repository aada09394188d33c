"""Runs the NUS-WIDE, MIRFlickr, Pascal VOC and XMedia configs on generated data of those datasets' shapes.

It shows that each config runs to the end at full size, and what that costs. The scores mean nothing.

    python benchmarks/paper_shapes.py [CONFIG]... [--seeds N] [--bits K]... [--jobs N]
"""

import os
import tempfile
import time
from pathlib import Path

import click
from harness import print_table
from oracles.generated_papers import paper_configs, run_on_generated, write_generated


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(paper_configs())))
@click.option("--seeds", default=1, help="How many seeds to run.")
@click.option("--bits", multiple=True, type=int, help="Only these code lengths.")
@click.option("--jobs", type=int)
def main(names, seeds, bits, jobs):
    rows, failed = [], False
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["HASHBENCH_CACHE"] = str(folder / "cache")
        overrides = {"seeds": list(range(seeds))} | ({"bits": list(bits)} if bits else {})
        for name, entry in paper_configs().items():
            if name in names or not names:
                write_generated(entry, folder)
                start = time.perf_counter()
                results = run_on_generated(name, entry, folder, jobs, **overrides)
                seconds, counts = time.perf_counter() - start, results.cells["status"].value_counts()
                cells = [counts.get(status, 0) for status in ("done", "skipped", "failed")]
                rows.append([name, f"{entry.items:,}", *cells, seconds])
                failed |= results.failed
                click.echo(f"{name} took {seconds:.0f} s.", err=True)
    title = (
        f"The papers' configs on generated data, {seeds} seed(s); each reuses the trials of those above it"
    )
    print_table(title, ["Config", "Items", "Cells done", "Skipped", "Failed", "Seconds"], rows)
    raise SystemExit(int(failed))


if __name__ == "__main__":
    main()

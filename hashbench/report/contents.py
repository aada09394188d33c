"""Which tables and figures a report holds, and in what order."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from hashbench.experiment.results import Results
from hashbench.report.claims import claim_table, judge_claims
from hashbench.report.printed import compare_results
from hashbench.report.scores import Scores
from hashbench.report.tables.accuracy import score_table, significance_table
from hashbench.report.tables.diagnostics import code_table, miss_table, timing_table
from hashbench.report.tables.model import Table


class Contents:
    def __init__(self, results: Results) -> None:
        self.scores = Scores(results)
        self.findings = judge_claims(self.scores)
        self.printed = compare_results(self.scores)

    @cached_property
    def main_tables(self) -> list[Table]:
        scores = self.scores
        return _usable(
            [timing_table(scores)] * scores.options.timing
            + [score_table(scores, measure) for measure in scores.measures]
            + [claim_table(scores, self.findings)]
            + ([self.printed.table] if self.printed else [])
        )

    @cached_property
    def detail_tables(self) -> list[Table]:
        scores = self.scores
        return _usable(
            [significance_table(scores, measure) for measure in scores.main_measures]
            + [timing_table(scores)] * (not scores.options.timing)
            + [code_table(scores, measure) for measure in scores.main_measures]
            + [miss_table(scores, measure) for measure in scores.measures if measure.is_average_precision]
        )


def _usable(tables: Iterable[Table]) -> list[Table]:
    """Those with rows, each under a name of its own."""
    seen: Counter[str] = Counter()
    kept = []
    for table in tables:
        seen[table.name] += 1
        if table.rows:
            kept.append(
                table if seen[table.name] == 1 else replace(table, name=f"{table.name}-{seen[table.name]}")
            )
    return kept

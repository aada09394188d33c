"""Exact retrieval scores of binary codes and real vectors. Importing this package does not load numba."""

from hashbench.metrics.conventions import Conventions, Metric, parse_metric
from hashbench.metrics.evaluation import Evaluation, evaluate
from hashbench.metrics.measures import Curve
from hashbench.metrics.neighbours import neighbours_with_ties, true_neighbours

__all__ = [
    "Conventions",
    "Curve",
    "Evaluation",
    "Metric",
    "evaluate",
    "neighbours_with_ties",
    "parse_metric",
    "true_neighbours",
]

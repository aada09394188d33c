"""Exact retrieval scores of binary codes. Importing this package does not load numba."""

from hashbench.metrics.conventions import Metric, parse_metric
from hashbench.metrics.evaluation import Evaluation, evaluate
from hashbench.metrics.scores import Curve

__all__ = ["Curve", "Evaluation", "Metric", "evaluate", "parse_metric"]

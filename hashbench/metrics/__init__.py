"""Exact retrieval scores of binary codes. Importing this package does not load numba."""

from hashbench.metrics.conventions import Metric, parse_metric
from hashbench.metrics.evaluation import Curve, Evaluation, evaluate

__all__ = ["Curve", "Evaluation", "Metric", "evaluate", "parse_metric"]

"""Graphs, kernels and solvers that several methods share."""

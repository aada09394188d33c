"""Graphs, kernels and solvers that unrelated methods share. Nothing here imports a method."""

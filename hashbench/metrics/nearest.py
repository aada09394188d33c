"""Exact Hamming search."""

import numpy as np


def nearest(query_bytes, database_bytes, top, *, threads=None):
    distances = np.array([np.bitwise_count(database_bytes ^ query).sum(axis=1) for query in query_bytes])
    rows = distances.argsort(axis=1, kind="stable")[:, :top]
    return np.take_along_axis(distances, rows, axis=1).astype(np.int32), rows

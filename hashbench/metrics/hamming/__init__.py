"""Binary codes: packing them, ranking a whole database by Hamming distance, and finding the nearest.

The rest of hashbench uses only the names here. numba is loaded when a kernel is first needed.
"""

from hashbench.metrics.hamming.codes import PackedCodes, as_words, pack_codes
from hashbench.metrics.hamming.ranking import rank_codes
from hashbench.metrics.hamming.search import nearest

__all__ = ["PackedCodes", "as_words", "nearest", "pack_codes", "rank_codes"]

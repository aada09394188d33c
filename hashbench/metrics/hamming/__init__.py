"""Packed codes, and the kernels that count and search by Hamming distance."""

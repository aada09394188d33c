"""Exact retrieval scores of binary codes."""

"""Hashing methods, one a file, over the shared pieces in `blocks`."""

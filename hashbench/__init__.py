"""A benchmark harness for learning to hash."""

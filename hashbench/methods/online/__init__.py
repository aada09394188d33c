"""Methods that learn from a stream, a chunk at a time."""

METHODS: dict[str, str] = {}

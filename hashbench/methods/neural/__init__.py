"""Networks trained on frozen features."""

METHODS: dict[str, str] = {}

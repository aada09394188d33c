"""Methods that learn from a stream, a chunk at a time."""

METHODS = {
    "lemon": "lemon:LEMON",
    "doch": "doch:DOCH",
    "ocmfh": "ocmfh:OCMFH",
}

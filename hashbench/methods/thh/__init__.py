"""Topic hypergraph hashing, and its ablations."""

METHODS = {
    "mgh": "mgh:MGH",
    "uhgh": "uhgh:UHGH",
    "phgh": "phgh:PHGH",
    "mhgh": "mhgh:MHGH",
    "thh": "thh:THH",
}

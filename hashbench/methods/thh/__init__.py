"""Topic hypergraph hashing, and its ablations."""

METHODS = {
    "mgh": "ablations:MGH",
    "uhgh": "ablations:UHGH",
    "phgh": "ablations:PHGH",
    "mhgh": "ablations:MHGH",
    "thh": "thh:THH",
}

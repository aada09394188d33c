"""Rows that give a table its scale: chance below, and above it what the features themselves achieve."""

METHODS = {
    "random": "random:Random",
    "exact": "uncompressed:Exact",
    "sign": "uncompressed:Sign",
    "pq": "quantisers:PQ",
    "opq": "quantisers:OPQ",
}

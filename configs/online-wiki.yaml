title: Online methods on Wiki, in chunks of 500
assumptions:
  - Every method has its default parameters.
  - LEMON, DOCH and OCMFH see each chunk once. LCMFH and CMFH are trained anew on all the items so far.
dataset: wiki
split: standard
stream: {chunk: 500}
database_codes: learned
metrics: map
bits: 32
seeds: [0, 1, 2, 3, 4]
methods: [random, ocmfh, cmfh, doch, lemon, lcmfh]

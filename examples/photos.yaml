# Scores a labelled collection of photos. First: hashbench data extract items.csv --name photos
dataset: photos
split: {query: 0.2, database: train}
tasks: [image->image]
bits: [64]
seeds: [0, 1, 2, 3, 4]
metrics: [map@100, map]
tune_by: map@100
methods:
  - random
  - itq
  - {name: thh, label: THH}
  - {name: thh, label: THH tuned, tune: {gamma: [1e-4, 1e-2, 1, 1e2]}}

# Scores a labelled collection of photos. First: hashbench data extract items.csv --name photos
dataset: photos
split: {query: 0.2, database: train}
tasks: [image->image]
bits: [64]
seeds: [0, 1, 2, 3, 4]
metrics: [map@100]
methods: [random, itq, thh]

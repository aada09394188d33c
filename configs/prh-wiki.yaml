title: PRH with learned codes on Wiki, and without each of its parts
assumptions:
  - The database is the training set, and keeps its learned codes.
  - Each variant changes only what its label says. Learned codes use no roles, so their networks are not trained.
dataset: wiki
split: standard
views: [image, text]
tasks: [image->text, text->image]
database_codes: learned
bits: [16, 64]
seeds: [0, 1, 2, 3, 4]
methods:
  - scratch
  - batch
  - classifier
  - {name: prh, label: PRH, params: {updates: 0}}
  - {name: prh, label: no walk, params: {updates: 0, steps: 0}}
  - {name: prh, label: plain sign, params: {updates: 0, sweeps: 0, steps: 0}}
  - {name: prh, label: random codebook, params: {updates: 0, rounds: 0}}
report: {ours: PRH, decimals: 3, figures: []}

title: PRH without each of its parts, against a Wiki database that training never saw
assumptions:
- The row "no roles" leaves out the networks that encode queries and database items differently, and searches for each code instead. By default, those networks train for up to 1,000 updates, and every training item is an anchor.
- Classifier returns the code of the most likely class. Posterior ranks by PRH's probabilities, without hashing.
dataset:
  name: wiki
  fingerprint: 57c6f08b68e5ce5e5022ece7f64bf03b
  label: ''
  split: unseen-database
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->text
  - text->image
  backbone: {}
  preprocess: {}
bits:
- 16
seeds:
- 0
- 1
- 2
- 3
- 4
conditions:
  train_size:
  label_noise:
  missing:
  pair_noise:
stream:
relevance: labels
shared_space: false
database_codes:
- encoded
- fused
metrics:
- map
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
tune_budget: 8
scopes:
- 96
- 193
- 289
- 386
- 483
- 579
- 676
- 772
- 869
- 966
methods:
- name: prh
  label: PRH
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 1000
- name: prh
  label: no roles
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 0
- name: prh
  label: 100 updates
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 100
- name: prh
  label: 500 anchors
  params:
    sample_size:
    anchors: 500
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 1000
- name: classifier
  label: Classifier
  params:
    sample_size:
    anchors:
    rounds: 60
- name: posterior
  label: Posterior
  params:
    sample_size:
    anchors:
report:
  ours:
  - PRH
  figures: []
  decimals: 3

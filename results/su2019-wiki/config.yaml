title: Su et al. 2019, Table 2, CMFH's mAP@50 on Wiki
assumptions:
- Only the metric is known. Wiki's standard features and split, and learned database codes, are inferred from the printed numbers. So this shows that a protocol can explain them, and not that it was the authors'. No cell is counted as a match.
- Only CMFH is run, for the comparison of four protocols. The table also has CVH, IMH and LSSH.
dataset:
  name: wiki
  fingerprint: 57c6f08b68e5ce5e5022ece7f64bf03b
  label: ''
  split: standard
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
- 32
- 64
- 128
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
- learned
metrics:
- map@50
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
tune_budget: 8
scopes:
- 100
- 200
- 300
- 400
- 500
- 600
- 700
- 800
- 900
- 1000
methods:
- name: cmfh
  label: CMFH
  params:
    sample_size:
    lambda:
    mu: 100.0
    gamma: 0.01
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    exact: false
report:
  printed: su2019
  figures: []

title: Ma et al. 2017, Table 2, mAP@50 on Wiki
assumptions:
- The paper states mAP@50, with the test set as the database.
- Queries with no hit are taken to be skipped, as in the code of the same authors' paper of 2016.
- It gives no parameters, so methods have their defaults. IMH has a second row with beta 1, as in its commonly shared code.
dataset:
  name: wiki
  fingerprint: 57c6f08b68e5ce5e5022ece7f64bf03b
  label: ''
  split:
    name: standard
    database: query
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
- 24
- 32
- 64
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
metrics:
- map@50
ties: expected
ap_divisor: hits
empty_queries: skip
tune_by: map
tune_budget: 8
scopes:
- 69
- 138
- 207
- 277
- 346
- 415
- 485
- 554
- 623
- 693
methods:
- name: cvh
  label: CVH
  params:
    sample_size:
    epsilon: 0.0001
- name: imh
  label: IMH
  params:
    sample_size: 10000
    lambda: 1.0
    beta: 100000.0
    k: 1
- name: imh
  label: IMH with beta 1
  params:
    sample_size: 10000
    lambda: 1.0
    beta: 1.0
    k: 1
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
  printed: ma2017
  figures: []

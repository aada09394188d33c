title: Online methods on Wiki, in chunks of 500
assumptions:
- Every method has its default parameters.
- LEMON, DOCH and OCMFH see each chunk once. LCMFH and CMFH are trained anew on all the items so far.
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
- 32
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
  chunk: 500
  order: shuffled
relevance: labels
shared_space: false
database_codes:
- learned
metrics:
- map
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
- name: random
  label: Random
  params:
    sample_size:
- name: ocmfh
  label: OCMFH
  params:
    sample_size:
    chunk:
    lambda:
    mu: 100.0
    gamma: 0.001
    first_rounds: 100
    rounds: 10
    exact: false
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
- name: doch
  label: DOCH
  params:
    sample_size:
    chunk:
    xi: 0.0
    centre: false
    theta: 0.1
    scale:
    anchors: 50
    rounds: 7
- name: lemon
  label: LEMON
  params:
    sample_size:
    chunk:
    xi: 1.0
    centre: false
    alpha: 10000.0
    beta: 10000.0
    gamma: 0.1
    rounds: 5
- name: lcmfh
  label: LCMFH
  params:
    sample_size:
    lambda:
    mu: 10.0
    gamma: 0.001
    rounds: 20
report: {}

dataset:
- name: wiki
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->text
  - text->image
  preprocess: {}
  copies: refuse
- name: mirflickr-rebuilt
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->text
  - text->image
  preprocess:
    text:
    - pca: 500
  copies: refuse
- name: mirflickr-dinov2
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->text
  - text->image
  preprocess:
    image:
    - l2
    text:
    - pca: 500
  copies: refuse
title: PRH and the strongest shallow methods, against a database that training never saw
assumptions:
- Every method has its default parameters.
- Posterior ranks by real numbers. It is PRH's ceiling, and no hash.
- MIRFlickr's features are made from 128 px copies of its photos. The pretrained ones are DINOv2-small's.
bits:
- 16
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
stream:
relevance: labels
database_codes:
- encoded
metrics:
- map
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
tune_budget: 8
report:
  ours:
  - PRH
  printed:
  claims: []
  require_claims: false
  figures: []
  queries: []
  timing: false
  leaderboard: false
  decimals: 3
  deviations: true
  columns:
  math: false
methods:
- name: scratch
  label: SCRATCH
  params:
    sample_size:
    lambda:
    mu: 1000.0
    alpha: 500.0
    gamma: 5.0
    anchors: 500
    rounds: 20
    guard_small_sets: true
- name: batch
  label: BATCH
  params:
    sample_size:
    eta: 0.9
    omega: 0.01
    xi: 0.01
    anchors:
    - 500
    - 1000
    rounds: 6
- name: alech
  label: ALECH
  params:
    sample_size:
    alpha: 0.0001
    beta: 0.001
    eta: 0.0001
    lambda: 10000.0
    xi: 0.0
    anchors:
    - 500
    - 1000
    rounds: 10
- name: prh
  label: PRH
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 1000
- name: posterior
  label: Posterior
  params:
    sample_size:
    anchors:

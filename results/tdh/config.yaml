dataset:
- name: wiki
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->image
  preprocess:
    image:
    - l2
    text:
    - l2
  copies: refuse
- name: corel5k
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->image
  preprocess:
    image:
    - l2
    text:
    - l2
  copies: refuse
- name: mirflickr-sift
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->image
  preprocess:
    image:
    - l2
    text:
    - l2
  copies: refuse
title: Text-distilled hashing on THH's task, against a database that training never saw
assumptions:
- Every method has its default parameters, and none sees labels. Text is used in training only.
- Rows are scaled to unit length.
- MIRFlickr's SIFT words are made from 128 px copies of its photos.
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
- map@100
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
tune_budget: 8
report:
  ours:
  - TDH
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
- name: random
  label: Random
  params:
    sample_size:
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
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
- name: thh
  label: THH
  params:
    sample_size:
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
- name: tdh
  label: TDH
  params:
    sample_size:
    anchors:
    visual_weight:
- name: tdh
  label: topics alone
  params:
    sample_size:
    anchors:
    visual_weight: 0.0
- name: tdh
  label: images alone
  params:
    sample_size:
    anchors:
    visual_weight: 100.0

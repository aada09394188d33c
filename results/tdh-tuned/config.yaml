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
title: Text-distilled hashing at its defaults, against tuned rivals
assumptions:
- CMFH and THH choose their parameters by the labels of held-out training items, which TDH never sees.
- ITQ has nothing to tune. Rows are scaled to unit length.
- MIRFlickr's SIFT words are made from 128 px copies of its photos.
bits:
- 64
seeds:
- 0
- 1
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
tune_by: map@100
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
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: cmfh
  label: CMFH tuned
  tune: auto
  params:
    sample_size:
    lambda:
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    exact: false
- name: thh
  label: THH tuned
  tune: auto
  params:
    sample_size:
    beta: 0.01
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

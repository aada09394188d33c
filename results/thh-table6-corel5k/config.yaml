title: THH's test of the l2,1 norm (Table VI), on Corel5k
assumptions:
- The assumptions of the config thh-table3-corel5k apply here too.
dataset:
  name: corel5k
  fingerprint: 5b7d7aadc72fef8cc3f17551f1029801
  label: ''
  split:
    query: 0.05
    train: rest
    database: train
    unseen_classes:
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->image
  backbone: {}
  preprocess:
    image:
    - l2
    text:
    - l2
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
- encoded
metrics:
- map@100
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
- name: thh
  label: THH-F
  params:
    sample_size:
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: frobenius
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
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
report:
  claims:
  - statement: The l2,1 norm helps THH
    better: THH
    than:
    - THH-F
  figures: []

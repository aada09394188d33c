title: THH's sensitivity to parameters (Fig. 8), on Wiki
assumptions:
- The assumptions of the config thh-table3-wiki apply here too.
- The paper draws this figure only for NUS-WIDE, holding the other parameters at their best there. Here they are held at its values for Wiki, where mu is so large that the hypergraph, and so panel (d), hardly acts.
dataset:
  name: wiki
  fingerprint: 57c6f08b68e5ce5e5022ece7f64bf03b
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
  preprocess: {}
bits:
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
- 500
- 1000
methods:
- name: thh
  label: THH (a)
  grid:
    mu:
    - 10000.0
    beta:
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    gamma:
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
  params:
    sample_size:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
- name: thh
  label: THH (b)
  grid:
    beta:
    - 0.01
    mu:
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    gamma:
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
  params:
    sample_size:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
- name: thh
  label: THH (c)
  grid:
    gamma:
    - 0.0001
    mu:
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
    beta:
    - 0.0001
    - 0.01
    - 1
    - 100.0
    - 10000.0
  params:
    sample_size:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
- name: thh
  label: THH (d)
  params:
    sample_size:
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    visual_only: false
  grid:
    topics_per_item:
    - 1
    - 2
    - 4
    - 6
    - 8
    - 10
    - 12
report:
  figures:
  - kind: sensitivity

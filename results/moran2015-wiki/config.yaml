title: Moran and Lavrenko, SIGIR 2015, Table 1, mAP on Wiki
assumptions:
- The paper states ten splits, each with 20% of the items as queries and the rest as an encoded database, of which 574 are trained on.
- It tunes IMH on validation data, over values that are not known to us. Here lambda and beta are chosen on held-out training items, from all the values that our IMH declares for tuning.
dataset:
  name: wiki
  fingerprint: 57c6f08b68e5ce5e5022ece7f64bf03b
  label: ''
  split:
    query: 0.2
    train: 574
    database: non_query
    unseen_classes:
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
- 24
- 48
- 64
seeds:
- 0
- 1
- 2
- 3
- 4
- 5
- 6
- 7
- 8
- 9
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
- name: cvh
  label: CVH
  params:
    sample_size:
    epsilon: 0.0001
- name: imh
  tune:
    lambda:
    - 0.01
    - 1
    - 100
    beta:
    - 0.01
    - 1
    - 100
    - 100000.0
  label: IMH
  params:
    sample_size: 10000
    k: 1
report:
  printed: moran2015
  figures: []

title: Luo et al. 2018, Table 1, mAP on MNIST
assumptions:
- The paper states 1,000 queries, with all other items for training, and 2,000 of them for KSH.
- It states no database and no preprocessing. The training set is taken to be the database, encoded, and the features are used as they are. Methods have their defaults.
dataset:
  name: mnist
  fingerprint: 2305694412acdbe506cc1ab34cf01f89
  label: ''
  split:
    query: 1000
    train: rest
    database: train
    unseen_classes:
  copies: refuse
  views:
  - image
  tasks:
  - image->image
  backbone: {}
  preprocess: {}
bits:
- 16
- 32
- 64
- 96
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
- name: ksh
  params:
    sample_size: 2000
    anchors: 300
    spread: 2.0
    labelled: 2000
    steps: 500
  label: KSH
- name: sdh
  label: SDH
  params:
    sample_size:
    lambda: 1.0
    nu: 1e-05
    epsilon: 0.01
    sigma: 0.4
    anchors: 1000
    rounds: 5
report:
  printed: luo2018
  figures: []

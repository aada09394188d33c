title: HDMFH's comparison on three modalities (Table 3), on CCV
assumptions:
- The paper does not use CCV, which stands in for XMedia here. This is its protocol and its sizes, with its parameters for three modalities. No printed number applies.
- The paper states no cut-off and no database. We score the whole ranking of the training items, with encoded database codes. The baselines have their default parameters.
- The views x1, x2 and x3 are 20-d descriptors of each video's motion (STIP), appearance (SIFT) and audio (MFCC). Their source does not say which is which.
dataset:
  name: ccv
  fingerprint: a2543414ba341e88675260de4e8b4c47
  label: ''
  split:
    query: 200
    train: 800
    database: train
    unseen_classes:
  copies: refuse
  views:
  - x1
  - x2
  - x3
  tasks:
  - x2->x1
  - x1->x2
  - x2->x3
  - x3->x2
  - x1->x3
  - x3->x1
  backbone: {}
  preprocess: {}
bits:
- 8
- 16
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
- map
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
tune_budget: 8
scopes:
- 80
- 160
- 240
- 320
- 400
- 480
- 560
- 640
- 720
- 800
methods:
- name: fsh
  label: FSH
  params:
    sample_size:
    lambda: 300.0
    anchors: 50
    k: 10
    rounds: 100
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
- name: hdmfh
  params:
    sample_size:
    lambda:
    - 0.3
    - 0.4
    - 0.3
    mu: 1000.0
    alpha: 0.1
    beta: 1.0
    gamma: 0.01
    theta: 0.0001
    k: 10
    max_overlap: 1.0
    rounds: 15
    tolerance:
  label: HDMFH
report:
  printed: hdmfh-comparison
  claims:
  - statement: HDMFH beats FSH and SCRATCH with three modalities
    better: HDMFH
  figures:
  - kind: bits

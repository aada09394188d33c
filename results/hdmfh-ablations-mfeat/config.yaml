title: HDMFH's ablations and convergence, on three views of mfeat
assumptions:
- The paper does not use mfeat, and has no ablations. Each row but the last sets the weight of one term of its objective to 0. The other parameters are the paper's for three modalities.
- The views and the split are those of hdmfh-table3-mfeat, but the database keeps its learned codes.
dataset:
  name: mfeat
  fingerprint: c212bc322325777282161124112e016a
  label: ''
  split:
    query: 200
    train: 800
    database: train
    unseen_classes:
  copies: refuse
  views:
  - pix
  - fou
  - zer
  tasks:
  - fou->pix
  - pix->fou
  backbone: {}
  preprocess:
    pix:
    - l2
    fou:
    - l2
    zer:
    - l2
bits:
- 16
- 32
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
- learned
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
- name: hdmfh
  label: No hypergraph
  params:
    sample_size:
    lambda:
    mu: 0.0
    alpha: 0.1
    beta:
    gamma:
    theta:
    k: 10
    max_overlap: 1.0
    rounds: 15
    tolerance:
- name: hdmfh
  label: No labels
  params:
    sample_size:
    lambda:
    mu: 1000.0
    alpha: 0.1
    beta: 0.0
    gamma:
    theta:
    k: 10
    max_overlap: 1.0
    rounds: 15
    tolerance:
- name: hdmfh
  label: Labels only
  params:
    sample_size:
    lambda:
    mu: 1000.0
    alpha: 0.0
    beta:
    gamma:
    theta:
    k: 10
    max_overlap: 1.0
    rounds: 15
    tolerance:
- name: hdmfh
  label: HDMFH
  params:
    sample_size:
    lambda:
    mu: 1000.0
    alpha: 0.1
    beta:
    gamma:
    theta:
    k: 10
    max_overlap: 1.0
    rounds: 15
    tolerance:
report:
  claims:
  - statement: The hypergraph helps HDMFH
    better: HDMFH
    than:
    - No hypergraph
  - statement: Labels help HDMFH
    better: HDMFH
    than:
    - No labels
  - statement: HDMFH beats codes made from labels alone
    better: HDMFH
    than:
    - Labels only
  figures:
  - kind: bits
  - kind: convergence

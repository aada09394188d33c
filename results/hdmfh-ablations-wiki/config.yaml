title: HDMFH's ablations and convergence, on Wiki
assumptions:
- The paper does not use Wiki, and has no ablations. Each row but the last sets the weight of one term of its objective to 0. The other parameters are the paper's for two modalities.
- The split and the scoring are those of hdmfh-table2-wiki.
- With alpha = 0, neither the factorisation nor the hypergraph reaches the codes, so only the labels do.
- The paper credits the hypergraph and the labels for its results. The third claim is our own test of that.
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
  - text->image
  - image->text
  backbone: {}
  preprocess: {}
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

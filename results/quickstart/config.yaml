title: Quickstart on the UCI digits (mfeat)
assumptions: []
dataset:
  name: mfeat
  fingerprint: c212bc322325777282161124112e016a
  label: ''
  split: standard
  copies: refuse
  views:
  - pix
  - fou
  tasks:
  - pix->pix
  - pix->fou
  - fou->pix
  backbone: {}
  preprocess:
    pix:
    - l2
    fou:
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
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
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
report: {}

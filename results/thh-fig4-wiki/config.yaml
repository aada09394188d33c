title: THH Fig. 4, precision against scope on Wiki
assumptions:
- The assumptions of the config thh-table3-wiki apply here too.
- The figure's values were not available to us, so none is shown beside ours.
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
- name: sklsh
  label: SKLSH
  params:
    sample_size:
    sigma:
    k: 50
- name: sph
  label: SPH
  params:
    sample_size:
- name: pcah
  label: PCAH
  params:
    sample_size:
- name: lsi
  label: LSI
  params:
    sample_size:
- name: agh
  label: AGH
  params:
    sample_size:
    layers: 1
    anchors:
    s: 2
    kmeans_rounds: 5
- name: srh
  label: SRH
  params:
    sample_size: 3000
    k: 10
    p: 2
    smoothing: 1.0
    gamma: 1.0
    eta: 1.0
- name: sth
  label: STH
  params:
    sample_size:
    k: 25
    c: 1.0
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: cvh
  label: CVH
  params:
    sample_size:
    epsilon: 0.0001
- name: chmis
  label: CHMIS
  params:
    sample_size: 10000
    c1: 1.0
    c2: 1.0
    k: 7
    rounds: 3
- name: imh
  label: IMH
  params:
    sample_size: 10000
    lambda: 1.0
    beta: 100000.0
    k: 1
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
    topics_per_item: 4
    visual_only: false
  label: THH
report:
  figures:
  - kind: precision-scope

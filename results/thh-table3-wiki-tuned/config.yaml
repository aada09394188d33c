title: THH Table III with every method tuned, mAP on Wiki
assumptions:
- The features and the splits are those of thh-table3-wiki.
- The paper tuned THH and its baselines, and gives the values only for THH. Here every method, THH too, gets the same budget of fits on held-out training items. SPH, PCAH, LSI and ITQ choose only their preprocessing.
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
tune_by: map@100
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
  tune: auto
  label: SKLSH
  params:
    sample_size:
    sigma:
- name: sph
  tune: auto
  label: SPH
  params:
    sample_size:
- name: pcah
  tune: auto
  label: PCAH
  params:
    sample_size:
- name: lsi
  tune: auto
  label: LSI
  params:
    sample_size:
- name: agh
  tune: auto
  label: AGH
  params:
    sample_size:
    layers: 1
    kmeans_rounds: 5
- name: srh
  tune: auto
  label: SRH
  params:
    sample_size: 3000
    k: 10
    p: 2
    smoothing: 1.0
- name: sth
  tune: auto
  label: STH
  params:
    sample_size:
- name: itq
  tune: auto
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: cvh
  tune: auto
  label: CVH
  params:
    sample_size:
- name: chmis
  label: CHMIS
  tune: auto
  params:
    sample_size: 10000
    k: 7
    rounds: 3
- name: imh
  tune: auto
  label: IMH
  params:
    sample_size: 10000
    k: 1
- name: cmfh
  tune: auto
  label: CMFH
  params:
    sample_size:
    lambda:
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    exact: false
- name: thh
  tune: auto
  label: THH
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
report:
  printed: thh-comparison
  claims:
  - statement: THH beats all twelve baselines when all are tuned
    better: THH
  figures:
  - kind: bits

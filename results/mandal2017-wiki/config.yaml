title: Mandal and Biswas 2017, Table 1, mAP on Wiki
assumptions:
- The paper states Wiki's standard features and split, the training set as the database, and full mAP.
- It does not say how the database was coded. That is inferred from the printed numbers, as learned codes for CMFH, SMFH and LSSH, fused codes for SePH, and encoded ones for the rest.
- It gives no parameters, so methods have their defaults. SePH-km is taken to have 30 rounds of k-means.
- IMH has a second row with beta 1, as in its commonly shared code.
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
  - image->text
  - text->image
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
  label: IMH
  params:
    sample_size: 10000
    lambda: 1.0
    beta: 100000.0
    k: 1
- name: imh
  label: IMH with beta 1
  params:
    sample_size: 10000
    lambda: 1.0
    beta: 1.0
    k: 1
- name: lssh
  database_codes: learned
  label: LSSH
  params:
    sample_size: 10000
    mu: 0.5
    lambda: 1.0
    rho: 0.2
    atoms: 512
    steps: 30
    rounds: 20
- name: cmfh
  database_codes: learned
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
- name: scm
  label: SCM
  params:
    sample_size:
    epsilon: 1e-06
- name: smfh
  database_codes: learned
  label: SMFH
  params:
    sample_size:
    lambda:
    mu: 100.0
    gamma: 0.01
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    nu: 1.0
    k: 5
- name: seph
  label: SePH-rnd
  database_codes: fused
  params:
    sample_size: 6000
    alpha: 0.01
    lambda: 0.01
    anchors: 500
    kmeans_rounds: 0
    rounds: 100
- name: seph
  label: SePH-km
  params:
    sample_size: 6000
    alpha: 0.01
    lambda: 0.01
    anchors: 500
    kmeans_rounds: 30
    rounds: 100
  database_codes: fused
report:
  printed: mandal2017
  figures:
  - kind: bits

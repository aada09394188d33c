title: PRH at 16 bits and supervised methods at 64, with 300 training items in well-separated classes
assumptions:
- PRH has its defaults. The rivals choose their preprocessing and parameters on held-out training items.
- Posterior ranks by real numbers. It is PRH's ceiling, and no hash.
dataset:
  name: mfeat
  fingerprint: c212bc322325777282161124112e016a
  label: ''
  split:
    query: 400
    train: 300
    database: rest
    unseen_classes:
  copies: refuse
  views:
  - pix
  - fac
  tasks:
  - pix->fac
  - fac->pix
  backbone: {}
  preprocess: {}
bits:
- 16
- 64
seeds:
- 0
- 1
- 2
- 3
- 4
conditions: {}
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
- name: scratch
  tune: auto
  bits:
  - 64
  label: SCRATCH
  params:
    sample_size:
    lambda:
    alpha: 500.0
    anchors: 500
    rounds: 20
    guard_small_sets: true
- name: batch
  tune: auto
  bits:
  - 64
  label: BATCH
  params:
    sample_size:
    omega: 0.01
    anchors:
    - 500
    - 1000
    rounds: 6
- name: fddh
  tune: auto
  bits:
  - 64
  label: FDDH
  params:
    sample_size:
    gamma: 10000.0
    anchors: 800
    tolerance: 0.0001
    rounds: 19
- name: prh
  label: PRH
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 1000
- name: posterior
  label: Posterior
  params:
    sample_size:
    anchors:
report:
  ours:
  - PRH
  claims:
  - statement: For pix queries, PRH at 16 bits is above every rival in this report at 64
    better: PRH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - pix->fac
  - statement: For fac queries, PRH at 16 bits is above every rival in this report at 64
    better: PRH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - fac->pix
  figures: []
  decimals: 3

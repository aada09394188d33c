title: Classes that training never saw, on Wiki
assumptions:
- Every method has its default parameters.
- Each seed holds out three of the ten classes. Queries and database have only those, so nothing has a learned code.
dataset: wiki
split:
  query: 0.3
  train: rest
  database: rest
  unseen_classes: 3
views:
- image
- text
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
tasks:
- image->text
- text->image
database_codes:
- encoded
metrics:
- map
scopes:
- 48
- 97
- 145
- 194
- 243
- 291
- 340
- 388
- 437
- 486
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
methods:
- name: random
  label: Random
  params:
    sample_size:
- name: cvh
  label: CVH
  params:
    sample_size:
    epsilon: 0.0001
- name: cmfh
  label: CMFH
  params:
    sample_size:
    lambda:
    mu: 100.0
    gamma: 0.01
    tolerance: 0.0001
    rounds: 500
    exact: false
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
- name: dlfh
  label: DLFH
  params:
    sample_size:
    lambda: 8.0
    epsilon: 1e-06
    rounds: 30
- name: batch
  label: BATCH
  params:
    sample_size:
    eta: 0.9
    omega: 0.01
    xi: 0.01
    anchors:
    - 500
    - 1000
    rounds: 6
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
    max_overlap: 0.8
    rounds: 15
- name: classifier
  label: Classifier
  params:
    sample_size:
    anchors:
    rounds: 60
- name: prh
  label: PRH
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
report:
  printed:
  claims: []
  figures: []
  timing: false

title: Cross-modal methods on Wiki, with learned and with encoded database codes
assumptions:
- Every method has its default parameters.
- The training set is the database. It is searched once with the codes that training gave it, and once with codes from the hash functions. Scores of the two kinds are not comparable.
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
- learned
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
- name: random
  label: Random
  params:
    sample_size:
- name: cvh
  label: CVH
  params:
    sample_size:
    epsilon: 0.0001
- name: chmis
  label: CHMIS-AW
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
- name: lssh
  label: LSSH
  params:
    sample_size: 10000
    mu: 0.5
    lambda: 1.0
    rho: 0.2
    atoms: 512
    steps: 30
    rounds: 20
- name: fsh
  label: FSH
  params:
    sample_size:
    lambda: 300.0
    anchors: 50
    k: 10
    rounds: 100
- name: scm
  label: SCM
  params:
    sample_size:
    epsilon: 1e-06
- name: smfh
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
- name: iisph
  label: IISPH
  params:
    sample_size: 20000
    lambda:
    mu: 100.0
    gamma: 0.01
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    a: 1.0
    b: 100.0
    k: 10
- name: cmdh
  label: CMDH
  params:
    sample_size:
    eta: 0.5
    epsilon: 0.01
    anchors:
    affinity: normalised
    rounds: 20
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
- name: dlfh
  label: DLFH
  params:
    sample_size:
    lambda: 8.0
    epsilon: 1e-06
    rounds: 30
    centre: false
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
- name: seph
  label: SePH
  params:
    sample_size: 6000
    alpha: 0.01
    lambda: 0.01
    anchors: 500
    kmeans_rounds: 0
    rounds: 100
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
    updates: 1000
report:
  figures:
  - kind: bits
  - kind: precision-scope
  - kind: time-accuracy

title: HDMFH's comparison (Table 2), on mfeat
assumptions:
- The paper does not use mfeat. This is its protocol, with its parameters for two modalities.
- The paper states no cut-off and no database. We score the whole ranking of the training items, with their learned codes. The baselines have their default parameters.
- Pixel averages (pix) stand for the image, and Fourier coefficients (fou) for the text.
- The two views differ widely in scale, so every feature vector is scaled to unit length.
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
  - fou->pix
  - pix->fou
  backbone: {}
  preprocess:
    pix:
    - l2
    fou:
    - l2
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
    guard_small_sets: true
    exact: false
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
- name: hdmfh
  params:
    sample_size:
    lambda:
    - 0.3
    - 0.7
    mu: 1000.0
    alpha: 0.1
    beta: 0.1
    gamma: 100.0
    theta: 5.0
    k: 10
    max_overlap: 1.0
    rounds: 15
    tolerance:
  label: HDMFH
report:
  printed: hdmfh-comparison
  claims:
  - statement: HDMFH beats all eight baselines
    better: HDMFH
  figures:
  - kind: bits

title: HDMFH's comparison (Table 2), on MIRFlickr with DINOv2 features
assumptions:
- The paper does not use these features. This is hdmfh-table2-mirflickr-rebuilt, with its assumptions, but the edge histograms are replaced by DINOv2-small's output at 126 px, scaled to unit length.
- hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to 128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset:
  name: mirflickr-dinov2
  fingerprint: 4c54948a325848eff9e2ba2cfb2b2d06
  label: ''
  split:
    query: 836
    train: 5000
    database: train
    unseen_classes:
  copies: refuse
  views:
  - image
  - text
  tasks:
  - text->image
  - image->text
  backbone: {}
  preprocess:
    image:
    - l2
    text:
    - pca: 500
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
  label: HDMFH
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
- name: hdmfh
  label: HDMFH + distinct bits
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
    tolerance:
report:
  claims:
  - statement: HDMFH beats all eight baselines
    better: HDMFH
    than:
    - CVH
    - CMFH
    - SMFH
    - LSSH
    - FSH
    - IISPH
    - CMDH
    - SCRATCH
  - statement: hashbench's rule that keeps the bits distinct helps HDMFH
    better: HDMFH + distinct bits
    than:
    - HDMFH
  figures:
  - kind: bits

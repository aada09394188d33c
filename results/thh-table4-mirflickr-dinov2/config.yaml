title: THH's comparison (Table IV), on MIRFlickr with DINOv2 features
assumptions:
- The assumptions of the config thh-table4-mirflickr-sift apply here too.
- hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to 128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
- Only the SIFT words are replaced, by DINOv2-small's output at 126 px.
dataset:
  name: mirflickr-dinov2
  fingerprint: 4c54948a325848eff9e2ba2cfb2b2d06
  label: ''
  split:
    query: 0.01
    train: 0.03
    database: rest
    unseen_classes:
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->image
  backbone: {}
  preprocess:
    image:
    - l2
    text:
    - l2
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
- map@100
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
tune_budget: 8
scopes:
- 500
- 1000
- 1500
- 2000
- 2500
- 3000
- 3500
- 4000
- 4500
- 5000
methods:
- name: random
  label: Random
  params:
    sample_size:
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
- name: thh
  label: THH with Wiki's gamma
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
report:
  claims:
  - statement: THH beats all twelve baselines
    better: THH
    than:
    - SKLSH
    - SPH
    - PCAH
    - LSI
    - AGH
    - SRH
    - STH
    - ITQ
    - CVH
    - CHMIS
    - IMH
    - CMFH
  figures:
  - kind: bits

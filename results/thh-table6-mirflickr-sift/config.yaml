title: THH's test of the l2,1 norm (Table VI), on MIRFlickr with SIFT words
assumptions:
- The assumptions of the config thh-table4-mirflickr-sift apply here too.
- hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to 128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset:
  name: mirflickr-sift
  fingerprint: b74481ba4be7ac94ee772fd3fa919a1a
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
- name: thh
  label: THH-F
  params:
    sample_size:
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: frobenius
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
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
report:
  claims:
  - statement: The l2,1 norm helps THH
    better: THH
    than:
    - THH-F
  figures: []

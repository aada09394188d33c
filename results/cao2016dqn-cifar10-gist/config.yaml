title: Cao et al. 2016, Table 1, mAP on CIFAR-10 with rebuilt GIST
assumptions:
- The source states 100 queries and 500 training items of each class. KSH is given all 5,000 labels.
- It states no database, which is taken to be all but the queries, encoded. Methods have their defaults.
- The GIST and the photos are those of moran2015grh-cifar10-gist, and not the source's.
dataset:
  name: cifar10-gist
  fingerprint: f340ace9afb7d2cb8647103231656772
  label: ''
  split:
    query:
      per_class: 100
    train:
      per_class: 500
    database: non_query
    unseen_classes:
  copies: refuse
  views:
  - image
  tasks:
  - image->image
  backbone: {}
  preprocess: {}
bits:
- 12
- 24
- 32
- 48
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
- name: lsh
  label: LSH
  params:
    sample_size:
- name: sph
  label: SPH
  params:
    sample_size:
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: ksh
  params:
    sample_size:
    anchors: 300
    spread: 2.0
    labelled:
    steps: 500
  label: KSH
report:
  printed: cao2016dqn
  figures: []

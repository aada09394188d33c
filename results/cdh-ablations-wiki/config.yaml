title: What each part of CDH adds, on Wiki, against a database that training never saw
assumptions:
- CDH gives each view a weight as a teacher. The row "equal teachers" makes the weights equal, and the next two rows learn from one view alone.
- The row "no roles" leaves out the networks that encode queries and database items differently.
dataset:
  name: wiki
  fingerprint: 57c6f08b68e5ce5e5022ece7f64bf03b
  label: ''
  split: unseen-database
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
- 96
- 193
- 289
- 386
- 483
- 579
- 676
- 772
- 869
- 966
methods:
- name: cdh
  label: CDH
  params:
    sample_size:
    anchors:
    contrast: 2.0
    teacher:
    breadth: 0.2
    updates: 1000
- name: cdh
  label: equal teachers
  params:
    sample_size:
    anchors:
    contrast: 0.0
    teacher:
    breadth: 0.2
    updates: 1000
- name: cdh
  label: text teaches
  params:
    sample_size:
    anchors:
    contrast: 2.0
    teacher: text
    breadth: 0.2
    updates: 1000
- name: cdh
  label: image teaches
  params:
    sample_size:
    anchors:
    contrast: 2.0
    teacher: image
    breadth: 0.2
    updates: 1000
- name: cdh
  label: no roles
  params:
    sample_size:
    anchors:
    contrast: 2.0
    teacher:
    breadth: 0.2
    updates: 0
report:
  ours:
  - CDH
  figures: []
  decimals: 3

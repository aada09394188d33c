title: PRH with learned codes on Wiki, and without each of its parts
assumptions:
- The database is the training set, and keeps its learned codes.
- Each variant changes only what its label says. Learned codes use no roles, so their networks are not trained.
dataset: wiki
split: standard
copies: refuse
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
conditions:
  train_size:
  label_noise:
  missing:
stream:
relevance: labels
database_codes:
- learned
metrics:
- map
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
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map
tune_budget: 8
report:
  ours:
  - PRH
  printed:
  claims: []
  require_claims: false
  figures: []
  queries: []
  timing: false
  leaderboard: false
  decimals: 3
  deviations: true
  columns:
  math: false
methods:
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
    updates: 0
- name: prh
  label: no walk
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 0
    updates: 0
- name: prh
  label: plain sign
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 0
    steps: 0
    updates: 0
- name: prh
  label: random codebook
  params:
    sample_size:
    anchors:
    rounds: 0
    sweeps: 8
    steps: 48
    updates: 0

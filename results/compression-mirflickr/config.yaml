title: True neighbours kept by hash codes and quantisers, on DINOv2 features of MIRFlickr
assumptions: []
dataset: mirflickr-dinov2
split:
  query: 836
  train: 5000
  database: rest
  unseen_classes:
copies: refuse
views:
- image
preprocess: {}
bits:
- 16
- 32
- 64
- 128
- 256
seeds:
- 0
- 1
- 2
tasks:
- image->image
conditions:
  train_size:
  label_noise:
  missing:
stream:
relevance:
  neighbours: 100
database_codes:
- encoded
metrics:
- recall@100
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
  ours: []
  printed:
  claims: []
  require_claims: false
  figures:
  - bits
  queries: []
  timing: false
  leaderboard: false
  decimals: 4
  deviations: true
  columns:
  math: false
methods:
- name: lsh
  label: LSH
  params:
    sample_size:
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: pq
  label: PQ
  params:
    sample_size: 65536
    part_bits: 8
- name: sign
  label: Sign
  params:
    sample_size:
- name: exact
  label: Exact
  params:
    sample_size:

title: PRH and the strongest shallow methods, against a database that training never saw
assumptions:
- Every method has its default parameters.
- Posterior ranks by real numbers. It is PRH's ceiling, and no hash.
- MIRFlickr's features are made from 128 px copies of its photos. The pretrained ones are DINOv2-small's.
dataset:
- name: wiki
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
- name: mirflickr-rebuilt
  fingerprint: 60d9d781fee8aa8679686e0ff0b5a76d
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
  preprocess:
    text:
    - pca: 500
- name: mirflickr-dinov2
  fingerprint: 880f7f05bbd043e84be1fd551d394d7d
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
  preprocess:
    image:
    - l2
    text:
    - pca: 500
bits:
- 16
- 64
seeds:
- 0
- 1
- 2
- 3
- 4
conditions: {}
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
methods:
- name: scratch
  bits:
  - 64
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
  bits:
  - 64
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
- name: alech
  bits:
  - 64
  label: ALECH
  params:
    sample_size:
    alpha: 0.0001
    beta: 0.001
    eta: 0.0001
    lambda: 10000.0
    xi: 0.0
    anchors:
    - 500
    - 1000
    rounds: 10
- name: prh
  label: PRH
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 1000
- name: posterior
  label: Posterior
  params:
    sample_size:
    anchors:
report:
  ours:
  - PRH
  figures: []
  decimals: 3

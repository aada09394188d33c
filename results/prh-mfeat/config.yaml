title: PRH and the strongest supervised methods, on mfeat
assumptions:
- Every method has its default parameters.
- The database is searched twice, with its learned codes and encoded anew. The two are never compared.
- Rows are scaled to unit length, since the other methods' defaults assume features of about that size.
dataset: mfeat
split: standard
views:
- pix
- fou
preprocess:
  pix:
  - l2
  fou:
  - l2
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
tasks:
- fou->pix
- pix->fou
database_codes:
- learned
- encoded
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
methods:
- name: cmdh
  label: CMDH
  params:
    sample_size:
    eta: 0.5
    epsilon: 0.01
    anchors:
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
- name: dlfh
  label: DLFH
  params:
    sample_size:
    lambda: 8.0
    epsilon: 1e-06
    rounds: 30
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
    max_overlap: 0.8
    rounds: 15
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
report:
  printed:
  claims:
  - statement: PRH beats every other method at the same code length
    better: PRH
    than: []
  figures:
  - bits
  timing: false

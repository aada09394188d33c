title: PRH without each of its parts, on Wiki
assumptions:
- Each row changes only what its label says.
dataset: wiki
split: standard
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
methods:
- name: prh
  label: PRH
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
- name: prh
  label: no walk
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 0
- name: prh
  label: plain sign
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 0
    steps: 0
- name: prh
  label: random codebook
  params:
    sample_size:
    anchors:
    rounds: 0
    sweeps: 8
    steps: 48
- name: prh
  label: 500 anchors
  params:
    sample_size:
    anchors: 500
    rounds: 60
    sweeps: 8
    steps: 48
- name: classifier
  label: Classifier
  params:
    sample_size:
    anchors:
    rounds: 60
report:
  printed:
  claims: []
  figures: []
  timing: false

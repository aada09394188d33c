title: HDMFH Table 2, image to text on Pascal VOC with rebuilt features
assumptions:
- The paper states no cut-off and no database. We score the whole ranking of the training items, with their learned codes. The baselines have their default parameters.
- The paper's 2,481 queries are taken to be a misprint for 2,841, the test images that have a single class.
- We lack the usual tags, which are Hwang and Grauman's. Each photo's text is instead the name of its class.
- With learned database codes, the image->text scores of CMDH, SCRATCH and HDMFH depend little on the text. So those 12 cells are judged. The table's other 60 cells depend on the tags, and are not run.
- The images are our 512-d GIST at 128 px. hashbench's published results come from copies of VOC 2007's photos (Everingham et al., 2010) of at most 160 px, from the GitHub repositories Zaoyee/F-CNN-pytorch-simple and mini-kim0813/practiceTorch.
dataset:
  name: pascal-voc-rebuilt
  fingerprint: 5fde429fb35d7eb1ba5522c13ab13034
  label: ''
  split: standard
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->text
  backbone: {}
  preprocess: {}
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
  label: HDMFH
report:
  printed: hdmfh-comparison
  claims:
  - statement: HDMFH beats CMDH and SCRATCH from image to text
    better: HDMFH
  figures:
  - kind: bits

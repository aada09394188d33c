title: PRH at 16 bits and supervised methods at 64, against a fused database that training never saw
assumptions:
- PRH has its defaults. The shallow rivals choose their preprocessing and parameters on held-out training items.
- The neural methods have their defaults, and train their original loss on the frozen features.
- Posterior ranks by real numbers. It is PRH's ceiling, and no hash.
- MIRFlickr's features are made from 128 px copies of its photos.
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
- fused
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
  tune: auto
  bits:
  - 64
  label: SCRATCH
  params:
    sample_size:
    lambda:
    alpha: 500.0
    anchors: 500
    rounds: 20
    guard_small_sets: true
- name: dlfh
  tune: auto
  bits:
  - 64
  label: DLFH
  params:
    sample_size:
    rounds: 30
    centre: false
- name: batch
  tune: auto
  bits:
  - 64
  label: BATCH
  params:
    sample_size:
    omega: 0.01
    anchors:
    - 500
    - 1000
    rounds: 6
- name: hdmfh
  tune: auto
  bits:
  - 64
  label: HDMFH
  params:
    sample_size:
    lambda:
    mu: 1000.0
    beta:
    gamma:
    k: 10
    max_overlap: 1.0
    rounds: 15
    tolerance:
- name: alech
  tune: auto
  bits:
  - 64
  label: ALECH
  params:
    sample_size:
    beta: 0.001
    eta: 0.0001
    lambda: 10000.0
    anchors:
    - 500
    - 1000
    rounds: 10
- name: amsh
  tune: auto
  bits:
  - 64
  label: AMSH
  params:
    sample_size:
    eta: 1.0
    lambda: 0.001
    anchors: 1500
    rounds: 15
    margin_rounds: 15
- name: lemon
  tune: auto
  bits:
  - 64
  label: LEMON
  params:
    sample_size:
    chunk:
    alpha: 10000.0
    beta: 10000.0
    gamma: 0.1
    rounds: 5
- name: doch
  tune: auto
  bits:
  - 64
  label: DOCH
  params:
    sample_size:
    chunk:
    theta: 0.1
    scale:
    anchors: 50
    rounds: 7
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
- name: seph
  tune: auto
  bits:
  - 64
  label: SePH
  params:
    sample_size: 6000
    alpha: 0.01
    anchors: 500
    kmeans_rounds: 0
    rounds: 100
- name: scm
  tune: auto
  bits:
  - 64
  label: SCM
  params:
    sample_size:
- name: smfh
  tune: auto
  bits:
  - 64
  label: SMFH
  params:
    sample_size:
    lambda:
    mu: 100.0
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    k: 5
- name: iisph
  tune: auto
  bits:
  - 64
  label: IISPH
  params:
    sample_size: 20000
    lambda:
    mu: 100.0
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    a: 1.0
    k: 10
- name: cmdh
  tune: auto
  bits:
  - 64
  label: CMDH
  params:
    sample_size:
    anchors:
    affinity: normalised
    rounds: 20
- name: lcmfh
  tune: auto
  bits:
  - 64
  label: LCMFH
  params:
    sample_size:
    lambda:
    rounds: 20
- name: srlch
  tune: auto
  bits:
  - 64
  label: SRLCH
  params:
    sample_size:
    lambda: 0.1
    mu:
    - 0.1
    - 1e-05
    anchors: 500
    rounds: 10
- name: fddh
  tune: auto
  bits:
  - 64
  label: FDDH
  params:
    sample_size:
    gamma: 10000.0
    anchors: 800
    tolerance: 0.0001
    rounds: 19
- name: dsph
  bits:
  - 64
  label: DSPH
  params:
    sample_size:
    fine_tune: false
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 100
    batch_size: 128
    rate: 0.001
    weight_decay: 0.2
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    alpha: 0.8
- name: dnph
  bits:
  - 64
  label: DNPH
  params:
    sample_size:
    fine_tune: false
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 100
    batch_size: 128
    rate: 0.001
    weight_decay: 0.2
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    margin: 1.0
    spread: 0.1
- name: dcmh-adam
  bits:
  - 64
  label: DCMH-adam
  params:
    sample_size: 10000
    fine_tune: false
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 100
    batch_size: 128
    rate: 0.001
    weight_decay: 0.0
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    gamma: 1.0
    eta: 0.01
- name: dnph-nospread
  bits:
  - 64
  label: DNPH-nospread
  params:
    sample_size:
    fine_tune: false
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 100
    batch_size: 128
    rate: 0.001
    weight_decay: 0.2
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    margin: 1.0
    spread: 0.0
- name: hcch
  tune: auto
  bits:
  - 64
  label: HCCH
  params:
    sample_size:
    alpha:
    - 1.0
    - 0.001
    anchors: 1500
    hidden: 400
    rounds: 20
- name: dcmh
  bits:
  - 64
  label: DCMH
  params:
    sample_size: 10000
    fine_tune: false
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 200
    batch_size: 128
    rate: 0.03162277660168379
    weight_decay: 0.0
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    gamma: 1.0
    eta: 1.0
report:
  ours:
  - PRH
  claims:
  - statement: For image queries on a fused database, PRH at 16 bits is above every rival in this report at 64
    better: PRH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - image->text
  - statement: For text queries on a fused database, PRH at 16 bits is above every rival in this report at 64
    better: PRH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - text->image
  figures: []
  decimals: 3

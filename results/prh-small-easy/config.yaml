title: PRH at 16 bits and supervised methods at 64, with 300 training items in well-separated classes
assumptions:
- PRH has its defaults. The rivals choose their preprocessing and parameters on held-out training items.
- Posterior ranks by PRH's probabilities, without hashing. It shows what PRH could reach if its codes lost nothing.
- The views are pixel averages (pix) and profile correlations (fac). Both separate the classes well.
- The input scaling and the added noise of PRH's networks were chosen on training items of this experiment. Other seeds use some of those items as queries or in the database.
dataset:
  name: mfeat
  fingerprint: c212bc322325777282161124112e016a
  label: ''
  split:
    query: 400
    train: 300
    database: rest
    unseen_classes:
  copies: refuse
  views:
  - pix
  - fac
  tasks:
  - pix->fac
  - fac->pix
  backbone: {}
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
- 5
- 6
- 7
- 8
- 9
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
report:
  ours:
  - PRH
  claims:
  - statement: With 300 training items in easy classes, PRH at 16 bits beats 17 rivals at 64 bits, from pixels to profiles
    better: PRH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - pix->fac
  - statement: With 300 training items in easy classes, PRH at 16 bits beats 17 rivals at 64 bits, from profiles to pixels
    better: PRH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - fac->pix
  figures: []
  decimals: 3

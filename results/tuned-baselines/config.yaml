dataset:
- name: wiki
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->text
  - text->image
  - image->image
  preprocess: {}
  copies: refuse
- name: mirflickr-rebuilt
  split: unseen-database
  views:
  - image
  - text
  tasks:
  - image->text
  - text->image
  - image->image
  preprocess:
    text:
    - pca: 500
  copies: refuse
title: Each shallow baseline at its defaults, and tuned
assumptions:
- There is one seed, so a small change may be chance.
- Every tuned row may spend eight fits on held-out training items. A method with nothing to tune is left out.
- MIRFlickr's features are made from 128 px copies of its photos.
bits:
- 64
seeds:
- 0
conditions:
  train_size:
  label_noise:
  missing:
stream:
relevance: labels
database_codes:
- encoded
metrics:
- map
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
  figures: []
  queries: []
  timing: false
  leaderboard: false
  decimals: 3
  deviations: true
  columns:
  math: false
methods:
- name: sklsh
  label: SKLSH
  params:
    sample_size:
    sigma:
    k: 50
- name: sklsh
  tune: auto
  label: SKLSH tuned
  params:
    sample_size:
    sigma:
- name: agh
  label: AGH
  params:
    sample_size:
    layers: 1
    anchors:
    s: 2
    kmeans_rounds: 5
- name: agh
  tune: auto
  label: AGH tuned
  params:
    sample_size:
    layers: 1
    kmeans_rounds: 5
- name: srh
  label: SRH
  params:
    sample_size: 3000
    k: 10
    p: 2
    smoothing: 1.0
    gamma: 1.0
    eta: 1.0
- name: srh
  tune: auto
  label: SRH tuned
  params:
    sample_size: 3000
    k: 10
    p: 2
    smoothing: 1.0
- name: sth
  label: STH
  params:
    sample_size:
    k: 25
    c: 1.0
- name: sth
  tune: auto
  label: STH tuned
  params:
    sample_size:
- name: ksh
  label: KSH
  params:
    sample_size:
    anchors: 300
    spread: 2.0
    labelled: 2000
    steps: 500
- name: ksh
  tune: auto
  label: KSH tuned
  params:
    sample_size:
    labelled: 2000
    steps: 500
- name: sdh
  label: SDH
  params:
    sample_size:
    lambda: 1.0
    nu: 1e-05
    epsilon: 0.01
    sigma: 0.4
    anchors: 1000
    rounds: 5
- name: sdh
  tune: auto
  label: SDH tuned
  params:
    sample_size:
    lambda: 1.0
    nu: 1e-05
    anchors: 1000
    rounds: 5
- name: thh
  label: THH
  params:
    sample_size:
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
- name: thh
  tune: auto
  label: THH tuned
  params:
    sample_size:
    beta: 0.01
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
- name: cvh
  label: CVH
  params:
    sample_size:
    epsilon: 0.0001
- name: cvh
  tune: auto
  label: CVH tuned
  params:
    sample_size:
- name: chmis
  label: CHMIS-AW
  params:
    sample_size: 10000
    c1: 1.0
    c2: 1.0
    k: 7
    rounds: 3
- name: chmis
  tune: auto
  label: CHMIS-AW tuned
  params:
    sample_size: 10000
    k: 7
    rounds: 3
- name: imh
  label: IMH
  params:
    sample_size: 10000
    lambda: 1.0
    beta: 1.0
    k: 1
- name: imh
  tune: auto
  label: IMH tuned
  params:
    sample_size: 10000
    k: 1
- name: cmfh
  label: CMFH
  params:
    sample_size:
    lambda:
    mu: 100.0
    gamma: 0.01
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    exact: false
- name: cmfh
  tune: auto
  label: CMFH tuned
  params:
    sample_size:
    lambda:
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    exact: false
- name: smfh
  label: SMFH
  params:
    sample_size:
    lambda:
    mu: 100.0
    gamma: 0.01
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    nu: 1.0
    k: 5
- name: smfh
  tune: auto
  label: SMFH tuned
  params:
    sample_size:
    lambda:
    mu: 100.0
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    k: 5
- name: lssh
  label: LSSH
  params:
    sample_size: 10000
    mu: 0.5
    lambda: 1.0
    rho: 0.2
    atoms: 512
    steps: 30
    rounds: 20
- name: lssh
  tune: auto
  label: LSSH tuned
  params:
    sample_size: 10000
    lambda: 1.0
    atoms: 512
    steps: 30
    rounds: 20
- name: fsh
  label: FSH
  params:
    sample_size:
    lambda: 300.0
    anchors: 50
    k: 10
    rounds: 100
- name: fsh
  tune: auto
  label: FSH tuned
  params:
    sample_size:
    k: 10
    rounds: 100
- name: iisph
  label: IISPH
  params:
    sample_size: 20000
    lambda:
    mu: 100.0
    gamma: 0.01
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    a: 1.0
    b: 100.0
    k: 10
- name: iisph
  tune: auto
  label: IISPH tuned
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
  label: CMDH
  params:
    sample_size:
    eta: 0.5
    epsilon: 0.01
    anchors:
    affinity: normalised
    rounds: 20
- name: cmdh
  tune: auto
  label: CMDH tuned
  params:
    sample_size:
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
- name: scratch
  tune: auto
  label: SCRATCH tuned
  params:
    sample_size:
    lambda:
    alpha: 500.0
    anchors: 500
    rounds: 20
    guard_small_sets: true
- name: dlfh
  label: DLFH
  params:
    sample_size:
    lambda: 8.0
    epsilon: 1e-06
    rounds: 30
- name: dlfh
  tune: auto
  label: DLFH tuned
  params:
    sample_size:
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
- name: batch
  tune: auto
  label: BATCH tuned
  params:
    sample_size:
    omega: 0.01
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
- name: seph
  tune: auto
  label: SePH tuned
  params:
    sample_size: 6000
    alpha: 0.01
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
    tolerance:
- name: hdmfh
  tune: auto
  label: HDMFH tuned
  params:
    sample_size:
    lambda:
    mu: 1000.0
    beta:
    gamma:
    k: 10
    max_overlap: 0.8
    rounds: 15
    tolerance:
- name: jimfh
  label: JIMFH
  params:
    sample_size:
    lambda:
    beta: 0.001
    gamma: 0.0001
    tolerance: 0.001
    rounds: 100
- name: jimfh
  tune: auto
  label: JIMFH tuned
  params:
    sample_size:
    lambda:
    tolerance: 0.001
    rounds: 100
- name: lcmfh
  label: LCMFH
  params:
    sample_size:
    lambda:
    mu: 10.0
    gamma: 0.001
    rounds: 20
- name: lcmfh
  tune: auto
  label: LCMFH tuned
  params:
    sample_size:
    lambda:
    rounds: 20
- name: srlch
  label: SRLCH
  params:
    sample_size:
    lambda: 0.1
    mu:
    - 0.1
    - 1e-05
    epsilon:
    - 0.01
    - 0.1
    sigma: 0.6
    anchors: 500
    rounds: 10
- name: srlch
  tune: auto
  label: SRLCH tuned
  params:
    sample_size:
    lambda: 0.1
    mu:
    - 0.1
    - 1e-05
    anchors: 500
    rounds: 10
- name: fddh
  label: FDDH
  params:
    sample_size:
    mu: 0.001
    gamma: 10000.0
    xi: 0.0001
    anchors: 800
    tolerance: 0.0001
    rounds: 19
- name: fddh
  tune: auto
  label: FDDH tuned
  params:
    sample_size:
    gamma: 10000.0
    anchors: 800
    tolerance: 0.0001
    rounds: 19
- name: alech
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
- name: alech
  tune: auto
  label: ALECH tuned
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
  label: AMSH
  params:
    sample_size:
    eta: 1.0
    lambda: 0.001
    beta: 0.001
    xi: 0.01
    anchors: 1500
    rounds: 15
    margin_rounds: 15
- name: amsh
  tune: auto
  label: AMSH tuned
  params:
    sample_size:
    eta: 1.0
    lambda: 0.001
    anchors: 1500
    rounds: 15
    margin_rounds: 15
- name: hcch
  label: HCCH
  params:
    sample_size:
    alpha:
    - 1.0
    - 0.001
    lambda: 0.0001
    anchors: 1500
    hidden: 400
    rounds: 20
    exact: false
- name: hcch
  tune: auto
  label: HCCH tuned
  params:
    sample_size:
    alpha:
    - 1.0
    - 0.001
    anchors: 1500
    hidden: 400
    rounds: 20
- name: lemon
  label: LEMON
  params:
    sample_size:
    chunk:
    xi: 1.0
    centre: false
    alpha: 10000.0
    beta: 10000.0
    gamma: 0.1
    rounds: 5
- name: lemon
  tune: auto
  label: LEMON tuned
  params:
    sample_size:
    chunk:
    alpha: 10000.0
    beta: 10000.0
    gamma: 0.1
    rounds: 5
- name: doch
  label: DOCH
  params:
    sample_size:
    chunk:
    xi: 0.0
    centre: false
    theta: 0.1
    scale:
    anchors: 50
    rounds: 7
- name: doch
  tune: auto
  label: DOCH tuned
  params:
    sample_size:
    chunk:
    theta: 0.1
    scale:
    anchors: 50
    rounds: 7
- name: ocmfh
  label: OCMFH
  params:
    sample_size:
    chunk:
    lambda:
    mu: 100.0
    gamma: 0.001
    first_rounds: 100
    rounds: 10
    exact: false
- name: ocmfh
  tune: auto
  label: OCMFH tuned
  params:
    sample_size:
    chunk:
    lambda:
    first_rounds: 100
    rounds: 10
    exact: false

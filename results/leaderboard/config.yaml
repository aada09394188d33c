title: Leaderboard, against a database that training never saw
assumptions:
- Every method has its default parameters, and the same features, splits and seeds.
- That favours hashbench's own methods, which choose their own scaling and kernel, and whose defaults were developed on Wiki and MIRFlickr. The configs cdh and prh-fused compare CDH and PRH with tuned rivals.
- Neural methods train their original loss on the frozen features, and are scored at their last epoch. The defaults of DCMH-adam were chosen on Wiki's queries, so its scores there are optimistic.
- hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to 128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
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
  - image->image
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
  - image->image
  backbone: {}
  preprocess:
    text:
    - pca: 500
- name: mirflickr-dinov2
  fingerprint: 4c54948a325848eff9e2ba2cfb2b2d06
  label: ''
  split: unseen-database
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->text
  - text->image
  - image->image
  backbone: {}
  preprocess:
    image:
    - l2
    text:
    - pca: 500
bits:
- 64
seeds:
- 0
- 1
- 2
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
methods:
- name: random
  label: Random
  params:
    sample_size:
- name: exact
  label: Exact
  params:
    sample_size:
- name: sign
  label: Sign
  params:
    sample_size:
- name: pq
  label: PQ
  params:
    sample_size: 65536
    part_bits: 8
- name: opq
  label: OPQ
  params:
    sample_size: 65536
    part_bits: 8
    rounds: 50
- name: lsh
  label: LSH
  params:
    sample_size:
- name: sklsh
  label: SKLSH
  params:
    sample_size:
    sigma:
    k: 50
- name: sph
  label: SPH
  params:
    sample_size:
- name: pcah
  label: PCAH
  params:
    sample_size:
- name: lsi
  label: LSI
  params:
    sample_size:
- name: agh
  label: AGH
  params:
    sample_size:
    layers: 1
    anchors:
    s: 2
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
- name: sth
  label: STH
  params:
    sample_size:
    k: 25
    c: 1.0
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: ksh
  label: KSH
  params:
    sample_size:
    anchors: 300
    spread: 2.0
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
- name: mgh
  label: MGH
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: literal
    k: 10
    alpha: 0.5
- name: uhgh
  label: UHGH
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: literal
    k: 10
- name: phgh
  label: PHGH
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: literal
    k: 10
- name: mhgh
  label: MHGH
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma:
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: literal
    k: 10
    alpha: 0.5
- name: cvh
  label: CVH
  params:
    sample_size:
    epsilon: 0.0001
- name: chmis
  label: CHMIS-AW
  params:
    sample_size: 10000
    c1: 1.0
    c2: 1.0
    k: 7
    rounds: 3
- name: imh
  label: IMH
  params:
    sample_size: 10000
    lambda: 1.0
    beta: 100000.0
    k: 1
- name: scm
  label: SCM
  params:
    sample_size:
    epsilon: 1e-06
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
- name: fsh
  label: FSH
  params:
    sample_size:
    lambda: 300.0
    anchors: 50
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
- name: dlfh
  label: DLFH
  params:
    sample_size:
    lambda: 8.0
    epsilon: 1e-06
    rounds: 30
    centre: false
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
    kmeans_rounds: 0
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
    max_overlap: 1.0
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
- name: lcmfh
  label: LCMFH
  params:
    sample_size:
    lambda:
    mu: 10.0
    gamma: 0.001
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
    updates: 1000
- name: posterior
  label: Posterior
  params:
    sample_size:
    anchors:
- name: cdh
  label: CDH
  params:
    sample_size:
    anchors:
    contrast: 2.0
    teacher:
    breadth: 0.2
    updates: 1000
- name: tdh
  label: TDH
  params:
    sample_size:
    anchors:
    visual_weight:
- name: dpsh
  label: DPSH
  params:
    sample_size: 10000
    fine_tune: false
    epochs: 150
    batch_size: 128
    rate: 0.05
    weight_decay: 1e-05
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    lambda: 10.0
- name: csq
  label: CSQ
  params:
    sample_size:
    fine_tune: false
    epochs: 90
    batch_size: 64
    rate: 0.001
    weight_decay: 0.0
    hidden:
    device: auto
    held_out: 0.0
    checkpoint_every:
    lambda: 0.05
    drawn_centres: false
- name: orthohash
  label: OrthoHash
  params:
    sample_size:
    fine_tune: false
    epochs: 100
    batch_size: 256
    rate: 0.0001
    weight_decay: 0.0005
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    scale: 8.0
    margin: 0.2
- name: bihalf
  label: Bi-half
  params:
    sample_size:
    fine_tune: false
    epochs: 300
    batch_size: 32
    rate: 0.0001
    weight_decay: 0.0005
    hidden: 0
    device: auto
    held_out: 0.0
    checkpoint_every:
    gamma: 6.0
- name: dcmh
  label: DCMH
  params:
    sample_size: 10000
    fine_tune: false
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
- name: dcmh-adam
  label: DCMH-adam
  params:
    sample_size: 10000
    fine_tune: false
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
- name: dsph
  label: DSPH
  params:
    sample_size:
    fine_tune: false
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
  label: DNPH
  params:
    sample_size:
    fine_tune: false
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
- name: dnph-nospread
  label: DNPH-nospread
  params:
    sample_size:
    fine_tune: false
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
- name: djsrh
  label: DJSRH
  params:
    sample_size:
    fine_tune: false
    epochs: 200
    batch_size: 32
    rate: 0.01
    weight_decay: 0.0005
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    beta: 0.3
    eta: 0.4
    mu: 1.5
    lambda1: 0.3
    lambda2: 0.3
- name: jdsh
  label: JDSH
  params:
    sample_size:
    fine_tune: false
    epochs: 300
    batch_size: 32
    rate: 0.01
    weight_decay: 0.0005
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    w1: 0.5
    w2: 0.1
    w3: 0.4
    mu: 1.4
    within: 0.1
    low: -0.528
    high: -0.138
    s_min: -0.52
    s_max: 0.68
    k_low: 0.1
    k_high: 0.2
- name: ucch
  label: UCCH
  params:
    sample_size:
    fine_tune: false
    epochs: 20
    batch_size: 256
    rate: 0.0001
    weight_decay: 1e-06
    hidden: 1024
    device: auto
    held_out: 0.0
    checkpoint_every:
    beta: 0.7
    tau: 0.9
    margin: 0.2
    shift: 0.1
    delta: 0.4
    negatives: 512
report:
  figures:
  - kind: time-accuracy
  leaderboard: true
  decimals: 3

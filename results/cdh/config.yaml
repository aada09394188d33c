title: CDH at 16 bits and unsupervised cross-modal methods at 64, against a database that training never saw
assumptions:
- CDH and the neural methods have their defaults. The neural ones train their original loss on the frozen features.
- The shallow rivals choose their preprocessing and parameters by the labels of held-out training items. CDH sees no label.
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
- name: mfeat
  fingerprint: c212bc322325777282161124112e016a
  label: ''
  split: unseen-database
  copies: refuse
  views:
  - pix
  - fou
  tasks:
  - pix->fou
  - fou->pix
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
- name: cvh
  tune: auto
  bits:
  - 64
  label: CVH
  params:
    sample_size:
- name: cmfh
  tune: auto
  bits:
  - 64
  label: CMFH
  params:
    sample_size:
    lambda:
    tolerance: 0.0001
    rounds: 500
    guard_small_sets: true
    exact: false
- name: fsh
  tune: auto
  bits:
  - 64
  label: FSH
  params:
    sample_size:
    k: 10
    rounds: 100
- name: jimfh
  tune: auto
  bits:
  - 64
  label: JIMFH
  params:
    sample_size:
    lambda:
    tolerance: 0.001
    rounds: 100
- name: ocmfh
  tune: auto
  bits:
  - 64
  label: OCMFH
  params:
    sample_size:
    chunk:
    lambda:
    first_rounds: 100
    rounds: 10
    exact: false
- name: ucch
  bits:
  - 64
  label: UCCH
  params:
    sample_size:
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
- name: cdh
  label: CDH
  params:
    sample_size:
    anchors:
    contrast: 2.0
    teacher:
    breadth: 0.2
    updates: 1000
- name: chmis
  tune: auto
  bits:
  - 64
  label: CHMIS-AW
  params:
    sample_size: 10000
    k: 7
    rounds: 3
- name: imh
  tune: auto
  bits:
  - 64
  label: IMH
  params:
    sample_size: 10000
    k: 1
- name: djsrh
  bits:
  - 64
  label: DJSRH
  params:
    sample_size:
    fine_tune: false
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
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
  bits:
  - 64
  label: JDSH
  params:
    sample_size:
    fine_tune: false
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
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
- name: lssh
  tune: auto
  bits:
  - 64
  label: LSSH
  params:
    sample_size: 10000
    lambda: 1.0
    atoms: 512
    steps: 30
    rounds: 20
report:
  ours:
  - CDH
  claims:
  - statement: For image (or pix) queries, CDH at 16 bits is above every rival in this report at 64
    better: CDH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - image->text
    - pix->fou
  - statement: For text (or fou) queries, CDH at 16 bits is above every rival in this report at 64
    better: CDH
    bits:
    - 16
    than_bits:
    - 64
    tasks:
    - text->image
    - fou->pix
  figures: []
  decimals: 3

title: Shallow, frozen and fine-tuned methods on CIFAR-10
assumptions:
- The photos are JPEG copies of CIFAR-10, enlarged from 32 to 64 px. The papers use the lossless ones at 224 px.
- The recipe, and fine-tuned CSQ's linear head and drawn centres, were chosen on held-out training photos.
dataset:
  name: cifar10-raw
  fingerprint: 9277162f7969d27c5810748e29bb6f74
  label: CIFAR-10
  split:
    query:
      per_class: 100
    train:
      per_class: 500
    database: 10000
    unseen_classes:
  copies: refuse
  views:
  - image
  tasks:
  - image->image
  backbone:
    image: microsoft/resnet-18
  preprocess: {}
bits:
- 32
seeds:
- 0
- 1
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
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: prh
  label: PRH
  params:
    sample_size:
    anchors:
    rounds: 60
    sweeps: 8
    steps: 48
    updates: 1000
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
- name: csq
  label: CSQ-tuned
  params:
    sample_size:
    fine_tune: true
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 10
    batch_size: 64
    rate: 0.003
    weight_decay: 0.01
    hidden: 0
    device: auto
    held_out: 0.0
    checkpoint_every:
    lambda: 0.05
    drawn_centres: true
- name: dpsh
  label: DPSH-tuned
  params:
    sample_size: 10000
    fine_tune: true
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 10
    batch_size: 64
    rate: 0.001
    weight_decay: 0.01
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    lambda: 10.0
- name: orthohash
  label: OrthoHash-tuned
  params:
    sample_size:
    fine_tune: true
    backbone_rate:
    freeze_batch_norm: false
    random_flips: true
    random_crops: true
    mixed_precision:
    epochs: 10
    batch_size: 64
    rate: 0.001
    weight_decay: 0.01
    hidden: 512
    device: auto
    held_out: 0.0
    checkpoint_every:
    scale: 8.0
    margin: 0.2
report:
  claims:
  - statement: Fine-tuned CSQ beats PRH on frozen features.
    better: CSQ-tuned
    than:
    - PRH
  - statement: Fine-tuned DPSH beats PRH on frozen features.
    better: DPSH-tuned
    than:
    - PRH
  - statement: Fine-tuned OrthoHash beats PRH on frozen features.
    better: OrthoHash-tuned
    than:
    - PRH

title: Text-distilled hashing on THH's task, against a database that training never saw
assumptions:
- No method sees labels, and text is used only in training. Feature vectors are scaled to unit length.
- The rivals have their default parameters, which favours TDH, since it chooses its own scaling and kernel. The config tdh-tuned tunes them.
- TDH joins the topics that it predicts for an image with a visual description. The last two rows use almost only one of the two.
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
  - image->image
  backbone: {}
  preprocess:
    image:
    - l2
    text:
    - l2
- name: corel5k
  fingerprint: 5b7d7aadc72fef8cc3f17551f1029801
  label: ''
  split: unseen-database
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->image
  backbone: {}
  preprocess:
    image:
    - l2
    text:
    - l2
- name: mirflickr-sift
  fingerprint: b74481ba4be7ac94ee772fd3fa919a1a
  label: ''
  split: unseen-database
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->image
  backbone: {}
  preprocess:
    image:
    - l2
    text:
    - l2
bits:
- 16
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
- encoded
metrics:
- map@100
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
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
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
- name: tdh
  label: TDH
  params:
    sample_size:
    anchors:
    visual_weight:
- name: tdh
  label: topics alone
  params:
    sample_size:
    anchors:
    visual_weight: 0.0
- name: tdh
  label: images alone
  params:
    sample_size:
    anchors:
    visual_weight: 100.0
report:
  ours:
  - TDH
  figures: []
  decimals: 3

title: True neighbours kept by hash codes and quantisers, on DINOv2 features of MIRFlickr
assumptions:
- The items that are relevant to a query are its 100 nearest neighbours by the uncompressed features. So exact search scores 1 by definition.
- hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to 128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset:
  name: mirflickr-dinov2
  fingerprint: 4c54948a325848eff9e2ba2cfb2b2d06
  label: ''
  split:
    query: 836
    train: 5000
    database: rest
    unseen_classes:
  copies: refuse
  views:
  - image
  tasks:
  - image->image
  backbone: {}
  preprocess: {}
bits:
- 16
- 32
- 64
- 128
- 256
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
relevance:
  neighbours: 100
  distance: euclidean
shared_space: false
database_codes:
- encoded
metrics:
- recall@100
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
- name: lsh
  label: LSH
  params:
    sample_size:
- name: itq
  label: ITQ
  params:
    sample_size:
    rounds: 50
- name: pq
  label: PQ
  params:
    sample_size: 65536
    part_bits: 8
- name: sign
  label: Sign
  params:
    sample_size:
- name: exact
  label: Exact
  params:
    sample_size:
report:
  figures:
  - kind: bits

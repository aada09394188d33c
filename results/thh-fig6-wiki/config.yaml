title: THH Fig. 6, other graphs on Wiki
assumptions:
- The assumptions of the config thh-table3-wiki apply here too.
- The figure's values were not available to us, so none is shown beside ours.
- The paper can be read two ways. Literally, each graph replaces only THH's Laplacian. In the rows marked "graph only", the topics are dropped too.
- The weight alpha of MGH and MHGH is tuned on held-out training items, over the paper's 11 values.
- At mu = 1e4, the paper's value for Wiki, a Laplacian hardly moves the codes. So the literal rows are expected to equal THH.
dataset:
  name: wiki
  fingerprint: 57c6f08b68e5ce5e5022ece7f64bf03b
  label: ''
  split:
    query: 0.05
    train: rest
    database: train
    unseen_classes:
  copies: refuse
  views:
  - image
  - text
  tasks:
  - image->image
  backbone: {}
  preprocess: {}
bits:
- 16
- 32
- 64
- 128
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
- map@100
ties: expected
ap_divisor: hits
empty_queries: zero
tune_by: map@100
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
- name: mgh
  label: MGH
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: literal
    k: 10
  tune:
    alpha:
    - 0
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
- name: uhgh
  label: UHGH
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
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
    gamma: 0.0001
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
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: literal
    k: 10
  tune:
    alpha:
    - 0
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
- name: mgh
  label: MGH graph only
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: graph_only
    k: 10
  tune:
    alpha:
    - 0
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
- name: uhgh
  label: UHGH graph only
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: graph_only
    k: 10
- name: phgh
  label: PHGH graph only
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: graph_only
    k: 10
- name: mhgh
  label: MHGH graph only
  params:
    sample_size: 10000
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    reading: graph_only
    k: 10
  tune:
    alpha:
    - 0
    - 0.1
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.7
    - 0.8
    - 0.9
    - 1
- name: thh
  label: THH
  params:
    sample_size:
    mu: 10000.0
    beta: 0.01
    gamma: 0.0001
    norm: l21
    xi:
    start_updates: 20
    rounds: 20
    updates: 2
    basis_items: 10000
    topics_per_item: 4
    visual_only: false
report:
  claims:
  - statement: THH's hypergraph beats four other graphs in its place
    better: THH
    than:
    - MGH
    - UHGH
    - PHGH
    - MHGH
  - statement: THH beats four other graphs that use no topics
    better: THH
    than:
    - MGH graph only
    - UHGH graph only
    - PHGH graph only
    - MHGH graph only
  figures:
  - kind: bits

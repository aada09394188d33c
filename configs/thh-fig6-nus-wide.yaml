extends: thh-table4-nus-wide
title: THH Fig. 6, other graphs on NUS-WIDE
assumptions:
  - The assumptions of the config thh-table4-nus-wide apply here too.
  - The figure's values were not available to us, so none is shown beside ours.
  - The paper can be read two ways. Literally, each graph replaces only THH's Laplacian. In the rows marked
    "graph only", the topics are dropped too.
  - The weight alpha of MGH and MHGH is tuned on held-out training items, over the paper's 11 values.
tune_by: map@100
methods:
  - {name: mgh, label: MGH, params: {mu: 1e2, beta: 1e2, gamma: 1e4},
     tune: &search {alpha: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}}
  - {name: uhgh, label: UHGH, params: {mu: 1e2, beta: 1e2, gamma: 1e4}}
  - {name: phgh, label: PHGH, params: {mu: 1e2, beta: 1e2, gamma: 1e4}}
  - {name: mhgh, label: MHGH, params: {mu: 1e2, beta: 1e2, gamma: 1e4}, tune: *search}
  - {name: mgh, label: MGH graph only, params: {mu: 1e2, beta: 1e2, gamma: 1e4, reading: graph_only},
     tune: *search}
  - {name: uhgh, label: UHGH graph only, params: {mu: 1e2, beta: 1e2, gamma: 1e4, reading: graph_only}}
  - {name: phgh, label: PHGH graph only, params: {mu: 1e2, beta: 1e2, gamma: 1e4, reading: graph_only}}
  - {name: mhgh, label: MHGH graph only, params: {mu: 1e2, beta: 1e2, gamma: 1e4, reading: graph_only},
     tune: *search}
  - {name: thh, label: THH, params: {mu: 1e2, beta: 1e2, gamma: 1e4}}
report:
  claims:
    - {statement: THH's hypergraph beats four other graphs in its place, better: THH, than: [MGH, UHGH, PHGH, MHGH]}
    - statement: THH beats four other graphs that use no topics
      better: THH
      than: [MGH graph only, UHGH graph only, PHGH graph only, MHGH graph only]
  figures: [bits]

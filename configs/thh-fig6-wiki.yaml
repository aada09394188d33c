extends: thh-table3-wiki
title: THH Fig. 6, other graphs on Wiki
assumptions:
  - The assumptions of the config thh-table3-wiki apply here too.
  - The figure's values were not available to us, so none is shown beside ours.
  - The paper can be read two ways. Literally, each graph replaces only THH's Laplacian. In the rows marked
    "graph only", the topics are dropped too.
  - The weight alpha of MGH and MHGH is tuned on held-out training items, over the paper's 11 values.
  - At mu = 1e4, the paper's value for Wiki, a Laplacian hardly moves the codes. So the literal rows are
    expected to equal THH.
tune_by: map@100
methods:
  - {name: mgh, label: MGH, params: &paper {gamma: 1e-4},
     tune: &search {alpha: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}}
  - {name: uhgh, label: UHGH, params: *paper}
  - {name: phgh, label: PHGH, params: *paper}
  - {name: mhgh, label: MHGH, params: *paper, tune: *search}
  - {name: mgh, label: MGH graph only, params: {gamma: 1e-4, reading: graph_only}, tune: *search}
  - {name: uhgh, label: UHGH graph only, params: {gamma: 1e-4, reading: graph_only}}
  - {name: phgh, label: PHGH graph only, params: {gamma: 1e-4, reading: graph_only}}
  - {name: mhgh, label: MHGH graph only, params: {gamma: 1e-4, reading: graph_only}, tune: *search}
  - {name: thh, label: THH, params: *paper}
report:
  claims:
    - {statement: THH's hypergraph beats four other graphs in its place, better: THH, than: [MGH, UHGH, PHGH, MHGH]}
    - statement: THH beats four other graphs that use no topics
      better: THH
      than: [MGH graph only, UHGH graph only, PHGH graph only, MHGH graph only]
  figures: [bits]

extends: hdmfh-table2-wiki
title: HDMFH's ablations and convergence, on Wiki
assumptions:
  - The paper does not use Wiki, and has no ablations. Each row but the last sets the weight of one term of its
    objective to 0. The other parameters are the paper's for two modalities.
  - The split and the scoring are those of hdmfh-table2-wiki.
  - With alpha = 0, neither the factorisation nor the hypergraph reaches the codes, so only the labels do.
  - The paper credits the hypergraph and the labels for its results. The third claim is our own test of that.
bits: [16, 32, 64]
methods:
  - {name: hdmfh, label: No hypergraph, params: {mu: 0}}
  - {name: hdmfh, label: No labels, params: {beta: 0}}
  - {name: hdmfh, label: Labels only, params: {alpha: 0}}
  - {name: hdmfh, label: HDMFH}
report:
  claims:
    - {statement: The hypergraph helps HDMFH, better: HDMFH, than: No hypergraph}
    - {statement: Labels help HDMFH, better: HDMFH, than: No labels}
    - {statement: HDMFH beats codes made from labels alone, better: HDMFH, than: Labels only}
  figures: [bits, convergence]

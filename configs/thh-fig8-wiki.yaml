extends: thh-fig8-nus-wide
title: THH's sensitivity to parameters (Fig. 8), on Wiki
assumptions:
  - The assumptions of the config thh-table3-wiki apply here too.
  - The paper draws this figure only for NUS-WIDE, holding the other parameters at their best there. Here they
    are held at its values for Wiki, where mu is so large that the hypergraph, and so panel (d), hardly acts.
dataset: wiki
split: {query: 0.05, database: train}
scopes: [100, 500, 1000]
methods:
  - {name: thh, label: THH (a), grid: {mu: [1e4], beta: &range [1e-4, 1e-2, 1, 1e2, 1e4], gamma: *range}}
  - {name: thh, label: THH (b), grid: {beta: [1e-2], mu: *range, gamma: *range}}
  - {name: thh, label: THH (c), grid: {gamma: [1e-4], mu: *range, beta: *range}}
  - {name: thh, label: THH (d), params: {gamma: 1e-4}, grid: {topics_per_item: [1, 2, 4, 6, 8, 10, 12]}}

extends: thh-table4-nus-wide
title: THH Table VI, the l2,1 norm on NUS-WIDE
assumptions:
  - The assumptions of the config thh-table4-nus-wide apply here too.
methods:
  - {name: thh, label: THH-F, params: {mu: 1e2, beta: 1e2, gamma: 1e4, norm: frobenius}}
  - {name: thh, label: THH, params: {mu: 1e2, beta: 1e2, gamma: 1e4}}
report:
  printed: thh-norm
  claims: [{statement: "The l2,1 norm helps THH", better: THH, than: THH-F}]
  figures: []

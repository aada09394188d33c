extends: thh-table3-wiki
title: THH Table VI, the l2,1 norm on Wiki
assumptions:
  - The assumptions of the config thh-table3-wiki apply here too.
methods:
  - {name: thh, label: THH-F, params: {gamma: 1e-4, norm: frobenius}}
  - {name: thh, label: THH, params: {gamma: 1e-4}}
report:
  printed: thh-norm
  claims: [{statement: "The l2,1 norm helps THH", better: THH, than: THH-F}]
  figures: []

extends: thh-table3-corel5k
title: THH's test of the l2,1 norm (Table VI), on Corel5k
assumptions:
  - The assumptions of the config thh-table3-corel5k apply here too.
methods:
  - random
  - {name: thh, label: THH-F, params: {norm: frobenius}}
  - {name: thh, label: THH}
report:
  claims: [{statement: "The l2,1 norm helps THH", better: THH, than: THH-F}]
  figures: []

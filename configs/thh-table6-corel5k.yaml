extends: thh-table3-corel5k
title: THH's test of the l2,1 norm (Table VI), on Corel5k
assumptions:
  - Those of thh-table3-corel5k hold here too.
methods:
  - random
  - {name: thh, label: THH-F, params: {norm: frobenius}}
  - {name: thh, label: THH}
report:
  claims: [{statement: "The l2,1 norm helps THH", better: THH, than: THH-F}]
  figures: []

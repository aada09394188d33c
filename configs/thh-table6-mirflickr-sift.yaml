extends: thh-table4-mirflickr-sift
title: THH's test of the l2,1 norm (Table VI), on MIRFlickr with SIFT words
assumptions:
  - Those of thh-table4-mirflickr-sift hold here too.
methods:
  - random
  - {name: thh, label: THH-F, params: {norm: frobenius}}
  - {name: thh, label: THH}
report:
  claims: [{statement: "The l2,1 norm helps THH", better: THH, than: THH-F}]
  figures: []

extends: thh-table3-corel5k
title: THH's test of text (Fig. 7), on Corel5k
assumptions:
  - The assumptions of the config thh-table3-corel5k apply here too.
methods:
  - random
  - {name: thh, label: THH-VisualOnly, params: {visual_only: true}}
  - {name: thh, label: THH}
report:
  claims: [{statement: Text helps THH, better: THH, than: THH-VisualOnly}]
  figures: [bits]

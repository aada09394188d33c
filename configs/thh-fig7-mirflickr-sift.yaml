extends: thh-table4-mirflickr-sift
title: THH's test of text (Fig. 7), on MIRFlickr with SIFT words
assumptions:
  - Those of thh-table4-mirflickr-sift hold here too.
methods:
  - random
  - {name: thh, label: THH-VisualOnly, params: {visual_only: true}}
  - {name: thh, label: THH}
report:
  claims: [{statement: Text helps THH, better: THH, than: THH-VisualOnly}]
  figures: [bits]

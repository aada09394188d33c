extends: thh-table4-nus-wide
title: THH Fig. 7, assistance from text on NUS-WIDE
assumptions:
  - The assumptions of the config thh-table4-nus-wide apply here too.
  - The figure's values were not available to us, so none is shown beside ours.
methods:
  - {name: thh, label: THH-VisualOnly, params: {mu: 1e2, beta: 1e2, gamma: 1e4, visual_only: true}}
  - {name: thh, label: THH, params: {mu: 1e2, beta: 1e2, gamma: 1e4}}
report:
  claims: [{statement: Text helps THH, better: THH, than: THH-VisualOnly}]
  figures: [bits]

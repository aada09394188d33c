extends: thh-table3-wiki
title: THH Fig. 7, assistance from text on Wiki
assumptions:
  - The assumptions of the config thh-table3-wiki apply here too.
  - The figure's values were not available to us, so none is shown beside ours.
methods:
  - {name: thh, label: THH-VisualOnly, params: {gamma: 1e-4, visual_only: true}}
  - {name: thh, label: THH, params: {gamma: 1e-4}}
report:
  claims: [{statement: Text helps THH, better: THH, than: THH-VisualOnly}]
  figures: [bits]

extends: thh-table3-wiki
title: THH Table III with every method tuned, mAP on Wiki
assumptions:
  - The features and the splits are those of thh-table3-wiki.
  - The paper tuned THH and its baselines, and gives the values only for THH. Here every method, THH too,
    gets the same budget of fits on held-out training items. SPH, PCAH, LSI and ITQ choose only their preprocessing.
tune: auto
tune_by: map@100
methods: [sklsh, sph, pcah, lsi, agh, srh, sth, itq, cvh, {name: chmis, label: CHMIS}, imh, cmfh, thh]
report:
  printed: thh-comparison
  claims: [{statement: THH beats all twelve baselines when all are tuned, better: THH}]
  figures: [bits]

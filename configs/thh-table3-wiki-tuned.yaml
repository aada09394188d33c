extends: thh-table3-wiki
title: THH Table III with every method tuned, mAP on Wiki
assumptions:
  - The features and the splits are those of thh-table3-wiki.
  - The paper tuned THH and its baselines, and gives the values only for THH. Here every method, THH too,
    gets the same budget of fits on held-out training items. SPH, PCAH, LSI and ITQ have nothing to tune.
tune: auto
tune_by: map@100
seeds: [0, 1, 2]  # tuning costs eight fits more for each cell
methods: [sklsh, sph, pcah, lsi, agh, srh, sth, itq, cvh, {name: chmis, label: CHMIS}, imh, cmfh, thh]

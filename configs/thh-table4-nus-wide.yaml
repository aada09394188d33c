extends: thh-table3-wiki
title: THH Table IV, mAP on NUS-WIDE
assumptions:
  - The ten commonest concepts cover 186,577 items. The paper counts 186,643.
  - The paper reports no number of runs. Each of our seeds draws its own split.
  - The baselines keep their default parameters. The paper tuned them, and does not give the values.
  - The features are used as they are distributed. The paper names no scaling.
dataset: nus-wide
split: {query: 0.01, train: 0.03, database: rest}
scopes: [500, 1000, 1500, 2000, 2500, 3000, 3500, 4000, 4500, 5000]
seeds: [0, 1, 2, 3, 4]
methods:
  - sklsh
  - sph
  - pcah
  - lsi
  - agh
  - srh
  - sth
  - itq
  - cvh
  - {name: chmis, label: CHMIS}
  - imh
  - cmfh
  - {name: thh, params: {mu: 1e2, beta: 1e2, gamma: 1e4, topics_per_item: 4}}

title: THH Table III, mAP on Wiki
assumptions:
  - The features are Wiki's public ones (128-d image, 10-d text). The paper used 1000-d and 2000-d features,
    of which we know no public copy.
  - The paper reports no number of runs. Each of our seeds draws its own 5% of queries.
  - The baselines keep their default parameters. The paper tuned them, and does not give the values.
dataset: wiki
split: {query: 0.05, database: train}
views: [image, text]
tasks: image->image
database_codes: encoded
metrics: map@100
scopes: [100, 200, 300, 400, 500, 600, 700, 800, 900, 1000]
bits: [16, 32, 64, 128]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]  # with so few queries, a split is noisy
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
  - {name: thh, params: {mu: 1e4, beta: 1e-2, gamma: 1e-4, topics_per_item: 4}}
report:
  printed: thh-comparison
  claims: [{statement: THH beats all twelve baselines, better: THH}]
  figures: [precision-scope, precision-recall, bits, time-accuracy]

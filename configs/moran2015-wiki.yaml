title: Moran and Lavrenko, SIGIR 2015, Table 1, mAP on Wiki
assumptions:
  - The paper states ten splits, each with 20% of the items as queries and the rest as an encoded database, of
    which 574 are trained on.
  - It tunes IMH on validation data, over values that are not known to us. Here lambda and beta are chosen on
    held-out training items, from all the values that our IMH declares for tuning.
dataset: wiki
split: {query: 0.2, train: 574, database: non_query}
views: [image, text]
tasks: [image->text, text->image]
database_codes: encoded
metrics: map
bits: [24, 48, 64]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
methods:
  - cvh
  - {name: imh, tune: {lambda: [0.01, 1, 100], beta: [0.01, 1, 100, 1e5]}}
report: {printed: moran2015, figures: []}

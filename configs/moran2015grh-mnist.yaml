title: Moran and Lavrenko, ECIR 2015, Table 2, mAP on MNIST
assumptions:
  - The paper states five splits, each with 100 queries of each class and all other items as an encoded database,
    of which 100 of each class are trained on.
  - Methods have their defaults, and the pixels are used as they are. The paper's STH is a supervised variant
    that we lack.
  - How many layers its AGH has is not known to us. Ours has one, and two layers have a row of their own.
dataset: mnist
split: {query: {per_class: 100}, train: {per_class: 100}, database: non_query}
tasks: image->image
database_codes: encoded
metrics: map
bits: [16, 32, 48, 64]
seeds: [0, 1, 2, 3, 4]
methods:
  - lsh
  - pcah
  - sph
  - {name: agh, label: AGH}
  - {name: agh, label: AGH with two layers, params: {layers: 2}}
  - ksh
report: {printed: moran2015grh, figures: [bits]}

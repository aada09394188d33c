title: Cao et al. 2016, Table 1, mAP on CIFAR-10 with rebuilt GIST
assumptions:
  - The source states 100 queries and 500 training items of each class. KSH is given all 5,000 labels.
  - It states no database, which is taken to be all but the queries, encoded. Methods have their defaults.
  - The GIST and the photos are those of moran2015grh-cifar10-gist, and not the source's.
dataset: cifar10-gist
split: {query: {per_class: 100}, train: {per_class: 500}, database: non_query}
tasks: image->image
database_codes: encoded
metrics: map
bits: [12, 24, 32, 48]
seeds: [0, 1, 2, 3, 4]
methods: [lsh, sph, itq, {name: ksh, params: {labelled: null}}]
report: {printed: cao2016dqn, figures: []}

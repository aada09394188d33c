extends: moran2015grh-cifar10-gist
title: Moran and Lavrenko, ECIR 2015, Table 1, KSH with 2,000 training items on CIFAR-10 with rebuilt GIST
assumptions:
  - Those of moran2015grh-cifar10-gist hold here too, but 200 items of each class are trained on.
split: {query: {per_class: 100}, train: {per_class: 200}, database: non_query}
methods: [ksh]
report: {printed: moran2015grh-2000, figures: []}

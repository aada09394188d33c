title: Luo et al. 2018, Table 1, mAP on MNIST
assumptions:
  - The paper states 1,000 queries, with all other items for training, and 2,000 of them for KSH.
  - It states no database and no preprocessing. The training set is taken to be the database, encoded, and the
    features are used as they are. Methods have their defaults.
dataset: mnist
split: {query: 1000, database: train}
tasks: image->image
database_codes: encoded
metrics: map
bits: [16, 32, 64, 96]
seeds: [0, 1, 2, 3, 4]
methods:
  - {name: ksh, params: {sample_size: 2000}}
  - sdh
report: {printed: luo2018, figures: []}

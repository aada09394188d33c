extends: ma2017-wiki
title: Ma et al. 2017, Table 4, mAP@50 on MIRFlickr
assumptions:
  - The paper states mAP@50, with 836 test pairs as the database and the other 15,902 for training.
  - Queries with no hit are taken to be skipped, and methods have their defaults.
dataset: mirflickr
split: {query: 836, database: query}
methods: [cvh, imh, cmfh]

extends: prh-wiki
title: Classes that training never saw, on Wiki
assumptions:
  - Every method has its default parameters.
  - Each seed holds out three of the ten classes. Queries and database have only those, so nothing has a learned code.
split: {unseen_classes: 3, query: 0.3, database: rest}
database_codes: encoded
bits: [16, 64]
methods: [random, cvh, cmfh, fsh, scratch, dlfh, batch, hdmfh, classifier, prh]
report: {figures: []}

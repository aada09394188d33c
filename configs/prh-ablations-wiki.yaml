extends: prh-new-items
title: PRH without each of its parts, against a Wiki database that training never saw
assumptions:
  - The row "no roles" leaves out the networks that encode queries and database items differently, and searches for
    each code instead. By default, those networks train for up to 1,000 updates, and every training item is an anchor.
  - Classifier returns the code of the most likely class. Posterior ranks by PRH's probabilities, without hashing.
dataset: wiki
database_codes: [encoded, fused]
bits: 16
methods:
  - {name: prh, label: PRH}
  - {name: prh, label: no roles, params: {updates: 0}}
  - {name: prh, label: 100 updates, params: {updates: 100}}
  - {name: prh, label: 500 anchors, params: {anchors: 500}}
  - classifier
  - posterior

extends: prh-new-items
title: PRH without each of its parts, against a Wiki database that training never saw
assumptions:
  - Each variant changes only what its label says.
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

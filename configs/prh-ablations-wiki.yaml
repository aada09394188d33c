extends: prh-wiki
title: PRH without each of its parts, on Wiki
assumptions:
  - Each row changes only what its label says.
database_codes: learned
bits: [16, 64]
methods:
  - prh
  - {name: prh, label: no walk, params: {steps: 0}}
  - {name: prh, label: plain sign, params: {sweeps: 0, steps: 0}}
  - {name: prh, label: random codebook, params: {rounds: 0}}
  - {name: prh, label: 500 anchors, params: {anchors: 500}}
  - classifier
report: {figures: []}

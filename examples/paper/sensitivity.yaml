# Each parameter varied alone, on Wiki.
extends: paper.yaml
dataset: {name: wiki, split: standard}
bits: 32
methods:
  - {name: method.py:CCH, grid: {ridge: [0.001, 0.01, 0.1, 1, 10]}}
  - {name: method.py:CCH, grid: {anchors: [50, 100, 200, 500, 1000]}}
report:
  math: true
  names: {ridge: '$\lambda$', anchors: '$m$'}
  figures: [sensitivity]

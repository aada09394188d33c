dataset: mfeat
tasks: [pix->fou, fou->pix]
preprocess: {all: l2}
bits: [16, 32]
seeds: [0, 1, 2]
methods:
  - cmfh
  - hdmfh
  - {name: my_method.py:MyHasher, label: Ours, tune: {gamma: [0.01, 0.1, 1]}}

extends: hdmfh-ablations-wiki
title: HDMFH's ablations and convergence, on three views of mfeat
assumptions:
  - The views and the split are those of hdmfh-table3-mfeat, and the parameters the paper's for three modalities.
  - The rows and the database are those of hdmfh-ablations-wiki.
dataset: mfeat
split: {query: 200, train: 800, database: train}
views: [pix, fou, zer]
preprocess: {all: l2}
tasks: [fou->pix, pix->fou]

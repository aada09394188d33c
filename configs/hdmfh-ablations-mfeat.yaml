extends: hdmfh-ablations-wiki
title: HDMFH's ablations and convergence, on three views of mfeat
assumptions:
  - The paper does not use mfeat, and has no ablations. Each row but the last sets the weight of one term of its
    objective to 0. The other parameters are the paper's for three modalities.
  - The views and the split are those of hdmfh-table3-mfeat, but the database keeps its learned codes.
dataset: mfeat
split: {query: 200, train: 800, database: train}
views: [pix, fou, zer]
preprocess: {all: l2}
tasks: [fou->pix, pix->fou]

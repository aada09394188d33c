extends: thh-fig6-wiki
title: THH's test of other graphs (Fig. 6), on mfeat
assumptions:
  - The assumptions of the config thh-table3-mfeat apply here too.
  - The rows, and the tuning of MGH and MHGH, are those that thh-fig6-wiki describes.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

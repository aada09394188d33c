extends: thh-table6-wiki
title: THH's test of the l2,1 norm (Table VI), on mfeat
assumptions:
  - Those of thh-table3-mfeat hold here too.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

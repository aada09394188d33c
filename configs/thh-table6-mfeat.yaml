extends: thh-table6-wiki
title: THH's test of the l2,1 norm (Table VI), on mfeat
assumptions:
  - The assumptions of the config thh-table3-mfeat apply here too.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

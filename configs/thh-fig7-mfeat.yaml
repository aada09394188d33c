extends: thh-fig7-wiki
title: THH's test of an assisting view (Fig. 7), on mfeat
assumptions:
  - The assumptions of the config thh-table3-mfeat apply here too.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

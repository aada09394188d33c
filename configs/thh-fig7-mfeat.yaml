extends: thh-fig7-wiki
title: THH's test of an assisting view (Fig. 7), on mfeat
assumptions:
  - Those of thh-table3-mfeat hold here too.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

extends: thh-fig6-wiki
title: THH's test of other graphs (Fig. 6), on mfeat
assumptions:
  - Those of thh-table3-mfeat hold here too.
  - The graphs are read and tuned as in thh-fig6-wiki.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

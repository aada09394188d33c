extends: thh-fig8-wiki
title: THH's sensitivity to parameters (Fig. 8), on mfeat
assumptions:
  - The assumptions of the config thh-table3-mfeat apply here too.
  - The panels are those of thh-fig8-wiki.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

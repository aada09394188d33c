extends: hdmfh-table2-pascal-voc
title: HDMFH's comparison (Table 2), on mfeat
assumptions:
  - The paper does not use mfeat. This is its protocol, with its parameters for two modalities.
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with their
    learned codes. The baselines have their default parameters.
  - Pixel averages (pix) stand for the image, and Fourier coefficients (fou) for the text.
  - The two views differ widely in scale, so every feature vector is scaled to unit length.
dataset: mfeat
split: standard
views: [pix, fou]
preprocess: {all: l2}
tasks: [fou->pix, pix->fou]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]

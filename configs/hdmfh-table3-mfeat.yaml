extends: hdmfh-table3-xmedia
title: HDMFH's comparison on three views (Table 3), on mfeat
assumptions:
  - The paper does not use mfeat. This is its XMedia protocol, with its parameters for three modalities.
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with encoded
    database codes. The baselines have their default parameters.
  - Pixel averages (pix), Fourier coefficients (fou) and Zernike moments (zer) stand for image, text and audio.
  - The views differ widely in scale, so every feature vector is scaled to unit length.
dataset: mfeat
split: {query: 200, train: 800, database: train}
views: [pix, fou, zer]
preprocess: {all: l2}
tasks: [fou->pix, pix->fou, fou->zer, zer->fou, pix->zer, zer->pix]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]

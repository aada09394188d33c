extends: thh-table3-wiki
title: THH's comparison (Table III, Fig. 4), on mfeat
assumptions:
  - The paper does not use mfeat. This is its Wiki protocol, with its Wiki parameters.
  - Pixel averages (pix) stand for the image, and Fourier coefficients (fou) for the text.
  - The two views differ widely in scale, so every feature vector is scaled to unit length.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: pix->pix

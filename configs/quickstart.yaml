title: Quickstart on the UCI digits (mfeat)
dataset: mfeat
split: standard
views: [pix, fou]            # pixel averages and Fourier coefficients stand in for image and text
preprocess: {all: l2}
tasks: [pix->pix, pix->fou, fou->pix]
bits: [16, 32, 64]
seeds: [0, 1, 2, 3, 4]
metrics: [map, map@100]
methods: [random, itq, thh, cmfh, hdmfh]

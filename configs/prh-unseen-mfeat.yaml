extends: prh-unseen-wiki
title: Classes that training never saw, on mfeat
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: [fou->pix, pix->fou]

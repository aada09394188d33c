extends: prh-wiki
title: PRH and the strongest supervised methods, on mfeat
assumptions:
  - Every method has its default parameters.
  - The database is searched twice, with its learned codes and encoded anew. The two are never compared.
  - Rows are scaled to unit length, since the other methods' defaults assume features of about that size.
dataset: mfeat
views: [pix, fou]
preprocess: {all: l2}
tasks: [fou->pix, pix->fou]

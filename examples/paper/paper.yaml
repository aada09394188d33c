# A paper's experiments on three datasets. README.md says how to get them.
title: Class codes for cross-modal retrieval
dataset:
  - {name: wiki, split: standard}
  - name: mirflickr-rebuilt
    split: {query: 836, train: 5000, database: train}
    preprocess: {text: [{pca: 500}]}
  - {name: mfeat, split: standard, views: [pix, fou], tasks: [pix->fou, fou->pix]}
tasks: [image->text, text->image]
database_codes: learned
metrics: map
bits: [16, 32, 64]
seeds: [0, 1, 2]
methods:
  - cvh
  - cmfh
  - scratch
  - label: HDMFH
    source: Table 2 of Gao et al., on their own MIRFlickr features
    quoted:
      mirflickr-rebuilt:
        image->text: {16: 0.7012, 32: 0.7098, 64: 0.7080}
        text->image: {16: 0.7796, 32: 0.7818, 64: 0.7827}
  - {name: ../my_method.py:MyHasher, label: 'Class codes-$\ell_2$'}
report:
  decimals: 3
  math: true
  figures: [bits, precision-recall, top-results]

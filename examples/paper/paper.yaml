# The main comparison. README.md says how to run it.
title: Class codes for cross-modal retrieval
dataset:
  - {name: wiki, split: standard, tasks: [image->text, text->image]}
  - {name: mfeat, label: Digits, split: standard, views: [pix, fou], tasks: [pix->fou, fou->pix]}
database_codes: learned
bits: [16, 32, 64]
seeds: [0, 1, 2, 3, 4]
methods:
  - cvh
  - cmfh
  - scratch
  - label: SMFH
    cite: tang2016smfh
    supervised: true
    source: Table 1 of Mandal and Biswas (ICIP 2017)
    quoted:
      wiki:
        image->text: {16: 0.27, 32: 0.286, 64: 0.295}
        text->image: {16: 0.605, 32: 0.626, 64: 0.635}
  - method.py:CCH
report:
  decimals: 3
  math: true
  names: {pix: pixel, fou: Fourier, ridge: '$\lambda$', anchors: '$m$'}
  claims: [{statement: CCH beats the baselines, better: CCH}]
  tables: [datasets, scores, {kind: timing, datasets: wiki}]
  figures:
    - {kind: precision-recall-ranking, bits: 32}
    - {kind: by-class, datasets: wiki, bits: 32}
    - {kind: code-map, datasets: mfeat, bits: 32, rows: [cmfh, scratch, CCH]}

title: CDH at 16 bits and unsupervised cross-modal methods at 64, on Wiki and mfeat
assumptions:
  - The database holds items that training never saw.
  - CDH and the neural methods have their defaults. The neural ones train their original loss on the frozen features.
  - The shallow rivals choose their preprocessing and parameters by the labels of held-out training items. CDH sees no label.
  - On mfeat, pixel averages (pix) stand for the image, and Fourier coefficients (fou) for the text.
dataset:
  - wiki
  - {name: mfeat, views: [pix, fou], tasks: [pix->fou, fou->pix]}
split: unseen-database
views: [image, text]
tasks: [image->text, text->image]
bits: [16, 64]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
methods:
  - {name: cvh, bits: 64, tune: auto}
  - {name: chmis, bits: 64, tune: auto}
  - {name: imh, bits: 64, tune: auto}
  - {name: cmfh, bits: 64, tune: auto}
  - {name: lssh, bits: 64, tune: auto}
  - {name: fsh, bits: 64, tune: auto}
  - {name: jimfh, bits: 64, tune: auto}
  - {name: ocmfh, bits: 64, tune: auto}
  - {name: djsrh, bits: 64}
  - {name: jdsh, bits: 64}
  - {name: ucch, bits: 64}
  - cdh
report:
  ours: CDH
  decimals: 3
  figures: []
  claims:
    - statement: CDH at 16 bits beats 11 unsupervised rivals at 64 bits, for image queries
      better: CDH
      bits: 16
      than_bits: 64
      tasks: [image->text, pix->fou]
    - statement: CDH at 16 bits beats 11 unsupervised rivals at 64 bits, for text queries
      better: CDH
      bits: 16
      than_bits: 64
      tasks: [text->image, fou->pix]

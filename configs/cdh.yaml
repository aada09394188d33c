title: CDH at 16 bits and unsupervised cross-modal methods at 64, against a database that training never saw
assumptions:
  - CDH and the neural methods have their defaults. The neural ones train their original loss on the frozen features.
  - The shallow rivals choose their preprocessing and parameters by the labels of held-out training items. CDH sees no label.
  - MIRFlickr's features are made from 128 px copies of its photos. The pretrained ones are DINOv2-small's.
dataset:
  - wiki
  - {name: mfeat, views: [pix, fou], tasks: [pix->fou, fou->pix]}
  - {name: mirflickr-rebuilt, preprocess: {text: {pca: 500}}}
  - {name: mirflickr-dinov2, preprocess: {image: l2, text: {pca: 500}}}
split: unseen-database
views: [image, text]
tasks: [image->text, text->image]
bits: [16, 64]
seeds: [0, 1, 2, 3, 4]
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
    - statement: For image (or pix) queries, CDH at 16 bits is above every rival in this report at 64
      better: CDH
      bits: 16
      than_bits: 64
      tasks: [image->text, pix->fou]
    - statement: For text (or fou) queries, CDH at 16 bits is above every rival in this report at 64
      better: CDH
      bits: 16
      than_bits: 64
      tasks: [text->image, fou->pix]

extends: hdmfh-table2-pascal-voc
title: HDMFH Table 3, mAP on XMedia
assumptions:
  - The cut-off and the baselines are as in hdmfh-table2-pascal-voc, but the database is encoded. An item's
    media share one learned code, so learned codes would give text->image and text->audio the same score, and
    in the paper they differ.
  - XMedia's media are not paired, and the paper does not say how it made 1,000 triples. They are paired
    within each class, with the dataset's 128-d image, 10-d text and 29-d audio features.
  - The paper does not say which lambda belongs to which medium. They are taken as image, text, audio.
dataset: xmedia
views: [image, text, audio]
tasks: [text->image, image->text, text->audio, audio->text, image->audio, audio->image]
database_codes: encoded
methods:
  - fsh
  - scratch
  - {name: hdmfh, params: {lambda: [0.3, 0.4, 0.3], mu: 1000, alpha: 0.1, beta: 1, gamma: 0.01, theta: 1e-4}}
report:
  printed: hdmfh-comparison
  claims: [{statement: HDMFH beats FSH and SCRATCH with three modalities, better: HDMFH}]
  figures: [bits]

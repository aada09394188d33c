extends: hdmfh-table2-pascal-voc
title: HDMFH Table 3, mAP on XMedia
assumptions:
  - The cut-off, the database and the baselines are as in hdmfh-table2-pascal-voc.
  - XMedia's media are not paired, and the paper does not say how it made 1,000 triples. They are paired
    within each class, with the dataset's 128-d image, 10-d text and 29-d audio features.
  - The paper does not say which lambda belongs to which medium. They are taken as image, text, audio.
dataset: xmedia
views: [image, text, audio]
tasks: [text->image, image->text, text->audio, audio->text, image->audio, audio->image]
methods:
  - fsh
  - scratch
  - {name: hdmfh, params: {lambda: [0.3, 0.4, 0.3], mu: 1000, alpha: 0.1, beta: 1, gamma: 0.01, theta: 1e-4}}
report:
  printed: hdmfh-comparison
  claims: [{statement: HDMFH beats FSH and SCRATCH on three views, better: HDMFH}]
  figures: [bits]

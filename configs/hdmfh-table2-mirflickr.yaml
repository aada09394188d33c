extends: hdmfh-table2-pascal-voc
title: HDMFH Table 2, mAP on MIRFlickr
assumptions:
  - The cut-off, the database and the baselines are as in hdmfh-table2-pascal-voc.
  - The paper names no features. Its 836 queries are 5% of 16,738, which points to the variant with 150-d
    images and 500-d text.
dataset: mirflickr
split: {query: 836, train: 5000, database: train}

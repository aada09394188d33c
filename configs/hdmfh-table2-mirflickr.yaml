extends: hdmfh-table2-pascal-voc
title: HDMFH Table 2, mAP on MIRFlickr
assumptions:
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with their
    learned codes. The baselines have their default parameters.
  - The paper names no features. Its 836 queries are 5% of 16,738, which points to the variant with 150-d
    images and 500-d text.
dataset: mirflickr
split: {query: 836, train: 5000, database: train}

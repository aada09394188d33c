extends: hdmfh-table2-pascal-voc
title: HDMFH Table 2, mAP on NUS-WIDE
assumptions:
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with their
    learned codes. The baselines have their default parameters.
  - The paper names no features or concepts. They are taken to be the 500-d visual words and 1000 tags of
    the items in the ten commonest concepts.
dataset: nus-wide
split: {query: 1000, train: 5000, database: train}

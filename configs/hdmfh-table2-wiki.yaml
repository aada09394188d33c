extends: hdmfh-table2-pascal-voc
title: HDMFH's comparison (Table 2), on Wiki
assumptions:
  - The paper does not use Wiki. This is its protocol, with its parameters for two modalities.
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with their
    learned codes. The baselines have their default parameters.
dataset: wiki
split: standard
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]

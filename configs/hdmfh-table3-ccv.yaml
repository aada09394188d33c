extends: hdmfh-table3-xmedia
title: HDMFH's comparison on three modalities (Table 3), on CCV
assumptions:
  - The paper does not use CCV, which stands in for XMedia here. This is its protocol and its sizes, with its
    parameters for three modalities. No printed number applies.
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with encoded
    database codes. The baselines have their default parameters.
  - The views x1, x2 and x3 are 20-d descriptors of each video's motion (STIP), appearance (SIFT) and audio (MFCC).
    Their source does not say which is which.
dataset: ccv
split: {query: 200, train: 800, database: train}
views: [x1, x2, x3]
tasks: [x2->x1, x1->x2, x2->x3, x3->x2, x1->x3, x3->x1]

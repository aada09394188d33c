extends: thh-table3-wiki
title: THH's comparison (Table III), on Corel5k
assumptions:
  - The paper does not use Corel5k (Duygulu et al., 2002). This is its Wiki protocol and its recipe of 1,000 SIFT
    words. The text is the 0/1 keywords, and every feature vector is scaled to unit length.
  - Two photos are relevant if they come from the same of the 50 CDs.
  - Every method keeps its default parameters. THH's are the paper's for Wiki, but for gamma, which is chosen by
    cross-validation on the training items. A second row of THH keeps the paper's gamma.
dataset: corel5k
preprocess: {all: l2}
seeds: [0, 1, 2, 3, 4]
methods:
  - random
  - sklsh
  - sph
  - pcah
  - lsi
  - agh
  - srh
  - sth
  - itq
  - cvh
  - {name: chmis, label: CHMIS}
  - imh
  - cmfh
  - {name: thh, label: THH}
  - {name: thh, label: THH with Wiki's gamma, params: {gamma: 1e-4}}
report:
  claims:
    - statement: THH beats all twelve baselines
      better: THH
      than: [SKLSH, SPH, PCAH, LSI, AGH, SRH, STH, ITQ, CVH, CHMIS, IMH, CMFH]
  figures: [bits]

extends: thh-table4-nus-wide
title: THH's comparison (Table IV), on MIRFlickr with SIFT words
assumptions:
  - The paper does not use MIRFlickr. This is its NUS-WIDE protocol, which here leaves 502 training items, with
    1,000 SIFT words and 1,386 tags. Every feature vector is scaled to unit length.
  - Every method keeps its default parameters. THH's are the paper's for Wiki, but for gamma, which is chosen by
    cross-validation on the training items. A second row of THH keeps the paper's gamma.
  - hashbench's published results come from copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped
    square to 128 px, some of them grey, from the GitHub repositories VilleAR/dlproject and
    VilleAR/IDL_Image_Classification_Project. About 100 may have a neighbour's tags. Full-size photos will
    score a little differently.
dataset: mirflickr-sift
preprocess: {all: l2}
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

extends: hdmfh-table2-mirflickr
title: HDMFH Table 2, mAP on MIRFlickr with rebuilt features
assumptions:
  - The paper states no cut-off and no database. We score the whole ranking of the training items, with their
    learned codes. The baselines have their default parameters.
  - The paper names no features. We rebuild the likely ones, from the 16,738 photos that have at least two of the
    1,386 common tags. They are edge histograms modelled on MPEG-7's, and the tags' first 500 principal components.
  - hashbench's published results come from copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped
    square to 128 px, some of them grey, from the GitHub repositories VilleAR/dlproject and
    VilleAR/IDL_Image_Classification_Project. About 100 may have a neighbour's tags. Full-size photos will
    score a little differently.
  - HDMFH + distinct bits is not the paper's method. It has hashbench's rule that keeps the bits distinct.
dataset: mirflickr-rebuilt
preprocess: {text: [{pca: 500}]}
methods:
  - random
  - cvh
  - cmfh
  - smfh
  - lssh
  - fsh
  - iisph
  - cmdh
  - scratch
  - {name: hdmfh, label: HDMFH, params: {lambda: [0.3, 0.7], mu: 1000, alpha: 0.1, beta: 0.1, gamma: 100, theta: 5}}
  - {name: hdmfh, label: HDMFH + distinct bits, params: {max_overlap: 0.8}}
report:
  printed: hdmfh-comparison
  claims:
    - statement: HDMFH beats all eight baselines
      better: HDMFH
      than: [CVH, CMFH, SMFH, LSSH, FSH, IISPH, CMDH, SCRATCH]
    - {statement: hashbench's rule that keeps the bits distinct helps HDMFH, better: HDMFH + distinct bits, than: HDMFH}
  figures: [bits]

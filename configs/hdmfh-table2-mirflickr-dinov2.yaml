extends: hdmfh-table2-mirflickr-rebuilt
title: HDMFH's comparison (Table 2), on MIRFlickr with DINOv2 features
assumptions:
  - The paper does not use these features. This is hdmfh-table2-mirflickr-rebuilt, with its assumptions, but the edge
    histograms are replaced by DINOv2-small's output at 126 px, scaled to unit length.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset: mirflickr-dinov2
preprocess: {image: l2, text: [{pca: 500}]}
report:
  claims:
    - statement: HDMFH beats all eight baselines
      better: HDMFH
      than: [CVH, CMFH, SMFH, LSSH, FSH, IISPH, CMDH, SCRATCH]
    - {statement: hashbench's rule that keeps the bits distinct helps HDMFH, better: HDMFH + distinct bits, than: HDMFH}
  figures: [bits]

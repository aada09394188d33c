extends: thh-table4-mirflickr-sift
title: THH's test of the l2,1 norm (Table VI), on MIRFlickr with SIFT words
assumptions:
  - The assumptions of the config thh-table4-mirflickr-sift apply here too.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
methods:
  - random
  - {name: thh, label: THH-F, params: {norm: frobenius}}
  - {name: thh, label: THH}
report:
  claims: [{statement: "The l2,1 norm helps THH", better: THH, than: THH-F}]
  figures: []

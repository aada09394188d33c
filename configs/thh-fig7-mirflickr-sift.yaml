extends: thh-table4-mirflickr-sift
title: THH's test of text (Fig. 7), on MIRFlickr with SIFT words
assumptions:
  - The assumptions of the config thh-table4-mirflickr-sift apply here too.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
methods:
  - random
  - {name: thh, label: THH-VisualOnly, params: {visual_only: true}}
  - {name: thh, label: THH}
report:
  claims: [{statement: Text helps THH, better: THH, than: THH-VisualOnly}]
  figures: [bits]

extends: tdh
title: Text-distilled hashing at its defaults, against tuned rivals
assumptions:
  - CMFH and THH choose their parameters by the labels of held-out training items, which TDH never sees.
  - ITQ has its defaults. Feature vectors are scaled to unit length.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
tune_by: map@100
bits: 64
seeds: [0, 1, 2, 3, 4]
methods:
  - itq
  - {name: cmfh, label: CMFH tuned, tune: auto}
  - {name: thh, label: THH tuned, tune: auto}
  - {name: tdh, label: TDH}

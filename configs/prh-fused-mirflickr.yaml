extends: prh-fused
title: PRH at 16 bits and supervised methods at 64, with fused database codes, on MIRFlickr
assumptions:
  - Those of the config prh-fused hold here too.
  - hashbench's published results use copies of MIRFlickr's photos (Huiskes and Lew, 2008) that are cropped square to
    128 px, from the GitHub repositories VilleAR/dlproject and VilleAR/IDL_Image_Classification_Project.
dataset: mirflickr-rebuilt
preprocess: {text: {pca: 500}}
seeds: [0, 1, 2, 3, 4]
